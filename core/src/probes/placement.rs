//! Where probes go, and which ones each place may use.

use super::{Binding, Neighbours, ProbeField};
use crate::executor::for_each;
use crate::ray::{Bvh, Ray, in_range};
use crate::{Error, Executor, SimdLevel};
use alloc::{vec, vec::Vec};
use fearless_simd::dispatch;
use glam::Vec3;

const ROUNDS: usize = 6;
/// More points for each probe than this do not place it better.
const POINTS_PER_PROBE: usize = 24;
const POINTS_PER_JOB: usize = 512;
/// A place takes the first four that it can see among this many nearest probes.
pub const CANDIDATES: usize = 12;

/// Places `count` probes so that their density follows that of `points`: each starts on a point,
/// and moves a few times to the mean of the points in its Voronoi cell.
pub fn place(executor: &dyn Executor, points: &[Vec3], count: usize) -> Result<Vec<Vec3>, Error> {
    place_by(points, count, |probes, points, cells| {
        let jobs = points.chunks(POINTS_PER_JOB).zip(cells.chunks_mut(POINTS_PER_JOB));
        for_each(executor, jobs, |(points, cells)| {
            dispatch!(SimdLevel::best().0, simd => for (cell, &point) in cells.iter_mut().zip(points) {
                [*cell] = probes.nearest(simd, point);
            });
        });
        Ok(())
    })
}

/// [`place`], with another back end's way to find each point's nearest probe. The points are the
/// same in each call.
pub fn place_by<E: From<Error>>(
    points: &[Vec3],
    count: usize,
    mut find_cells: impl FnMut(&Neighbours, &[Vec3], &mut [u32]) -> Result<(), E>,
) -> Result<Vec<Vec3>, E> {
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
        find_cells(&Neighbours::new(&probes), &points, &mut cells)?;
        Error::require_each(&cells, "cell", "be a probe's index", |&cell| (cell as usize) < count)?;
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
    let (neighbours, level) = (Neighbours::new(probes), SimdLevel::best().0);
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
                let nearest: [_; CANDIDATES] =
                    dispatch!(level, simd => neighbours.nearest(simd, point));
                let mut seen = nearest.into_iter().filter(in_sight);
                *binding = Binding([(); 4].map(|()| seen.next().unwrap_or(Binding::NONE)));
            }
        },
    );
    Ok(())
}
