//! The successors of a node: its neighbours, or its jump points.
//!
//! Of all equal paths, jump points follow only those that take their sweeping steps first:
//! diagonal ones with eight moves, vertical ones with four. Such a path turns only where a wall
//! beside it ends, so everything between can be skipped.

use super::grid::AXES;
use super::open::{Node, Open, pack, unpack};
use super::{DIAGONAL, STRAIGHT};
use glam::{IVec2, ivec2};

const CORNERS: [IVec2; 4] = [ivec2(1, 1), ivec2(-1, 1), ivec2(1, -1), ivec2(-1, -1)];

impl Open<'_> {
    #[inline(always)]
    fn can_step(&self, place: IVec2, step: IVec2) -> bool {
        let free = |offset: IVec2| self.grid.is_free(place + offset);
        free(step) & free(step.with_x(0)) & free(step.with_y(0))
    }

    /// A search `backward`, from the goals, pays for the cell that it leaves.
    #[inline(always)]
    pub fn offer_neighbours(&mut self, place: IVec2, length: u64, eight: bool, backward: bool) {
        for (steps, unit) in
            [(AXES, STRAIGHT), (CORNERS, DIAGONAL)].into_iter().take(1 + usize::from(eight))
        {
            for step in steps {
                if self.can_step(place, step) {
                    let cost = self.grid.cost_at(if backward { place } else { place + step });
                    self.offer(place + step, length + unit * u64::from(cost), pack(place));
                }
            }
        }
    }

    /// Offers the goal or the jump point that lies straight ahead, if there is one.
    #[inline(always)]
    fn run(&mut self, place: IVec2, axis: usize, length: u64, parent: u32) {
        let (along, mut steps) = (AXES[axis], self.grid.run_length(place, axis));
        let ahead = self.goal - place;
        if along.perp_dot(ahead) == 0 && (1..steps).contains(&along.dot(ahead)) {
            steps = along.dot(ahead);
        }
        if self.grid.is_free(place + along * steps) {
            self.offer(place + along * steps, length + steps as u64 * STRAIGHT, parent);
        }
    }

    /// Runs along both axes that belong to a sweep.
    #[inline(always)]
    fn branch<const EIGHT: bool>(&mut self, place: IVec2, step: IVec2, length: u64, parent: u32) {
        if EIGHT {
            self.run(place, usize::from(step.x < 0), length, parent);
            self.run(place, 2 + usize::from(step.y < 0), length, parent);
        } else {
            self.run(place, 0, length, parent);
            self.run(place, 1, length, parent);
        }
    }

    #[inline(always)]
    fn sweep<const EIGHT: bool>(&mut self, mut place: IVec2, step: IVec2, mut length: u64) {
        let parent = pack(place);
        while if EIGHT { self.can_step(place, step) } else { self.grid.is_free(place + step) } {
            (place, length) = (place + step, length + if EIGHT { DIAGONAL } else { STRAIGHT });
            let total = length + self.estimate(place);
            if place == self.goal || total >= self.best || self.can_wait(total) {
                return self.offer(place, length, parent);
            }
            self.branch::<EIGHT>(place, step, length, parent);
        }
    }

    #[inline(always)]
    pub fn offer_jump_points<const EIGHT: bool>(
        &mut self,
        place: IVec2,
        Node { length, parent, .. }: Node,
    ) {
        let (came, here) = (place - unpack(parent), pack(place));
        let sideways = if EIGHT { came.x.abs() - came.y.abs() } else { came.x.abs() };
        if came == IVec2::ZERO {
            (0..if EIGHT { 4 } else { 2 }).for_each(|axis| self.run(place, axis, length, here));
            let sweeps = if EIGHT { &CORNERS[..] } else { &AXES[2..] };
            sweeps.iter().for_each(|&step| self.sweep::<EIGHT>(place, step, length));
        } else if sideways == 0 {
            self.branch::<EIGHT>(place, came.signum(), length, here);
            self.sweep::<EIGHT>(place, came.signum(), length);
        } else {
            let (axis, across) = if sideways > 0 {
                (usize::from(came.x < 0), 2)
            } else {
                (2 + usize::from(came.y < 0), 0)
            };
            self.run(place, axis, length, here);
            for side in [across, across + 1] {
                if self.grid.opens(place, AXES[axis], AXES[side]) {
                    if EIGHT {
                        self.run(place, side, length, here);
                    }
                    self.sweep::<EIGHT>(
                        place,
                        if EIGHT { AXES[side] + AXES[axis] } else { AXES[side] },
                        length,
                    );
                }
            }
        }
    }
}
