//! Weighted sums of rows that overlap, made together so that each row is loaded and widened once.

use super::GaussianPlan;
use super::row_sums::Arithmetic;
use crate::math::lanes::Simd;

/// The sums in a batch.
pub(super) const BATCH: usize = 4;
/// The vectors of each row that are summed at once.
pub(super) const BLOCK: usize = 4;
const GROUP: usize = GaussianPlan::GROUP;

/// Repeats a block for each of `$count` sums. As a loop, it would keep the sums in memory.
macro_rules! each_sum {
    ($index:ident < $count:ident => $body:block) => {
        each_sum!($index < $count => $body 0 1 2 3)
    };
    ($index:ident < $count:ident => $body:block $($each:literal)*) => {$({
        let $index: usize = $each % $count;
        if $each < $count $body
    })*};
}

/// The rows of one sum. Those at the end of a batch may have none.
#[derive(Clone, Copy, Default)]
pub(super) struct Terms<'a> {
    first: usize,
    taps: &'a [u32],
    /// Empty unless there are several.
    groups: &'a [u32],
}

impl<'a> Terms<'a> {
    #[inline(always)]
    pub fn new(first: usize, count: usize, weights: &'a [u32]) -> Self {
        let (taps, rest) = weights.split_at(count);
        let groups = if count > GROUP { &rest[..count.div_ceil(GROUP)] } else { &[] };
        Self { first, taps, groups }
    }

    #[inline(always)]
    pub fn end(&self) -> usize {
        self.first + self.taps.len()
    }

    /// The row after a group, if the sum has several and that is one.
    #[inline(always)]
    fn group_end(&self, group: usize) -> usize {
        if group < self.groups.len() {
            self.end().min(self.first + (group + 1) * GROUP)
        } else {
            usize::MAX
        }
    }
}

/// Gives `finish` the index and result of each sum, of the block that `load` gives for a row.
/// `K` sums share their loads. Unless they are `LONG`, none has several groups.
#[inline(always)]
pub(super) fn sum_batch<S: Simd, A: Arithmetic<S>, const K: usize, const LONG: bool>(
    math: A,
    (batch, count): (&[Terms<'_>; BATCH], usize),
    mut load: impl FnMut(usize) -> [A::Vector; BLOCK],
    mut finish: impl FnMut(usize, [A::Vector; BLOCK]),
) {
    for (start, terms) in (0..count).step_by(K).zip(batch.as_chunks::<K>().0) {
        let end = batch[count.min(start + K) - 1].end();
        let sums = sum_together::<S, A, K, LONG>(math, (terms, end), &mut load);
        each_sum!(index < K => {
            if start + index < count {
                finish(start + index, sums[index]);
            }
        });
    }
}

#[inline(always)]
fn sum_together<S: Simd, A: Arithmetic<S>, const K: usize, const LONG: bool>(
    math: A,
    (batch, end): (&[Terms<'_>; K], usize),
    load: &mut impl FnMut(usize) -> [A::Vector; BLOCK],
) -> [[A::Vector; BLOCK]; K] {
    let mut sums = [[math.zero(0); BLOCK]; K];
    each_sum!(index < K => {
        sums[index] = [math.zero(batch[index].taps.len().min(GROUP)); BLOCK];
    });
    let mut add_rows = {
        #[inline(always)]
        |sums: &mut [[A::Vector; BLOCK]; K], rows: core::ops::Range<usize>| {
            for row in rows {
                let values = load(row);
                each_sum!(index < K => {
                    let Terms { first, taps, .. } = batch[index];
                    if let Some(&weight) = taps.get(row.wrapping_sub(first)) {
                        math.add_chunk(&mut sums[index], values, weight);
                    }
                });
            }
        }
    };
    let mut row = batch[0].first;
    if !LONG {
        add_rows(&mut sums, row..end);
        return sums;
    }
    let (mut totals, mut groups) = (sums, [0; K]);
    each_sum!(index < K => {
        totals[index] = [math.zero(batch[index].groups.len()); BLOCK];
    });
    while row < end {
        let mut stop = end;
        each_sum!(index < K => {
            stop = stop.min(batch[index].group_end(groups[index]));
        });
        add_rows(&mut sums, row..stop);
        row = stop;
        each_sum!(index < K => {
            let terms = &batch[index];
            if terms.group_end(groups[index]) == row {
                for (total, sum) in totals[index].iter_mut().zip(sums[index]) {
                    *total = math.add_group(*total, sum, terms.groups[groups[index]]);
                }
                groups[index] += 1;
                let next_group = [math.zero((terms.end() - row).min(GROUP)); BLOCK];
                sums[index] = if row == terms.end() { totals[index] } else { next_group };
            }
        });
    }
    sums
}
