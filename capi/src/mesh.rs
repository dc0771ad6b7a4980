//! Skeletons, skinning and levels of detail.

use crate::call::{call, call_for, given};
use crate::{Input, Jobs, Output, Status, jobs::cpu};
use ghostlight_core::glam::{Mat4, Vec3};
use ghostlight_core::mesh::{self, Bone, Culling, Lod, SkinBuf, Vertices, VerticesMut};
use std::mem::MaybeUninit;

/// Bones and their parents.
pub struct Bones(mesh::Skeleton);

/// The checked influences of a mesh.
pub struct Weights(SkinBuf);

/// Takes a `uint32_t` parent for each bone, in any order, or `GHL_NONE` for a root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_bones_new(
    parents: Input,
    result: Option<&mut MaybeUninit<Box<Bones>>>,
) -> Status {
    call_for(result, || {
        let bone = |&parent: &u32| Bone {
            name: String::new(),
            parent: (parent != u32::MAX).then_some(parent as usize),
        };
        Ok(Box::new(Bones(mesh::Skeleton::new(
            parents.read("parents")?.iter().map(bone).collect(),
        )?)))
    })
}

/// Turns each bone's `GhlVec3[4]`, three columns and a translation, from relative to its parent
/// into relative to the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_bones_to_world(bones: Option<&Bones>, transforms: Output) -> Status {
    call(|| transforms.write("transforms", |transforms| given!(bones).0.to_world(transforms)))
}

/// Frees bones; null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_bones_free(bones: Option<Box<Bones>>) {
    drop(bones);
}

/// Takes `sets` `GhlInfluence`s in a row for each vertex.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_weights_new(
    influences: Input,
    sets: usize,
    result: Option<&mut MaybeUninit<Box<Weights>>>,
) -> Status {
    call_for(result, || {
        Ok(Box::new(Weights(mesh::Skin::new(&influences.read("influences")?, sets)?.into())))
    })
}

/// Poses `GhlVec3` positions, and normals or none. The palette has a column-major, affine
/// `float[16]` for each joint, and is fastest if aligned to 16 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_skin(
    jobs: Option<&Jobs>,
    weights: Option<&Weights>,
    palette: Input,
    positions: Input,
    normals: Input,
    posed_positions: Output,
    posed_normals: Output,
) -> Status {
    call(|| {
        let (skin, palette) = (given!(weights).0.as_skin(), palette.read("palette")?);
        let rest = Vertices {
            positions: &positions.read("positions")?,
            normals: &normals.read("normals")?,
        };
        posed_positions.write("posed_positions", |positions| {
            posed_normals.write("posed_normals", |normals| {
                skin.apply(cpu(jobs), &palette, rest, VerticesMut { positions, normals })
            })
        })
    })
}

/// Frees weights; null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_weights_free(weights: Option<Box<Weights>>) {
    drop(weights);
}

/// A view, and how to choose levels of detail in it.
#[repr(C)]
pub struct LodView {
    /// Column-major, giving depths from 0 to 1 in either direction.
    pub to_clip: [f32; 16],
    /// Where distances are measured from.
    pub eye: Vec3,
    /// Bounds the mesh about its own origin.
    pub radius: f32,
    /// A level is kept until the distance is past its range by this share.
    pub hysteresis: f32,
}

/// Gives each `GhlInstance` a `uint8_t` level, or `GHL_CULLED`. Level `i` is used from `float`
/// threshold `i` on; there are at most 8, in any order. On entry, `levels` holds the last frame's;
/// start it as `GHL_CULLED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_choose_levels(
    jobs: Option<&Jobs>,
    view: Option<&LodView>,
    thresholds: Input,
    instances: Input,
    levels: Output,
) -> Status {
    call(|| {
        let view = given!(view);
        let lod = Lod::new(&thresholds.read("thresholds")?, view.hysteresis)?;
        let culling =
            Culling::new(&Mat4::from_cols_array(&view.to_clip), view.eye, view.radius, lod)?;
        levels.write("levels", |levels| {
            culling.choose(cpu(jobs), &instances.read("instances")?, levels)
        })
    })
}
