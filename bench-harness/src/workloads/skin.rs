//! Skinning with four weights and unit normals.

use crate::case::{Case, Job, grouped, job};
use anyhow::Result;
use ghostlight_core::glam::{Mat4, Quat, Vec3};
use ghostlight_core::mesh::{Influence, Transform};
use ghostlight_scenes::backend::{AnyBackend, Backend};
use ghostlight_scenes::builtin::Draws;
use ghostlight_scenes::{checksum, with_backend};

/// The numbers of vertices.
pub const COUNTS: [usize; 3] = [1000, 100_000, 1_000_000];
/// What is read and written for each vertex.
pub const BYTES_EACH: usize = size_of::<Influence>() + 4 * size_of::<Vec3>();
/// Blending four matrices, moving the position, and turning and normalising the normal.
const FLOPS_EACH: u64 = 112 + 22 + 25;
const JOINTS: usize = 64;

/// A mesh and a pose.
pub struct Input {
    /// The joints' matrices.
    pub palette: Vec<Mat4>,
    /// Four of eight neighbouring joints for each vertex, as along a limb.
    pub influences: Vec<Influence>,
    /// The positions and the normals.
    pub rest: [Vec<Vec3>; 2],
}

impl Input {
    /// Makes `count` vertices.
    pub fn new(count: usize) -> Self {
        let joint = |mut draws: Draws| Transform {
            translation: draws.in_cube(),
            rotation: Quat::from_vec4((draws.in_cube() * 0.4).extend(1.0)),
            scale: Vec3::ONE,
        };
        let influence = |index| {
            let mut draws = Draws::new(24, index);
            let (first, weights) =
                (index * (JOINTS - 8) / count, [(); 4].map(|()| draws.range(0.05, 1.0)));
            Influence {
                joints: [(); 4].map(|()| (first + draws.range(0.0, 8.0) as usize) as u16),
                weights: weights.map(|weight| weight / weights.iter().sum::<f32>()),
            }
        };
        let draws = || (0..count).map(|index| Draws::new(25, index));
        Self {
            palette: (0..JOINTS)
                .map(|index| joint(Draws::new(23, index)).to_affine().into())
                .collect(),
            influences: (0..count).map(influence).collect(),
            rest: [
                draws().map(|mut draws| draws.in_cube()).collect(),
                draws().map(|mut draws| draws.direction()).collect(),
            ],
        }
    }
}

/// The case's name.
pub fn name(count: usize) -> String {
    format!("{} vertices", grouped(count))
}

fn skin_job<B: Backend>(backend: B, count: usize) -> Result<Box<dyn Job>> {
    let Input { palette, influences, rest: [positions, normals] } = Input::new(count);
    let (skin, palette, rest) = (
        backend.skin(&influences, 1)?,
        backend.adopt(palette)?,
        [backend.adopt(positions)?, backend.adopt(normals)?],
    );
    Ok(job(
        ([backend.buffer(count)?, backend.buffer(count)?], backend),
        move |(posed, backend)| {
            backend.pose(&skin, &palette, rest.each_ref(), posed.each_mut()).and(backend.finish())
        },
        |(posed, backend)| {
            Ok(checksum(&[backend.download(&posed[0])?, backend.download(&posed[1])?].concat()))
        },
    ))
}

pub(super) fn cases() -> [Case; 3] {
    COUNTS.map(|count| {
        let case = Case::new("skin", name(count), move |device| with_backend!(AnyBackend::open(device)?, backend => skin_job(backend, count)));
        case.handling(count, "vertices", BYTES_EACH).computing(FLOPS_EACH).quick_if(count == 100_000)
    })
}
