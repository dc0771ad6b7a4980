//! One placed copy of a mesh.

#[cfg(feature = "alloc")]
use crate::math::{
    lanes::{Floats, Simd, Uints},
    vector::Vecs,
};
use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

/// A placed, tinted copy of a mesh, in 32 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// Where the mesh's origin goes.
    pub position: Vec3,
    /// An even, positive scale.
    pub scale: f32,
    /// A quaternion of any length but 0.
    pub rotation: [i16; 4],
    /// Multiplies the colours: red, green and blue as square roots out of 255, and an unused byte.
    pub tint: [u8; 4],
    /// Added to every index, to choose among several poses in one mesh. An index that then lies
    /// past the end takes the last vertex.
    pub first_vertex: u32,
}

impl Instance {
    /// The mesh as it is.
    pub const IDENTITY: Self = Self {
        position: Vec3::ZERO,
        scale: 1.0,
        rotation: [0, 0, 0, i16::MAX],
        tint: [255; 4],
        first_vertex: 0,
    };

    /// An untinted copy; the rotation must have unit length.
    pub fn new(position: Vec3, rotation: Quat, scale: f32) -> Self {
        let rotation = rotation.to_array().map(|value| libm::roundf(value * 32_767.0) as i16);
        Self { position, scale, rotation, ..Self::IDENTITY }
    }

    /// Sets the tint from a linear colour between 0 and 1.
    #[must_use]
    pub fn tinted(self, color: Vec3) -> Self {
        Self {
            tint: color
                .extend(1.0)
                .to_array()
                .map(|value| (libm::sqrtf(value) * 255.0 + 0.5) as u8),
            ..self
        }
    }
}

/// [`Instance`] across lanes.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy)]
pub(crate) struct Instances<S: Simd> {
    pub position: Vecs<S>,
    pub scale: Floats<S>,
    pub tint: Vecs<S>,
    axis: Vecs<S>,
    real: Floats<S>,
    twice_inverse_length2: Floats<S>,
}

#[cfg(feature = "alloc")]
impl<S: Simd> Instances<S> {
    /// The words that [`unpack`](Self::unpack) takes.
    #[inline(always)]
    pub fn words(instance: &Instance) -> &[u32] {
        &bytemuck::cast_ref::<_, [u32; 8]>(instance)[..7]
    }

    #[inline(always)]
    pub fn unpack([x, y, z, scale, first, second, tint]: [Uints<S>; 7]) -> Self {
        // Each half of a word is taken at 65,536 times its value, which keeps its sign.
        let axis = Vecs::new(
            (first << 16).to_float(),
            (first & 0xffff_0000).to_float(),
            (second << 16).to_float(),
        );
        let real = (second & 0xffff_0000).to_float();
        let tint = Vecs::from_bytes(tint);
        Self {
            position: Vecs::new(x.bits_as_float(), y.bits_as_float(), z.bits_as_float()),
            scale: scale.bits_as_float(),
            tint: tint * tint,
            axis,
            real,
            twice_inverse_length2: 2.0 / (axis.dot(axis) + real * real),
        }
    }

    #[inline(always)]
    pub fn turn(&self, v: Vecs<S>) -> Vecs<S> {
        let t = self.axis.cross(v) * self.twice_inverse_length2;
        v + t * self.real + self.axis.cross(t)
    }
}
