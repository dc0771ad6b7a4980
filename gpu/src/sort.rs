//! Sorting, prefix sums and filling, for the mirrors that need them.

use crate::launch::{Items, value};
use crate::program::{Module, sources};
use crate::{Buffer, Result};
use bytemuck::Pod;

const TILE: u32 = 1024;
const CHUNK: u32 = 32;
const SORT: Module = Module::new(
    "the sorting kernels",
    sources!("sort.cl"),
    &[("GL_SORT_TILE", TILE), ("GL_SCAN_CHUNK", CHUNK)],
);

impl Buffer<u64> {
    /// Queues a sort of each run of `run` among the first `count`. `run` is rounded up to a power
    /// of two.
    pub(crate) fn sort_runs(&mut self, count: u32, run: u32) -> Result<()> {
        let run = run.min(count).next_power_of_two();
        let tiles = |first: u32, last: u32| {
            // A group takes a tile however many threads the device lets it have.
            let group = self.gpu.group_size(&SORT, "gl_sort_tiles", 256)?;
            let items = Items::part(0..count.div_ceil(TILE) as usize * group, group);
            self.gpu.launch(
                &SORT,
                "gl_sort_tiles",
                items,
                &[self.arg(), value(&count), value(&first), value(&last)],
            )
        };
        tiles(2, run.min(TILE))?;
        for size in (TILE.ilog2() + 1..=run.ilog2()).map(|power| 1u32 << power) {
            for stride in (TILE.ilog2()..size.ilog2()).rev().map(|power| 1u32 << power) {
                let items = Items::count(count.next_multiple_of(2 * stride) as usize / 2);
                self.gpu.launch(
                    &SORT,
                    "gl_sort_step",
                    items,
                    &[self.arg(), value(&count), value(&size), value(&stride)],
                )?;
            }
            tiles(size, size)?;
        }
        Ok(())
    }
}

impl Buffer<u32> {
    /// The length that [`scan`](Self::scan) needs for so many values.
    pub(crate) fn scan_len(count: usize) -> usize {
        count + count / (CHUNK as usize - 1) + 8
    }

    /// Queues the change of each of `count` values, from `start` on, to the sum of those before.
    pub(crate) fn scan(&mut self, start: u32, count: u32) -> Result<()> {
        let items = Items::count(count.div_ceil(CHUNK) as usize);
        if count > CHUNK {
            self.gpu.launch(
                &SORT,
                "gl_sum_chunks",
                items.clone(),
                &[self.arg(), value(&start), value(&count)],
            )?;
            self.scan(start + count, count.div_ceil(CHUNK))?;
        }
        self.gpu.launch(&SORT, "gl_scan_chunks", items, &[self.arg(), value(&start), value(&count)])
    }
}

impl<T: Pod> Buffer<T> {
    /// Queues the setting of every word of the first `count` elements, which are under 16 GB.
    pub(crate) fn fill(&mut self, count: usize, word: u32) -> Result<()> {
        let words = count.min(self.len()) * size_of::<T>() / 4;
        self.gpu.launch(
            &SORT,
            "gl_fill_words",
            Items::count(words),
            &[self.arg(), value(&(words as u32)), value(&word)],
        )
    }
}
