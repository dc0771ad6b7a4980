//! Linear blend skinning.
//!
//! Each vertex blends its matrices as whole vectors, which needs no gather. The blended matrices
//! of a vector of vertices are then transposed, and applied to all of them at once.
//! With the widest vectors, [`Window`] saves that work for most vertices.

use super::skin_window::Window;
use super::transform::{Vertices, VerticesMut, times, unit_or_zero};
use crate::math::lanes::{Floats, MAX_LANES, Simd, lanes};
use crate::math::prefetch::prefetch_ahead;
use crate::math::vector::Vecs;
use crate::{Cpu, Error};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, f32x16, prelude::*};
use glam::Mat4;

/// Four joints that move a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Influence {
    /// Indices into the palette. They must exist even where the weight is 0.
    pub joints: [u16; 4],
    /// A vertex's weights need not sum to 1, since they are scaled to.
    pub weights: [f32; 4],
}

/// Checked influences.
#[derive(Clone, Copy, Debug)]
pub struct Skin<'a> {
    influences: &'a [Influence],
    sets: usize,
    joints: usize,
}

impl<'a> Skin<'a> {
    /// Each vertex has `sets` influences in a row.
    pub fn new(influences: &'a [Influence], sets: usize) -> Result<Self, Error> {
        Error::require(
            sets > 0 && influences.len().is_multiple_of(sets),
            "the number of influences",
            "a multiple of the sets",
        )?;
        let usable = |vertex: &[Influence]| {
            let mut weights = vertex.iter().flat_map(|influence| influence.weights);
            weights.clone().sum::<f32>() > 1e-20
                && weights.all(|weight| (0.0..=1e12).contains(&weight))
        };
        if let Some(index) = influences.chunks(sets).position(|vertex| !usable(vertex)) {
            return Err(Error::InvalidItem {
                name: "vertex",
                index,
                rule: "have weights that are finite, not negative and not all 0",
            });
        }
        let joints = influences
            .iter()
            .flat_map(|influence| influence.joints)
            .max()
            .map_or(0, |last| usize::from(last) + 1);
        Ok(Self { influences, sets, joints })
    }

    /// The influences.
    pub fn influences(&self) -> &'a [Influence] {
        self.influences
    }

    /// Influences for each vertex.
    pub fn sets(&self) -> usize {
        self.sets
    }

    /// The least length of a palette.
    pub fn joints(&self) -> usize {
        self.joints
    }

    /// Poses vertices. The palette holds each joint's affine matrix from the rest pose to the
    /// pose. Normals take the blended matrix too, which is right for even scales.
    pub fn apply(
        &self,
        cpu: Cpu<'_>,
        palette: &[Mat4],
        rest: Vertices<'_>,
        posed: VerticesMut<'_>,
    ) -> Result<(), Error> {
        Error::require_len("the palette", palette.len().min(self.joints), self.joints)?;
        Error::require_len("positions", rest.positions.len(), self.influences.len() / self.sets)?;
        let palette = bytemuck::cast_slice(palette);
        rest.for_each_part(cpu, posed, |first, part, posed| {
            let influences = &self.influences[first * self.sets..];
            dispatch!(cpu.level.0, simd => skin_part(simd, palette, influences, self.sets, part, posed));
        })
    }
}

#[inline(always)]
fn blend_joints<S: Simd>(
    simd: S,
    palette: &[[f32; 16]],
    Influence { joints, weights }: &Influence,
) -> f32x16<S> {
    // SAFETY: the influence is a `Skin`'s, and `apply` checked the palette against its last joint.
    #[allow(unsafe_code)]
    let matrix = |slot: usize| unsafe { palette.get_unchecked(usize::from(joints[slot])) };
    (f32x16::load_array_ref(simd, matrix(0)) * weights[0]
        + f32x16::load_array_ref(simd, matrix(1)) * weights[1])
        + (f32x16::load_array_ref(simd, matrix(2)) * weights[2]
            + f32x16::load_array_ref(simd, matrix(3)) * weights[3])
}

#[repr(align(64))]
struct Blended([[f32; 16]; MAX_LANES]);

impl Blended {
    /// Each element of the vertices' matrices.
    #[inline(always)]
    fn blend<S: Simd>(
        &mut self,
        simd: S,
        palette: &[[f32; 16]],
        influences: &[Influence],
        sets: usize,
    ) -> [Floats<S>; 16] {
        if let (1, Some(influences)) = (sets, influences.get(..lanes::<S>())) {
            for (matrix, influence) in self.0.iter_mut().zip(influences) {
                blend_joints(simd, palette, influence).store_array(matrix);
            }
        } else {
            for (matrix, vertex) in self.0.iter_mut().zip(influences.chunks_exact(sets)) {
                let mut sum = blend_joints(simd, palette, &vertex[0]);
                for influence in &vertex[1..] {
                    sum += blend_joints(simd, palette, influence);
                }
                sum.store_array(matrix);
            }
        }
        Floats::load_interleaved(simd, self.0.as_flattened())
    }
}

#[inline(always)]
fn skin_part<S: Simd>(
    simd: S,
    palette: &[[f32; 16]],
    influences: &[Influence],
    sets: usize,
    rest: Vertices<'_>,
    posed: VerticesMut<'_>,
) {
    let mut blended = Blended([Mat4::IDENTITY.to_cols_array(); MAX_LANES]);
    let mut window = Window::default();
    let mut normals = rest.normals.chunks(lanes::<S>()).zip(posed.normals.chunks_mut(lanes::<S>()));
    let positions =
        rest.positions.chunks(lanes::<S>()).zip(posed.positions.chunks_mut(lanes::<S>()));
    for ((from, to), influences) in positions.zip(influences.chunks(lanes::<S>() * sets)) {
        prefetch_ahead(influences);
        prefetch_ahead(from);
        prefetch_ahead(to);
        let m = match window.blend(simd, palette, influences, sets) {
            Some(m) => m,
            None => blended.blend(simd, palette, influences, sets),
        };
        let columns = [
            Vecs::new(m[0], m[1], m[2]),
            Vecs::new(m[4], m[5], m[6]),
            Vecs::new(m[8], m[9], m[10]),
        ];
        // The last element of a blend of affine matrices is the sum of the weights.
        ((times(columns, Vecs::load(simd, from)) + Vecs::new(m[12], m[13], m[14])) * (1.0 / m[15]))
            .store(to);
        if let Some((from, to)) = normals.next() {
            prefetch_ahead(from);
            prefetch_ahead(to);
            unit_or_zero(times(columns, Vecs::load(simd, from))).store(to);
        }
    }
}

/// A [`Skin`] that owns its influences.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug)]
pub struct SkinBuf {
    influences: alloc::vec::Vec<Influence>,
    sets: usize,
    joints: usize,
}

#[cfg(feature = "alloc")]
impl From<Skin<'_>> for SkinBuf {
    fn from(Skin { influences, sets, joints }: Skin<'_>) -> Self {
        Self { influences: influences.to_vec(), sets, joints }
    }
}

#[cfg(feature = "alloc")]
impl SkinBuf {
    /// A view of it, which needs no new check.
    pub fn as_skin(&self) -> Skin<'_> {
        Skin { influences: &self.influences, sets: self.sets, joints: self.joints }
    }
}
