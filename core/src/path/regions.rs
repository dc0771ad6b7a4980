//! Which cells are joined. Without corner cutting, both sets of moves join the same ones.

use super::Grid;
use alloc::{vec, vec::Vec};

/// Labels from here on mark the four floods of a change.
const FLOODS: u32 = u32::MAX - 3;

/// A label for each cell of a grid with its border.
#[derive(Clone, Debug)]
pub(super) struct Regions {
    labels: Vec<u32>,
    stride: usize,
    last_label: u32,
    /// The cells that each flood of a change has reached.
    reached: [Vec<u32>; 4],
}

impl Regions {
    /// The label of walls.
    pub const NONE: u32 = 0;

    /// Joins each run of free cells to those above it.
    pub fn new(costs: &[u8], stride: usize) -> Self {
        let (mut labels, mut parents) = (vec![Self::NONE; costs.len()], vec![Self::NONE]);
        let root = |parents: &mut [u32], mut label: u32| {
            while parents[label as usize] != label {
                parents[label as usize] = parents[parents[label as usize] as usize];
                label = parents[label as usize];
            }
            label
        };
        for at in (0..costs.len()).filter(|&at| costs[at] != Grid::WALL) {
            let (left, above) = (labels[at - 1], labels[at - stride]);
            labels[at] = if above != Self::NONE { above } else { left };
            if labels[at] == Self::NONE {
                labels[at] = parents.len() as u32;
                parents.push(labels[at]);
            } else if left != Self::NONE && left != labels[at] {
                let (a, b) = (root(&mut parents, left), root(&mut parents, above));
                parents[a.max(b) as usize] = a.min(b);
            }
        }
        labels.iter_mut().for_each(|label| *label = root(&mut parents, *label));
        Self { labels, stride, last_label: parents.len() as u32, reached: Default::default() }
    }

    pub fn label(&self, cell: usize) -> u32 {
        self.labels[cell]
    }

    fn beside(&self, cell: usize) -> [usize; 4] {
        [cell - 1, cell + 1, cell - self.stride, cell + self.stride]
    }

    /// Follows a cell that has become a wall, or stopped being one.
    pub fn toggle(&mut self, costs: &[u8], cell: usize) {
        if self.last_label > FLOODS - 8 {
            *self = Self::new(costs, self.stride);
            return;
        }
        let opened = core::mem::replace(&mut self.labels[cell], Self::NONE) == Self::NONE;
        let old = self.beside(cell).map(|near| self.labels[near]);
        // Floods with one label are known to meet, once the cell is open.
        let teams = core::array::from_fn(|flood| {
            old.iter().position(|&other| opened && other == old[flood]).unwrap_or(flood)
        });
        let (teams, largest) = self.flood(cell, teams);
        let fresh = self.last_label + 1;
        let kept = largest.map_or(fresh + 4, |team| old[team]);
        let label =
            |team: usize| if opened || Some(team) == largest { kept } else { fresh + team as u32 };
        for (reached, team) in self.reached.iter().zip(teams) {
            reached.iter().for_each(|&near| self.labels[near as usize] = label(team));
        }
        self.labels[cell] = if opened { kept } else { Self::NONE };
        self.last_label += 5;
    }

    /// Floods outward from each side of a cell, a cell each in turn, until at most one team of
    /// floods that have met still spreads. Returns each flood's team, and that one.
    fn flood(&mut self, cell: usize, mut teams: [usize; 4]) -> ([usize; 4], Option<usize>) {
        let (mut waiting, mut next) = ([0u32; 4], [0; 4]);
        for (flood, near) in self.beside(cell).into_iter().enumerate() {
            self.reached[flood].clear();
            if self.labels[near] != Self::NONE {
                self.labels[near] = FLOODS + flood as u32;
                self.reached[flood].push(near as u32);
                waiting[teams[flood]] += 1;
            }
        }
        let mut flood = 0;
        while waiting.iter().filter(|&&count| count > 0).count() > 1 {
            flood = (flood + 1) % 4;
            let (Some(&at), team) = (self.reached[flood].get(next[flood]), teams[flood]) else {
                continue;
            };
            for near in self.beside(at as usize) {
                if let Some(other) =
                    self.labels[near].checked_sub(FLOODS).map(|other| teams[other as usize])
                {
                    if other != team {
                        teams = teams.map(|each| if each == other { team } else { each });
                        waiting[team] += core::mem::take(&mut waiting[other]);
                    }
                } else if self.labels[near] != Self::NONE {
                    self.labels[near] = FLOODS + flood as u32;
                    self.reached[flood].push(near as u32);
                    waiting[team] += 1;
                }
            }
            (next[flood], waiting[team]) = (next[flood] + 1, waiting[team] - 1);
        }
        (teams, waiting.iter().position(|&count| count > 0))
    }
}
