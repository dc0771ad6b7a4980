//! The 3x3 box blur of floats, whose sums are quicker to add afresh in registers, in the order of
//! their blocks.

use super::box_float::{FAR_AHEAD, load_padded, mean, term};
use super::sample::{Alpha, earlier, store};
use crate::math::lanes::{Floats, Simd, Uints, lanes};
use crate::math::prefetch::prefetch;

/// The `three` rows are in the order of their sum. Each window has `rows` times its count.
#[inline(always)]
pub(super) fn blur_row<S: Simd, const ALPHA: bool, const C: usize>(
    simd: S,
    three: [&[f32]; 3],
    (counts, rows): (&[f32], f32),
    target: &mut [f32],
) {
    let (alpha, vector, period) = (Alpha::new(simd, C), lanes::<S>(), 3 * C as u32);
    let column = {
        #[inline(always)]
        |a, b, c| {
            (term::<S, ALPHA>(alpha, a)
                + 0.0
                + term::<S, ALPHA>(alpha, b)
                + term::<S, ALPHA>(alpha, c))
            .0
        }
    };
    let column_at = {
        #[inline(always)]
        |at| {
            column(
                load_padded(simd, three[0], at),
                load_padded(simd, three[1], at),
                load_padded(simd, three[2], at),
            )
        }
    };
    let mut place = Uints::gather(simd, |lane| lane as u32 % period);
    let (mut last, mut middle) = (Floats::splat(simd, 0.0).0, column_at(0));
    let mut finish = {
        #[inline(always)]
        |next, counts: &[f32], target: &mut [f32]| {
            let before = Floats::<S>(earlier(last, middle, C));
            let after = Floats(earlier(middle, next, vector - C));
            let is_second = (place - C as u32).lt(C as u32);
            let sums =
                Floats(middle) + before.only(is_second, after) + after.only(is_second, before);
            store(mean::<S, ALPHA>(alpha, sums, Floats::load(simd, counts) * rows), target);
            (last, middle, place) = (middle, next, place + vector as u32 % period);
            place = place.min(place - period);
        }
    };
    let [a, b, c] = three.map(|row| row.get(vector..).unwrap_or_default().chunks_exact(vector));
    let (done, means) =
        (a.len() * vector, counts.chunks_exact(vector).zip(target.chunks_exact_mut(vector)));
    for (((a, b), c), (counts, target)) in a.zip(b).zip(c).zip(means) {
        [b, c, target].iter().for_each(|row| prefetch(row, FAR_AHEAD));
        finish(
            column(Floats::load(simd, a), Floats::load(simd, b), Floats::load(simd, c)),
            counts,
            target,
        );
    }
    for at in (done..target.len()).step_by(vector) {
        finish(column_at(at + vector), &counts[at..], &mut target[at..]);
    }
}
