//! Rays.

use crate::call::{Result, call, call_for, given};
use crate::{Input, Jobs, Output, Status, jobs::cpu};
use ghostlight_core::ray::{self, Geometry};
use std::mem::MaybeUninit;

/// A tree over spheres and triangles, with its own copy of them.
pub struct Tree(pub(crate) ray::Bvh);

fn with_geometry<R>(
    spheres: Input,
    positions: Input,
    triangles: Input,
    work: impl FnOnce(Geometry<'_>) -> Result<R>,
) -> Result<R> {
    work(Geometry {
        spheres: &spheres.read("spheres")?,
        positions: &positions.read("positions")?,
        triangles: &triangles.read("triangles")?,
    })
}

/// Builds a tree from `GhlSphere`s, `GhlVec3` positions and `uint32_t[3]` triangles. Ids count the
/// spheres first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_tree_new(
    jobs: Option<&Jobs>,
    spheres: Input,
    positions: Input,
    triangles: Input,
    result: Option<&mut MaybeUninit<Box<Tree>>>,
) -> Status {
    call_for(result, || {
        with_geometry(spheres, positions, triangles, |geometry| {
            ray::Bvh::build(cpu(jobs), geometry)
        })
        .map(Tree)
        .map(Box::new)
    })
}

/// Follows moved geometry with the same numbers of spheres and triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_tree_refit(
    jobs: Option<&Jobs>,
    tree: Option<&mut Tree>,
    spheres: Input,
    positions: Input,
    triangles: Input,
) -> Status {
    call(|| {
        with_geometry(spheres, positions, triangles, |geometry| {
            given!(tree).0.refit(cpu(jobs).executor, geometry)
        })
    })
}

/// Writes a `GhlHit` for each `GhlRay`. A miss has the primitive `GHL_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_tree_closest(
    jobs: Option<&Jobs>,
    tree: Option<&Tree>,
    rays: Input,
    hits: Output,
) -> Status {
    call(|| {
        hits.write("hits", |hits| {
            given!(tree).0.closest_batch(cpu(jobs).executor, &rays.read("rays")?, hits)
        })
    })
}

/// Writes a `uint8_t` for each `GhlRay`: 1 if it hits anything, and else 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_tree_any(
    jobs: Option<&Jobs>,
    tree: Option<&Tree>,
    rays: Input,
    blocked: Output,
) -> Status {
    call(|| {
        blocked.write::<u8, _>("blocked", |blocked| {
            given!(tree).0.any_batch(cpu(jobs).executor, &rays.read("rays")?, blocked)
        })
    })
}

/// The nearest hit of one ray. Batches are several times faster for each ray.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_tree_closest_one(
    tree: Option<&Tree>,
    ray: Option<&ray::Ray>,
    result: Option<&mut MaybeUninit<ray::Hit>>,
) -> Status {
    call_for(result, || Ok(given!(tree).0.closest(given!(ray)).unwrap_or(ray::Hit::MISS)))
}

/// Frees a tree; null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_tree_free(tree: Option<Box<Tree>>) {
    drop(tree);
}
