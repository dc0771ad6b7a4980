//! Building trees and tracing batches of rays.

use crate::case::{Case, Job, grouped, job};
use anyhow::Result;
use ghostlight_core::glam::Vec3;
use ghostlight_core::ray::{Geometry, Hit, Ray, Sphere};
use ghostlight_scenes::backend::{AnyBackend, Backend};
use ghostlight_scenes::builtin::{Draws, torus_knot};
use ghostlight_scenes::{checksum, with_backend};
use std::fmt;

/// Rays come in a square of this side.
pub const SIDE: usize = 1024;
const EYE: Vec3 = Vec3::new(0.0, 0.0, 3.0);
const LIGHT: Vec3 = Vec3::new(2.0, 3.0, 3.0);

/// Geometry in the cube from -1 to 1.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    /// Spheres with radius `(0.25 + 0.5 U) / cbrt(N)`.
    Spheres(usize),
    /// Separate triangles, with corners within 0.03 of their centre on each axis.
    Soup(usize),
    /// A closed, smooth tube with about this many triangles.
    Knot(usize),
}

/// The content of the `rays` workload.
pub const CONTENTS: [Content; 7] = [
    Content::Spheres(4),
    Content::Spheres(1000),
    Content::Spheres(100_000),
    Content::Spheres(1_000_000),
    Content::Soup(100_000),
    Content::Knot(20_000),
    Content::Knot(1_000_000),
];

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self {
            Self::Spheres(_) => "spheres",
            Self::Soup(_) => "loose triangles",
            Self::Knot(_) => "mesh triangles",
        };
        write!(f, "{} {kind}", grouped(self.count()))
    }
}

/// Owned geometry.
#[derive(Default)]
pub struct Shapes {
    spheres: Vec<Sphere>,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Shapes {
    /// A view of it.
    pub fn geometry(&self) -> Geometry<'_> {
        Geometry { spheres: &self.spheres, positions: &self.positions, triangles: &self.triangles }
    }
}

impl Content {
    /// The number of primitives.
    pub fn count(self) -> usize {
        let (Self::Spheres(count) | Self::Soup(count) | Self::Knot(count)) = self;
        count
    }

    /// Makes the geometry.
    pub fn shapes(self) -> Shapes {
        let draws = (0..self.count()).map(|index| Draws::new(11, index));
        match self {
            Self::Spheres(count) => {
                let scale = ghostlight_core::math::pow(count as f32, -1.0 / 3.0);
                let spheres = draws
                    .map(|mut draws| Sphere::new(draws.in_cube(), draws.range(0.25, 0.75) * scale));
                Shapes { spheres: spheres.collect(), ..Shapes::default() }
            }
            Self::Soup(count) => {
                let corners = |mut draws: Draws| {
                    [draws.in_cube(); 3].map(|center| center + draws.in_cube() * 0.03)
                };
                let triangles = (0..count as u32)
                    .map(|index| [0, 1, 2].map(|corner| 3 * index + corner))
                    .collect();
                Shapes {
                    positions: draws.flat_map(corners).collect(),
                    triangles,
                    ..Shapes::default()
                }
            }
            Self::Knot(count) => {
                let sides = if count < 100_000 { 25 } else { 200 };
                let (vertices, triangles) = torus_knot(count as u32 / (2 * sides), sides);
                Shapes {
                    positions: vertices.iter().map(|vertex| vertex.0).collect(),
                    triangles,
                    ..Shapes::default()
                }
            }
        }
    }
}

/// A kind of ray.
#[derive(Clone, Copy, PartialEq)]
pub enum RayKind {
    /// From 3 units away, spanning +-0.5 at unit distance, in tiles of 4x4; nearest hit.
    Camera,
    /// From just before each camera ray's hit, or from the cube's back plane where it has none,
    /// to one point light; any hit.
    Shadow,
    /// From anywhere in the cube, in any direction; nearest hit.
    Scattered,
}

impl RayKind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Camera, Self::Shadow, Self::Scattered];

    /// Its name in a case.
    pub fn name(self) -> &'static str {
        ["camera", "shadow", "scattered"][self as usize]
    }

    /// Makes `side * side` rays; `side` is a multiple of 4.
    pub fn rays(self, geometry: Geometry<'_>, side: usize) -> Result<Vec<Ray>> {
        let camera = |index: usize| {
            let (x, y) =
                (index / 16 % (side / 4) * 4 + index % 4, index / (4 * side) * 4 + index / 4 % 4);
            let place = |pixel: usize| (pixel as f32 + 0.5) / side as f32 - 0.5;
            Ray::new(EYE, Vec3::new(place(x), -place(y), -1.0).normalize())
        };
        let scattered = |mut draws: Draws| Ray::new(draws.in_cube(), draws.direction());
        let indices = 0..side * side;
        Ok(match self {
            Self::Camera => indices.map(camera).collect(),
            Self::Scattered => indices.map(|index| scattered(Draws::new(12, index))).collect(),
            Self::Shadow => {
                let (rays, cpu) = (
                    Self::Camera.rays(geometry, side)?,
                    ghostlight_core::Cpu::new(&ghostlight_core::Rayon),
                );
                let mut hits = vec![Hit::MISS; rays.len()];
                ghostlight_core::ray::Bvh::build(cpu, geometry)?.closest_batch(
                    cpu.executor,
                    &rays,
                    &mut hits,
                )?;
                let end = |ray: &Ray, hit: Hit| {
                    ray.at(if hit.is_hit() { hit.t - 1e-4 } else { -4.0 / ray.direction.z })
                };
                rays.iter().zip(hits).map(|(ray, hit)| Ray::between(end(ray, hit), LIGHT)).collect()
            }
        })
    }
}

/// Traces `rays` through `geometry`, with both already on the device.
pub fn trace_job<B: Backend>(
    backend: B,
    geometry: Geometry<'_>,
    kind: RayKind,
    rays: &[Ray],
) -> Result<Box<dyn Job>> {
    let (tree, count, rays) = (backend.build_bvh(geometry)?, rays.len(), backend.upload(rays)?);
    Ok(if kind == RayKind::Shadow {
        job(
            (backend.buffer(count)?, tree, backend),
            move |(blocked, tree, backend)| backend.any(tree, &rays, blocked).and(backend.finish()),
            |(blocked, _, backend)| Ok(checksum(&backend.download(blocked)?)),
        )
    } else {
        job(
            (backend.buffer(count)?, tree, backend),
            move |(hits, tree, backend)| backend.closest(tree, &rays, hits).and(backend.finish()),
            |(hits, _, backend)| Ok(checksum(&backend.download(hits)?)),
        )
    })
}

/// Builds or refits a tree. Its checksum is that of some rays traced through the result.
fn tree_job<B: Backend>(backend: B, shapes: Shapes, refit: bool) -> Result<Box<dyn Job>> {
    let rays = backend.upload(&RayKind::Scattered.rays(shapes.geometry(), 128)?)?;
    Ok(job(
        (backend.build_bvh(shapes.geometry())?, backend),
        move |(tree, backend)| {
            if refit {
                backend.refit_bvh(tree, shapes.geometry())?;
            } else {
                *tree = backend.build_bvh(shapes.geometry())?;
            }
            backend.finish()
        },
        move |(tree, backend)| {
            let mut hits = backend.buffer(128 * 128)?;
            backend.closest(tree, &rays, &mut hits)?;
            Ok(checksum(&backend.download(&hits)?))
        },
    ))
}

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for content in CONTENTS {
        let quick = content == Content::Spheres(100_000);
        for kind in RayKind::ALL {
            let case = Case::new("rays", format!("{content}, {}", kind.name()), move |device| {
                let shapes = content.shapes();
                let rays = kind.rays(shapes.geometry(), SIDE)?;
                with_backend!(AnyBackend::open(device)?, backend => trace_job(backend, shapes.geometry(), kind, &rays))
            });
            cases.push(
                case.handling(SIDE * SIDE, "rays", size_of::<Ray>())
                    .quick_if(quick && kind != RayKind::Shadow),
            );
        }
        for (name, refit) in
            [("build", false), ("refit", true)].into_iter().filter(|_| content.count() >= 100_000)
        {
            let case = Case::new(
                "rays",
                format!("{content}, {name}"),
                move |device| with_backend!(AnyBackend::open(device)?, backend => tree_job(backend, content.shapes(), refit)),
            );
            cases.push(
                case.handling(content.count(), "primitives", size_of::<Sphere>())
                    .quick_if(quick && !refit),
            );
        }
    }
    cases
}
