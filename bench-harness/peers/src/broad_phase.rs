//! All pairs against parry2d's incremental tree, on one thread.

use crate::table::{Table, timings};
use anyhow::{Result, ensure};
use ghostlight_bench::workloads::broad_phase::{SETS, frame_of, frames, name};
use ghostlight_core::Cpu;
use ghostlight_core::physics::{Aabb2, BroadPhase};
use parry2d::bounding_volume::Aabb;
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

/// The mean time of a frame, with the tree optimised once in `period` frames.
fn parry(frames: &[Vec<Aabb2>], period: usize) -> Result<f64> {
    let convert =
        |bounds: &Aabb2| Aabb::new(bounds.min.to_array().into(), bounds.max.to_array().into());
    let theirs: Vec<Vec<_>> =
        frames.iter().map(|boxes| boxes.iter().map(convert).collect()).collect();
    let mut tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &theirs[0]);
    let (mut workspace, mut pairs, mut run) = (BvhWorkspace::default(), Vec::new(), 0);
    let times = timings(|| {
        run += 1;
        (0..).zip(&theirs[frame_of(run, frames.len())]).for_each(|(id, &bounds)| {
            tree.insert_or_update_partially(bounds, id, 0.0);
        });
        if run % period == 0 {
            tree.optimize_incremental(&mut workspace);
        }
        tree.refit(&mut workspace);
        pairs.clear();
        tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| {
            pairs.push([a.min(b), a.max(b)])
        });
        Ok(())
    })?;

    // To parry, touching is overlap.
    let (boxes, mut ours) = (&frames[frame_of(run, frames.len())], BroadPhase::default());
    pairs.retain(|&[a, b]| boxes[a as usize].overlaps(&boxes[b as usize]));
    pairs.sort_unstable();
    ours.update(Cpu::serial(), boxes)?;
    ensure!(ours.pairs(Cpu::serial(), &mut pairs.clone())? == pairs, "parry2d finds other pairs");
    Ok(times.mean())
}

pub fn run(table: &mut Table) -> Result<()> {
    for set in SETS {
        if table.wants(&name(set)) {
            // Means, since both sides have an occasional costly frame.
            let (mut job, frames) = (table.our_job(&name(set))?, frames(set));
            let ours = timings(|| job.compute())?.mean();
            table.add(
                &name(set),
                "parry2d",
                ours,
                parry(&frames, 1)?.min(parry(&frames, 8)?),
                None,
            );
        }
    }
    Ok(())
}
