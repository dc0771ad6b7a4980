//! Nine RGB coefficients in 36 or 12 bytes.
//!
//! Coefficient 0 is a colour with a shared exponent. The others are ratios to it, which for light
//! that is nowhere negative lie within the square root of 5.

use crate::math::lanes::{Floats, Simd, Uints, lanes};
use crate::math::vector::Vecs;
use crate::sh::{Bands, Sh};
use crate::{Cpu, Error, executor::for_each};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Fallback, dispatch};
use glam::Vec3;

/// The version of both layouts. Store it beside packed probes.
pub const PACKING_VERSION: u32 = 1;
const MOST_RATIO: f32 = 2.24;

const PROBES_PER_JOB: usize = 2048;

/// The power of two above every channel, as its biased exponent.
#[inline(always)]
fn shared_exponent<S: Simd>(color: Vecs<S>) -> Uints<S> {
    let exponent = (color.max_element().to_bits() >> 23) + 1;
    exponent.only(exponent.gt(32), 32).min(222)
}

#[inline(always)]
fn power_of_two<S: Simd>(exponent: Uints<S>) -> Floats<S> {
    (exponent << 23).bits_as_float()
}

/// Rounds `share` of `most`, within `0..=most`. NaN gives 0.
#[inline(always)]
fn quantize<S: Simd>(share: Floats<S>, most: f32) -> Uints<S> {
    (share * most + 0.5).max(0.0).min(most).truncate()
}

/// Coefficient 0 without negative channels, its exponent, and its mantissas out of `most`.
#[inline(always)]
fn split_energy<S: Simd>(energy: Vecs<S>, most: Vec3) -> (Vecs<S>, Uints<S>, [Uints<S>; 3]) {
    let color = energy.max(Vecs::zero(energy.x.simd()));
    let exponent = shared_exponent(color);
    let scale = power_of_two(exponent);
    (
        color,
        exponent,
        [
            quantize(color.x / scale, most.x),
            quantize(color.y / scale, most.y),
            quantize(color.z / scale, most.z),
        ],
    )
}

/// `value / base` out of `most`, where a half is 0.
#[inline(always)]
fn ratio<S: Simd>(value: Floats<S>, base: Floats<S>, most: f32) -> Uints<S> {
    quantize((value / base).only(base.gt(0.0), 0.0) * (0.5 / MOST_RATIO) + 0.5, most)
}

#[inline(always)]
fn to_floats<S: Simd>([x, y, z]: [Uints<S>; 3]) -> Vecs<S> {
    Vecs::new(x.to_float(), y.to_float(), z.to_float())
}

/// A packing of `N` words, for a probe in each lane.
trait Layout<const N: usize>: Pod + Send + Sync {
    fn word(&self, index: usize) -> u32;
    fn from_words(words: [u32; N]) -> Self;
    fn pack_lanes<S: Simd>(sh: &[Vecs<S>; 9]) -> [Uints<S>; N];
    fn unpack_lanes<S: Simd>(words: &[Uints<S>; N]) -> [Vecs<S>; 9];

    /// Packs up to a vector of sets; the last one fills any spare lanes.
    #[inline(always)]
    fn pack_vector<S: Simd>(simd: S, sets: &[[Vec3; 9]], packed: &mut [Self]) {
        let mut sh = [Vecs::zero(simd); 9];
        for (index, value) in sh.iter_mut().enumerate() {
            let mut channels = [value.x; 3];
            for (channel, values) in channels.iter_mut().enumerate() {
                *values = Uints::gather(
                    simd,
                    #[inline(always)]
                    |lane| sets[lane.min(sets.len() - 1)][index][channel].to_bits(),
                )
                .bits_as_float();
            }
            *value = Vecs::new(channels[0], channels[1], channels[2]);
        }
        let words = Self::pack_lanes(&sh);
        for (lane, packed) in packed.iter_mut().enumerate() {
            *packed = Self::from_words(core::array::from_fn(|index| words[index].lane(lane)));
        }
    }

    #[inline(always)]
    fn unpack_vector<S: Simd>(simd: S, packed: &[Self], sets: &mut [[Vec3; 9]]) {
        let mut words = [Uints::splat(simd, 0); N];
        for (index, word) in words.iter_mut().enumerate() {
            *word = Uints::gather(
                simd,
                #[inline(always)]
                |lane| packed[lane.min(packed.len() - 1)].word(index),
            );
        }
        let sh = Self::unpack_lanes(&words);
        for (lane, set) in sets.iter_mut().enumerate() {
            *set = core::array::from_fn(|index| sh[index].lane(lane));
        }
    }
}

/// Runs `$work` on each vector of `$from` and `$to`. Whole ones have a known length.
macro_rules! each_vector {
    ($cpu:expr, $from:expr, $to:expr, $work:path) => {
        for_each($cpu.executor, $from.chunks(PROBES_PER_JOB).zip($to.chunks_mut(PROBES_PER_JOB)), |(from, to)| {
            dispatch!($cpu.level.0, simd => {
                let len = lanes_of(simd);
                for (from, to) in from.chunks(len).zip(to.chunks_mut(len)) {
                    match (from.get(..len), to.get_mut(..len)) {
                        (Some(from), Some(to)) => $work(simd, from, to),
                        _ => $work(simd, from, to),
                    }
                }
            });
        })
    };
}

#[inline(always)]
fn lanes_of<S: Simd>(_: S) -> usize {
    lanes::<S>()
}

macro_rules! packing {
    ($Type:ident) => {
        impl $Type {
            /// Packs the first nine coefficients. A negative or NaN energy becomes 0.
            pub fn new(sh: &Sh) -> Self {
                let mut packed = [Self::default()];
                Self::pack_vector(Fallback::new(), sh.all.as_chunks().0, &mut packed);
                packed[0]
            }

            /// The coefficients.
            pub fn unpack(&self) -> Sh {
                let mut sh = Sh::zero(Bands::L2);
                Self::unpack_vector(Fallback::new(), &[*self], sh.all.as_chunks_mut().0);
                sh
            }

            /// Packs sets of nine coefficients that lie one after another.
            pub fn pack_batch(
                cpu: Cpu<'_>,
                sets: &[Vec3],
                packed: &mut [Self],
            ) -> Result<(), Error> {
                Error::require_len("coefficients", sets.len(), 9 * packed.len())?;
                each_vector!(cpu, sets.as_chunks().0, packed, Self::pack_vector);
                Ok(())
            }

            /// Unpacks to nine coefficients for each probe.
            pub fn unpack_batch(
                cpu: Cpu<'_>,
                packed: &[Self],
                sets: &mut [Vec3],
            ) -> Result<(), Error> {
                Error::require_len("coefficients", sets.len(), 9 * packed.len())?;
                each_vector!(cpu, packed, sets.as_chunks_mut().0, Self::unpack_vector);
                Ok(())
            }
        }
    };
}

packing!(Packed36);
packing!(Packed12);

/// The default packing: irradiance stays within 0.5% of its mean.
///
/// Word 0 holds the mantissas of coefficient 0, from bit 0: 11 bits of red, 11 of green and 10 of
/// blue. Words 1 to 8 hold a 10-bit ratio each for red, green and blue. The top two bits of words
/// 1 to 4 hold the exponent, lowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Packed36(pub [u32; 9]);

impl Packed36 {
    const MANTISSAS: Vec3 = Vec3::new(2047.0, 2047.0, 1023.0);

    /// Coefficient 0.
    pub fn energy(&self) -> Vec3 {
        Self::energies(&self.0.map(|word| Uints::splat(Fallback::new(), word))).lane(0)
    }

    /// It reads words 0 to 4.
    #[inline(always)]
    pub(super) fn energies<S: Simd>(&[first, a, b, c, d, ..]: &[Uints<S>; 9]) -> Vecs<S> {
        let exponent = a >> 30 | b >> 30 << 2 | c >> 30 << 4 | d >> 30 << 6;
        to_floats([first & 2047, first >> 11 & 2047, first >> 22])
            * Self::MANTISSAS.recip()
            * power_of_two(exponent)
    }

    #[inline(always)]
    pub(super) fn ratios<S: Simd>(word: Uints<S>) -> Vecs<S> {
        (to_floats([word & 1023, word >> 10 & 1023, word >> 20 & 1023]) - 511.0)
            * (MOST_RATIO / 511.0)
    }
}

impl Layout<9> for Packed36 {
    #[inline(always)]
    fn word(&self, index: usize) -> u32 {
        self.0[index]
    }
    #[inline(always)]
    fn from_words(words: [u32; 9]) -> Self {
        Self(words)
    }
    #[inline(always)]
    fn pack_lanes<S: Simd>(sh: &[Vecs<S>; 9]) -> [Uints<S>; 9] {
        let (_, exponent, mantissas) = split_energy(sh[0], Self::MANTISSAS);
        let base = to_floats(mantissas) * Self::MANTISSAS.recip() * power_of_two(exponent);
        let mut words = [mantissas[0] | mantissas[1] << 11 | mantissas[2] << 22; 9];
        for (index, (word, value)) in (0..).zip(words[1..].iter_mut().zip(&sh[1..])) {
            *word = ratio(value.x, base.x, 1022.0)
                | ratio(value.y, base.y, 1022.0) << 10
                | ratio(value.z, base.z, 1022.0) << 20
                | exponent >> (2 * index) << 30;
        }
        words
    }
    #[inline(always)]
    fn unpack_lanes<S: Simd>(words: &[Uints<S>; 9]) -> [Vecs<S>; 9] {
        let mut sh = [Self::energies(words); 9];
        for (value, &word) in sh[1..].iter_mut().zip(&words[1..]) {
            *value = Self::ratios(word) * *value;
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

impl Layout<3> for Packed12 {
    #[inline(always)]
    fn word(&self, index: usize) -> u32 {
        u32::from_le_bytes(self.0.as_chunks().0[index])
    }
    #[inline(always)]
    fn from_words(words: [u32; 3]) -> Self {
        bytemuck::cast(words.map(u32::to_le))
    }
    #[inline(always)]
    fn pack_lanes<S: Simd>(sh: &[Vecs<S>; 9]) -> [Uints<S>; 3] {
        let (color, exponent, [red, green, blue]) = split_energy(sh[0], Vec3::splat(255.0));
        let none = Uints::splat(red.simd(), 0);
        let mut words = [red | green << 8 | blue << 16 | exponent << 24, none, none];
        for (byte, value) in (4..).zip(&sh[1..]) {
            let ratio = ratio(value.x + value.y + value.z, color.x + color.y + color.z, 254.0);
            words[byte / 4] = words[byte / 4] | ratio << (byte % 4 * 8) as u32;
        }
        words
    }
    #[inline(always)]
    fn unpack_lanes<S: Simd>(words: &[Uints<S>; 3]) -> [Vecs<S>; 9] {
        let color = to_floats([words[0] & 255, words[0] >> 8 & 255, words[0] >> 16 & 255]);
        let mut sh = [Vecs::new(color.x / 255.0, color.y / 255.0, color.z / 255.0)
            * power_of_two(words[0] >> 24); 9];
        for (byte, value) in (4..).zip(&mut sh[1..]) {
            let ratio = (words[byte / 4] >> (byte % 4 * 8) as u32 & 255).to_float();
            *value = *value * ((ratio - 127.0) * (MOST_RATIO / 127.0));
        }
        sh
    }
}
