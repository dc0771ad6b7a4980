//! Meshes, and what moves them: transforms, skeletons, animation, skinning, and levels of detail.
//!
//! ```
//! use ghostlight_core::mesh::{Influence, Skin, Vertices, VerticesMut};
//! use ghostlight_core::{Cpu, glam::{Mat4, Vec3}};
//!
//! let influences = [Influence { joints: [0, 1, 0, 0], weights: [0.5, 0.5, 0.0, 0.0] }];
//! let palette = [Mat4::IDENTITY, Mat4::from_translation(Vec3::Y * 2.0)];
//! let mut positions = [Vec3::ZERO];
//! let rest = Vertices { positions: &[Vec3::X], normals: &[] };
//! let posed = VerticesMut { positions: &mut positions, normals: &mut [] };
//! Skin::new(&influences, 1)?.apply(Cpu::serial(), &palette, rest, posed)?;
//! assert_eq!(positions, [Vec3::new(1.0, 1.0, 0.0)]);
//! # Ok::<(), ghostlight_core::Error>(())
//! ```

mod animation;
mod instance;
mod lod;
#[cfg(feature = "alloc")]
mod skeleton;
mod skin;
mod skin_window;
mod transform;

pub use animation::{Interpolation, Track, Transform};
pub use instance::Instance;
#[cfg(feature = "alloc")]
pub(crate) use instance::Instances;
pub use lod::{CULLED, Culling, Lod, MAX_LEVELS};
#[cfg(feature = "alloc")]
pub use skeleton::{Bone, Skeleton};
#[cfg(feature = "alloc")]
pub use skin::SkinBuf;
pub use skin::{Influence, Skin};
pub use transform::{Vertices, VerticesMut, normal_matrix, transform_vertices};

use crate::{Error, ray::MAX_PRIMITIVES};
use glam::{Vec2, Vec3};

/// How vertices form triangles.
#[derive(Clone, Copy, Debug)]
pub enum Triangles<'a> {
    /// Three indices for each.
    List(&'a [[u32; 3]]),
    /// Triangle `i` joins vertices 0, `i + 1` and `i + 2`.
    Fan,
}

/// A borrowed mesh. Each attribute has one value for each position, or is empty.
#[derive(Clone, Copy, Debug)]
pub struct Mesh<'a> {
    /// The vertices.
    pub positions: &'a [Vec3],
    /// Unit normals; without them triangles are flat.
    pub normals: &'a [Vec3],
    /// Colours; without them it is white.
    pub colors: &'a [Vec3],
    /// Texture coordinates.
    pub uvs: &'a [Vec2],
    /// The triangles; counter-clockwise is the front.
    pub triangles: Triangles<'a>,
}

impl<'a> Mesh<'a> {
    /// A mesh with no attributes.
    pub fn new(positions: &'a [Vec3], triangles: Triangles<'a>) -> Self {
        Self { positions, normals: &[], colors: &[], uvs: &[], triangles }
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        match self.triangles {
            Triangles::List(list) => list.len(),
            Triangles::Fan => self.positions.len().saturating_sub(2),
        }
    }

    /// Checks the lengths and the indices.
    pub fn check(&self) -> Result<(), Error> {
        check_attributes(
            self.positions.len(),
            [self.normals.len(), self.colors.len(), self.uvs.len()],
            self.triangle_count(),
        )?;
        let Triangles::List(list) = self.triangles else { return Ok(()) };
        check_indices(list, self.positions.len())
    }
}

/// Checks the numbers of a mesh's normals, colours, UVs and triangles.
pub fn check_attributes(
    vertices: usize,
    attributes: [usize; 3],
    triangles: usize,
) -> Result<(), Error> {
    Error::require(
        triangles.max(vertices / 3) <= MAX_PRIMITIVES,
        "the primitive count",
        "at most 50 million",
    )?;
    let mut given =
        ["normals", "colors", "uvs"].into_iter().zip(attributes).filter(|&(_, len)| len > 0);
    given.try_for_each(|(name, len)| Error::require_len(name, len, vertices))
}

/// Names the first triangle with an index past the vertices.
pub fn check_indices(triangles: &[[u32; 3]], vertices: usize) -> Result<(), Error> {
    let limit = u32::try_from(vertices).unwrap_or(u32::MAX);
    // Without an early exit this runs at the speed of memory.
    if triangles.as_flattened().iter().fold(true, |all, &index| all & (index < limit)) {
        return Ok(());
    }
    Error::require_each(triangles, "triangle", "index existing vertices", |corners| {
        corners.iter().all(|&index| index < limit)
    })
}
