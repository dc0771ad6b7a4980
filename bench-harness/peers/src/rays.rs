//! Rays against Embree and obvhs on the CPU, and Mitsuba on OptiX on a GPU.

use crate::embree::{self, Embree, Packet, Valid};
use crate::table::{Table, check_agreement, time};
use anyhow::Result;
use bytemuck::{Zeroable, cast_slice};
use ghostlight_bench::workloads::rays::{CONTENTS, Content, RayKind, SIDE, trace_job};
use ghostlight_core::ray::{Bvh, Geometry, Hit, Ray};
use ghostlight_core::{Cpu, Rayon};
use ghostlight_scenes::{backend::AnyBackend, with_backend};
use obvhs::{
    BvhBuildParams, cwbvh::builder::build_cwbvh_from_tris, ray::RayHit, rt_triangle::RtTriangle,
    triangle::Triangle,
};
use rayon::prelude::*;
use serde_json::json;

const RAYS_PER_TASK: usize = 4096;

/// Each ray's `t`, infinite for a miss. For shadow rays only whether it is finite counts.
fn check(peer: &str, kind: RayKind, ours: &[Hit], theirs: &[f32]) -> Result<()> {
    // Among a million spheres, Mitsuba's lose a little more than one ray in a thousand.
    check_agreement(peer, ours, theirs, if peer == "Mitsuba" { 2e-3 } else { 1e-3 }, |ours, t| {
        ours.is_hit() == t.is_finite()
            && (kind == RayKind::Shadow || !ours.is_hit() || (ours.t - t).abs() < 1e-3)
    })
}

fn embree_packets<const N: usize>(
    scene: &embree::Scene<'_>,
    any_hit: bool,
    coherent: bool,
    rays: &[Ray],
    out: &mut [f32],
) {
    rays.par_chunks(RAYS_PER_TASK).zip(out.par_chunks_mut(RAYS_PER_TASK)).for_each(
        |(rays, out)| {
            let mut packet = Packet::<N>::zeroed();
            for (rays, out) in rays.as_chunks::<N>().0.iter().zip(out.as_chunks_mut::<N>().0) {
                rays.iter().enumerate().for_each(|(lane, ray)| packet.set(lane, ray));
                scene.trace(any_hit, coherent, &Valid([-1; N]), &mut packet);
                *out = std::array::from_fn(|lane| match any_hit {
                    true if packet.t_max[lane] < 0.0 => 0.0,
                    false if packet.geometry[lane] != u32::MAX => packet.t_max[lane],
                    _ => f32::INFINITY,
                });
            }
        },
    );
}

/// Embree's best time over its packet widths and coherence hints, and its time for single rays.
fn time_embree(
    scene: &embree::Scene<'_>,
    kind: RayKind,
    rays: &[Ray],
    ours: &[Hit],
) -> Result<(f64, f64)> {
    let mut out = vec![0.0; rays.len()];
    let mut times = Vec::new();
    let modes = [
        (embree_packets::<1> as fn(&embree::Scene<'_>, _, _, &_, &mut _), false),
        (embree_packets::<8>, false),
        (embree_packets::<16>, false),
    ];
    let hinted =
        modes[1..].iter().map(|&(trace, _)| (trace, true)).filter(|_| kind != RayKind::Scattered);
    for (trace, coherent) in modes.into_iter().chain(hinted) {
        times.push(time(|| {
            trace(scene, kind == RayKind::Shadow, coherent, rays, &mut out[..]);
            Ok(())
        })?);
        check("Embree", kind, ours, &out)?;
    }
    Ok((times.iter().copied().fold(f64::MAX, f64::min), times[0]))
}

fn time_obvhs(geometry: Geometry<'_>, kind: RayKind, rays: &[Ray], ours: &[Hit]) -> Result<f64> {
    let triangle = |index| geometry.corners(index).map(Into::into);
    let triangles: Vec<_> = (0..geometry.triangles.len())
        .map(triangle)
        .map(|[v0, v1, v2]| Triangle { v0, v1, v2 })
        .collect();
    let tree =
        build_cwbvh_from_tris(&triangles, BvhBuildParams::medium_build(), &mut Default::default());
    let ordered = tree.primitive_indices.iter().map(|&index| triangle(index as usize));
    let ordered: Vec<_> = ordered.map(|[a, b, c]| RtTriangle::new(a, b, c)).collect();
    let mut out = vec![0.0; rays.len()];
    let milliseconds = time(|| {
        rays.par_iter().zip(&mut out).with_min_len(RAYS_PER_TASK).for_each(|(ray, out)| {
            let ray =
                obvhs::ray::Ray::new(ray.origin.into(), ray.direction.into(), ray.t_min, ray.t_max);
            let (test, mut hit) = (|ray: &_, id: usize| ordered[id].intersect(ray), RayHit::none());
            *out = match kind {
                RayKind::Shadow if !tree.ray_traverse_miss(ray, test) => 0.0,
                RayKind::Camera | RayKind::Scattered if tree.ray_traverse(ray, &mut hit, test) => {
                    hit.t
                }
                _ => f32::INFINITY,
            };
        });
        Ok(())
    })?;
    check("obvhs", kind, ours, &out)?;
    Ok(milliseconds)
}

fn compare(table: &mut Table, embree: Option<&Embree>, content: Content) -> Result<()> {
    let shapes = content.shapes();
    let geometry = shapes.geometry();
    let reference = Bvh::build(Cpu::new(&Rayon), geometry)?;
    let scene = embree.map(|embree| embree.build(geometry, embree::HIGH_QUALITY)).transpose()?;
    for kind in RayKind::ALL {
        let case = format!("{content}, {}", kind.name());
        if !table.wants(&case) {
            continue;
        }
        // A large GPU needs more rays than the harness's case has to be kept busy.
        let rays = kind.rays(geometry, if table.on_cpu() { SIDE } else { 2 * SIDE })?;
        let mut hits = vec![Hit::MISS; rays.len()];
        reference.closest_batch(&Rayon, &rays, &mut hits)?;
        let mut job = with_backend!(AnyBackend::open(table.device)?, backend => trace_job(backend, geometry, kind, &rays))?;
        let ours = time(|| job.compute())?;
        let Some(scene) = &scene else {
            let inputs = [
                cast_slice(geometry.spheres),
                cast_slice(geometry.positions),
                cast_slice(geometry.triangles),
                cast_slice(&rays),
            ];
            let (theirs, out) = table.python()?.call(
                "optix.trace",
                json!({"any_hit": kind == RayKind::Shadow}),
                &inputs,
            )?;
            // Its ellipsoids cannot be hit from inside, so rays that end so are not compared.
            let leaves = |ray: &Ray, hit: &Hit| {
                let sphere = geometry.spheres.get(hit.primitive as usize);
                sphere
                    .is_some_and(|sphere| (ray.at(hit.t) - sphere.center).dot(ray.direction) > 0.0)
            };
            let out: Vec<f32> = (0..rays.len())
                .map(|i| if leaves(&rays[i], &hits[i]) { hits[i].t } else { out[i] })
                .collect();
            check("Mitsuba", kind, &hits, &out)?;
            table.add(&case, "Mitsuba on OptiX", ours, theirs, None);
            continue;
        };
        let (best, single) = time_embree(scene, kind, &rays, &hits)?;
        table.add(&case, "Embree 4", ours, best, None);
        if geometry.spheres.is_empty() {
            table.add(&case, "obvhs", ours, time_obvhs(geometry, kind, &rays, &hits)?, None);
        }
        if kind == RayKind::Scattered {
            let alone = time(|| {
                rays.par_iter()
                    .zip(&mut hits)
                    .with_min_len(RAYS_PER_TASK)
                    .for_each(|(ray, hit)| *hit = reference.closest(ray).unwrap_or(Hit::MISS));
                Ok(())
            })?;
            table.add(&format!("{content}, one ray a call"), "Embree 4", alone, single, None);
        }
    }
    let case = format!("{content}, build");
    if let Some(embree) = embree.filter(|_| content.count() >= 100_000 && table.wants(&case)) {
        let mut job = table.our_job(&case)?;
        let (ours, theirs) = (
            time(|| job.compute())?,
            time(|| embree.build(geometry, embree::MEDIUM_QUALITY).map(drop))?,
        );
        table.add(&case, "Embree 4, medium quality", ours, theirs, None);
    }
    Ok(())
}

pub fn run(table: &mut Table) -> Result<()> {
    let embree = table.on_cpu().then(Embree::open).transpose()?;
    CONTENTS.into_iter().try_for_each(|content| compare(table, embree.as_ref(), content))
}
