//! Where the plants and the probes stand.

use super::land::{Land, height, noise, swell, turn};
use super::leaves::{FLOWERS, GRASSES, REED};
use crate::builtin::{Draws, around_y, gradient};
use anyhow::Result;
use ghostlight_core::{Rayon, math::exp, mesh::Instance, probes::place};
use glam::{Vec3, vec3};
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};

/// Plants come in patches of 2 to this power, which share their probes.
pub(super) const PATCH_BITS: u32 = 4;
/// The density of plants is `1 / (r^2 + HEART^2)`, out to 11 times this distance.
const HEART: f32 = 10.0;
const FALL: f32 = 4.8;

/// The size of a plant with this many to a square metre.
fn size_at(density: f32) -> f32 {
    (1.65 / density.sqrt().sqrt()).clamp(0.42, 1.3)
}

/// The size of the plants in the middle.
pub(super) fn smallest(count: usize) -> f32 {
    size_at(count as f32 / (PI * FALL * HEART * HEART))
}

/// Patches follow each other around rings, so neighbours in the list are neighbours on the ground.
pub(super) fn plants(count: usize) -> Vec<Instance> {
    let mut plants = vec![Instance::IDENTITY; count];
    let patches = count.div_ceil(1 << PATCH_BITS);
    let around = (2 * patches).isqrt();
    plants.par_chunks_mut(1 << PATCH_BITS).enumerate().for_each(|(patch, plants)| {
        let mut draws = Draws::new(35, patch);
        let outward = ((patch / around) as f32 + draws.unit()) / patches.div_ceil(around) as f32;
        let angle = ((patch % around) as f32 + draws.unit()) / around as f32 * TAU;
        let center = around_y(angle, HEART * (exp(outward * FALL) - 1.0).max(0.0).sqrt(), 0.0);
        let density = count as f32 / (PI * FALL * HEART * HEART * exp(outward * FALL));
        let field = |seed, size: f32| noise(seed, center.x / size, center.z / size);
        let (dryness, lushness) = (field(4, 9.0), 0.75 + 0.5 * field(5, 3.5));
        let drifts = [0, 1, 2, 3].map(|kind| (field(16 + kind, 4.5) - 0.56).max(0.012) * 0.75);
        let green = gradient(&[[0.4, 0.7, 0.6], [0.7, 0.9, 0.6], [1.0, 0.85, 0.7]], dryness);
        for plant in plants {
            let Vec3 { x, z, .. } = center + draws.in_cube() * (3.4 / density.sqrt());
            let mut luck = draws.unit();
            let flower = drifts.iter().position(|share| {
                luck -= share;
                luck < 0.0
            });
            let (first_vertex, tint) = match flower {
                Some(kind) => (FLOWERS[kind], Vec3::ONE),
                None if luck < 0.3 * dryness * dryness => (REED, Vec3::ONE),
                None => (GRASSES[usize::from(draws.unit() < 0.5)], green),
            };
            let scale = size_at(density) * lushness * draws.range(0.75, 1.2);
            let placed =
                Instance::new(vec3(x, swell(x, z) - 0.02, z), turn(draws.range(0.0, TAU)), scale);
            *plant = Instance { first_vertex, ..placed.tinted(tint * draws.range(0.7, 1.0)) };
        }
    });
    plants
}

/// A place above the ground, higher where the ground's mesh is coarse.
pub(super) fn aloft(point: Vec3) -> Vec3 {
    point.with_y(
        point.y.max(height(point.x, point.z)) + 1.0 + (point.length() - 100.0).max(0.0) * 0.06,
    )
}

/// Three probes in four follow the plants, and the others the land.
pub(super) fn probes(land: &Land, plants: &[Instance], count: usize) -> Result<Vec<Vec3>> {
    let roots: Vec<_> = plants.iter().map(|plant| plant.position).collect();
    let of_land = (count / 4).min(land.mesh.positions.len() / 4);
    let among =
        [place(&Rayon, &roots, count - of_land)?, place(&Rayon, &land.mesh.positions, of_land)?];
    Ok(among.into_iter().flatten().map(aloft).collect())
}
