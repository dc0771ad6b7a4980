//! Blending for sixteen vertices whose joints lie within 32 of each other, as along a limb.
//!
//! One element of those joints' matrices fills two registers, so one permutation fetches it for
//! every vertex, and no blended matrix has to be transposed. The sums are the same, in the same
//! order.

use super::Influence;
use crate::math::lanes::{Floats, Simd, Uints, lanes};
use fearless_simd::prelude::*;

const JOINTS: usize = 32;
/// After a miss, this many vectors pass before the window may move again, which bounds the loss
/// on a mesh whose joints are scattered.
const PATIENCE: u32 = 24;

#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Window {
    /// Each element, of each joint.
    elements: [[f32; JOINTS]; 16],
    first: Option<u32>,
    waiting: u32,
}

/// Word `field` of each of sixteen influences, from their six vectors.
#[inline(always)]
fn field<S: Simd>(simd: S, rows: &[Floats<S>; 6], field: usize) -> Floats<S> {
    let word = Uints::indices(simd) * 6 + field as u32;
    let bytes = byte_places(word & 31);
    let [a, b, c] = [
        pick(rows[0], rows[1], bytes),
        pick(rows[2], rows[3], bytes),
        pick(rows[4], rows[5], bytes),
    ];
    a.only(word.lt(32), b.only(word.lt(64), c))
}

#[inline(always)]
fn byte_places<S: Simd>(words: Uints<S>) -> S::u8s {
    (words * 0x0404_0404 + 0x0302_0100).0.to_bytes()
}

#[inline(always)]
fn pick<S: Simd>(low: Floats<S>, high: Floats<S>, bytes: S::u8s) -> Floats<S> {
    Floats(low.0.concat_swizzle_dyn(high.0, bytes))
}

impl Window {
    #[inline(always)]
    fn move_to<S: Simd>(&mut self, simd: S, palette: &[[f32; 16]], first: u32) {
        let (joints, mut padded) = (&palette[first as usize..], [[0.0; 16]; JOINTS]);
        padded[..joints.len().min(JOINTS)].copy_from_slice(&joints[..joints.len().min(JOINTS)]);
        for half in [0, JOINTS / 2] {
            let elements = Floats::load_interleaved::<16>(simd, padded[half..].as_flattened());
            for (row, element) in self.elements.iter_mut().zip(&elements) {
                element.store(&mut row[half..]);
            }
        }
        self.first = Some(first);
    }

    /// Each element of the vertices' matrices, but for the first three of the bottom row.
    #[inline(always)]
    pub fn blend<S: Simd>(
        &mut self,
        simd: S,
        palette: &[[f32; 16]],
        influences: &[Influence],
        sets: usize,
    ) -> Option<[Floats<S>; 16]> {
        if lanes::<S>() != JOINTS / 2 || sets != 1 {
            return None;
        }
        let words: &[f32] = bytemuck::cast_slice(influences.get(..JOINTS / 2)?);
        let mut rows = [Floats::splat(simd, 0.0); 6];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = Floats::load(simd, &words[16 * index..]);
        }
        let (early, late) = (field(simd, &rows, 0).to_bits(), field(simd, &rows, 1).to_bits());
        let joints = [early & 0xffff, early >> 16, late & 0xffff, late >> 16];
        self.waiting = self.waiting.saturating_sub(1);
        let near = loop {
            let first = self.first.unwrap_or(u32::MAX / 2);
            let near = [joints[0] - first, joints[1] - first, joints[2] - first, joints[3] - first];
            if !(near[0] | near[1] | near[2] | near[3]).gt(JOINTS as u32 - 1).any() {
                break near;
            }
            if self.waiting > 0 {
                return None;
            }
            let least = joints[0].min(joints[1]).min(joints[2].min(joints[3])).least();
            self.move_to(
                simd,
                palette,
                least.saturating_sub(4).min(palette.len().saturating_sub(JOINTS) as u32),
            );
            self.waiting = PATIENCE;
        };
        let places = [
            byte_places(near[0]),
            byte_places(near[1]),
            byte_places(near[2]),
            byte_places(near[3]),
        ];
        let weights = [
            field(simd, &rows, 2),
            field(simd, &rows, 3),
            field(simd, &rows, 4),
            field(simd, &rows, 5),
        ];
        let mut blended = [weights[0]; 16];
        macro_rules! blend {
            ($($element:literal)*) => {$(
                let (low, high) = (Floats::load(simd, &self.elements[$element]), Floats::load(simd, &self.elements[$element][JOINTS / 2..]));
                blended[$element] = (pick(low, high, places[0]) * weights[0] + pick(low, high, places[1]) * weights[1])
                    + (pick(low, high, places[2]) * weights[2] + pick(low, high, places[3]) * weights[3]);
            )*};
        }
        blend!(0 1 2 4 5 6 8 9 10 12 13 14 15);
        Some(blended)
    }
}
