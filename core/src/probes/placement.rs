//! Where probes go, and which ones each place may use. Both are set-up, on the host.

use super::{Binding, ProbeField};
use crate::executor::for_each;
use crate::ray::{Bvh, Ray, in_range};
use crate::{Error, Executor};
use alloc::{vec, vec::Vec};
use glam::Vec3;

const ROUNDS: usize = 6;
/// More points for each probe than this do not place it better.
const POINTS_PER_PROBE: usize = 24;
const POINTS_PER_JOB: usize = 512;
/// A place takes the first four that it can see among this many nearest probes.
const CANDIDATES: usize = 12;

/// A k-d tree in one array: the middle of each range divides it.
struct Neighbours(Vec<(Vec3, u32, usize)>);

impl Neighbours {
    fn new(points: &[Vec3]) -> Self {
        fn arrange(nodes: &mut [(Vec3, u32, usize)]) {
            if nodes.len() < 2 {
                return;
            }
            let (low, high) = nodes.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), node| {
                (low.min(node.0), high.max(node.0))
            });
            let axis = (high - low).max_position();
            let (before, middle, after) = nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| {
                a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1))
            });
            middle.2 = axis;
            arrange(before);
            arrange(after);
        }
        let mut nodes: Vec<_> =
            points.iter().zip(0..).map(|(&point, index)| (point, index, 0)).collect();
        arrange(&mut nodes);
        Self(nodes)
    }

    /// The squared distances and indices of the nearest points, in order.
    fn nearest<const N: usize>(&self, point: Vec3) -> [(f32, u32); N] {
        fn search<const N: usize>(
            nodes: &[(Vec3, u32, usize)],
            point: Vec3,
            best: &mut [(f32, u32); N],
        ) {
            let (before, [(position, index, axis), after @ ..]) = nodes.split_at(nodes.len() / 2)
            else {
                return;
            };
            let (distance2, across) =
                (position.distance_squared(point), point[*axis] - position[*axis]);
            if distance2 < best[N - 1].0 {
                let rank = best.partition_point(|other| other.0 <= distance2);
                best.copy_within(rank..N - 1, rank + 1);
                best[rank] = (distance2, *index);
            }
            search(if across < 0.0 { before } else { after }, point, best);
            if across * across < best[N - 1].0 {
                search(if across < 0.0 { after } else { before }, point, best);
            }
        }
        let mut best = [(f32::INFINITY, Binding::NONE); N];
        search(&self.0, point, &mut best);
        best
    }
}

/// Places `count` probes so that their density follows that of `points`: each starts on a point,
/// and moves a few times to the mean of the points in its Voronoi cell.
pub fn place(executor: &dyn Executor, points: &[Vec3], count: usize) -> Result<Vec<Vec3>, Error> {
    Error::require(
        count <= points.len().min(ProbeField::MAX_PROBES),
        "the number of probes",
        "at most that of the points, and 2^24",
    )?;
    Error::require_each(points, "point", "be finite and within 1e12", |&point| in_range(point))?;
    // One point from each of `count` equal runs, at a varying place, so no pattern can lock in.
    let spread = |count: usize| -> Vec<Vec3> {
        let run_start = |run: usize| (run as u64 * points.len() as u64 / count as u64) as usize;
        let pick = |run| {
            run_start(run)
                + crate::sampling::random_bits(0, run as u32, 0) as usize
                    % (run_start(run + 1) - run_start(run))
        };
        (0..count).map(|run| points[pick(run)]).collect()
    };
    let (mut probes, points) = (spread(count), spread(points.len().min(count * POINTS_PER_PROBE)));
    let mut cells = vec![0; points.len()];
    for _ in 0..ROUNDS {
        let neighbours = Neighbours::new(&probes);
        for_each(
            executor,
            points.chunks(POINTS_PER_JOB).zip(cells.chunks_mut(POINTS_PER_JOB)),
            |(points, cells)| {
                cells
                    .iter_mut()
                    .zip(points)
                    .for_each(|(cell, &point)| *cell = neighbours.nearest::<1>(point)[0].1);
            },
        );
        let mut pulls = vec![(Vec3::ZERO, 0u32); count];
        for (&cell, &point) in cells.iter().zip(&points) {
            let (pull, members) = &mut pulls[cell as usize];
            (*pull, *members) = (*pull + (point - probes[cell as usize]), *members + 1);
        }
        probes
            .iter_mut()
            .zip(pulls)
            .for_each(|(probe, (pull, members))| *probe += pull / members.max(1) as f32);
    }
    Ok(probes)
}

/// Gives each point the four nearest probes that no occluder hides from it, so light does not
/// leak through walls. A point that sees none of its twelve nearest stays dark.
pub fn bind(
    executor: &dyn Executor,
    probes: &[Vec3],
    occluders: &Bvh,
    points: &[Vec3],
    bindings: &mut [Binding],
) -> Result<(), Error> {
    ProbeField::check_positions(probes)?;
    Error::require_len("bindings", bindings.len(), points.len())?;
    let neighbours = Neighbours::new(probes);
    for_each(
        executor,
        points.chunks(POINTS_PER_JOB).zip(bindings.chunks_mut(POINTS_PER_JOB)),
        |(points, bindings)| {
            for (binding, &point) in bindings.iter_mut().zip(points) {
                let in_sight = |&probe: &u32| {
                    probes
                        .get(probe as usize)
                        .is_some_and(|&probe| !occluders.any(&Ray::between(point, probe)))
                };
                let mut seen = neighbours
                    .nearest::<CANDIDATES>(point)
                    .into_iter()
                    .map(|(_, probe)| probe)
                    .filter(in_sight);
                *binding = Binding([(); 4].map(|()| seen.next().unwrap_or(Binding::NONE)));
            }
        },
    );
    Ok(())
}
