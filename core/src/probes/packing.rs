//! Nine RGB coefficients in 36 or 12 bytes.
//!
//! Coefficient 0 is a colour with a shared exponent. The others are ratios to it, which for light
//! that is nowhere negative lie within the square root of 5.

use crate::sh::{Bands, Sh};
use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3};

/// The version of both layouts. Store it beside packed probes.
pub const PACKING_VERSION: u32 = 1;
pub(super) const MOST_RATIO: f32 = 2.24;

/// The biased exponent of the least power of two above every channel.
fn shared_exponent(color: Vec3) -> u32 {
    ((color.max_element().to_bits() >> 23) + 1).clamp(32, 222)
}

fn power_of_two(exponent: u32) -> f32 {
    f32::from_bits(exponent << 23)
}

/// Rounds `share` of `most`, within `0..=most`. NaN gives 0.
fn quantize(share: Vec3, most: Vec3) -> UVec3 {
    (share * most + 0.5).as_uvec3().min(most.as_uvec3())
}

fn non_negative(color: Vec3) -> Vec3 {
    Vec3::select(color.cmpgt(Vec3::ZERO), color, Vec3::ZERO)
}

/// `value / base` between 0 and 1, where a half is 0.
fn ratio_share(value: Vec3, base: Vec3) -> Vec3 {
    Vec3::select(base.cmpgt(Vec3::ZERO), value / base, Vec3::ZERO) * (0.5 / MOST_RATIO) + 0.5
}

/// The default packing: irradiance stays within 0.5% of its mean.
///
/// Word 0 holds the mantissas of coefficient 0, from bit 0: 11 bits of red, 11 of green and 10 of
/// blue. Words 1 to 8 hold a 10-bit ratio each for red, green and blue. The top two bits of words
/// 1 to 4 hold the exponent, lowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Packed36(pub [u32; 9]);

impl Packed36 {
    pub(super) const MANTISSAS: Vec3 = Vec3::new(2047.0, 2047.0, 1023.0);

    /// Packs the first nine coefficients. A negative or NaN energy becomes 0.
    pub fn new(sh: &Sh) -> Self {
        let color = non_negative(sh.all[0]);
        let exponent = shared_exponent(color);
        let mantissas = quantize(color / power_of_two(exponent), Self::MANTISSAS);
        let base = mantissas.as_vec3() * Self::MANTISSAS.recip() * power_of_two(exponent);
        Self(core::array::from_fn(|index| {
            if index == 0 {
                return mantissas.x | mantissas.y << 11 | mantissas.z << 22;
            }
            let ratios = quantize(ratio_share(sh.all[index], base), Vec3::splat(1022.0));
            ratios.x | ratios.y << 10 | ratios.z << 20 | exponent >> (2 * index - 2) << 30
        }))
    }

    /// Coefficient 0.
    pub fn energy(&self) -> Vec3 {
        let [first, a, b, c, d, ..] = self.0;
        let exponent = a >> 30 | b >> 30 << 2 | c >> 30 << 4 | d >> 30 << 6;
        UVec3::new(first & 2047, first >> 11 & 2047, first >> 22).as_vec3()
            * Self::MANTISSAS.recip()
            * power_of_two(exponent)
    }

    /// The coefficients.
    pub fn unpack(&self) -> Sh {
        let mut sh = Sh::zero(Bands::L2);
        sh.all[0] = self.energy();
        for (index, word) in self.0.into_iter().enumerate().skip(1) {
            let ratios = (UVec3::new(word, word >> 10, word >> 20) & 1023).as_vec3();
            sh.all[index] = (ratios - 511.0) * (MOST_RATIO / 511.0) * sh.all[0];
        }
        sh
    }
}

/// The small packing. Its ratios have no colour, so every side of the probe has the same hue; on
/// real skies irradiance can err by 55% of its mean.
///
/// Bytes 0 to 3 are the mantissas of red, green and blue and their exponent; the rest are ratios.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Packed12(pub [u8; 12]);

impl Packed12 {
    /// Packs the first nine coefficients. A negative or NaN energy becomes 0.
    pub fn new(sh: &Sh) -> Self {
        let color = non_negative(sh.all[0]);
        let exponent = shared_exponent(color);
        let mantissas = quantize(color / power_of_two(exponent), Vec3::splat(255.0));
        let grey = |value: Vec3| Vec3::splat(value.element_sum());
        Self(core::array::from_fn(|byte| match byte {
            0..3 => mantissas[byte] as u8,
            3 => exponent as u8,
            _ => {
                quantize(ratio_share(grey(sh.all[byte - 3]), grey(color)), Vec3::splat(254.0)).x
                    as u8
            }
        }))
    }

    /// The coefficients.
    pub fn unpack(&self) -> Sh {
        let (mut sh, [red, green, blue, exponent, ratios @ ..]) = (Sh::zero(Bands::L2), self.0);
        sh.all[0] =
            Vec3::from([red, green, blue].map(f32::from)) / 255.0 * power_of_two(exponent.into());
        for (index, ratio) in (1..).zip(ratios) {
            sh.all[index] = sh.all[0] * ((f32::from(ratio) - 127.0) * (MOST_RATIO / 127.0));
        }
        sh
    }
}
