//! Triangle set-up, a vector at a time: it keeps only those that may cover a pixel's centre.

use super::fill::Snapped;
use super::row_spans::RowSpans;
use super::vertex::{Placer, to_corner};
use super::{Draw, DrawSettings};
use crate::math::lanes::{
    Floats, MAX_LANES, Mask, Simd, Uints, apart, first_lanes, lanes, take_lane,
};
use crate::math::vector::Vecs;
use alloc::boxed::Box;
use core::ops::Range;
use glam::Vec3;

const CAPACITY: usize = 1024;
/// A sliver has more rows than this, and covers under one pixel in this many.
const SLIVER_ROWS: u32 = 32;
/// The `TOP` of a triangle that must be clipped. Every band does that for itself.
pub(super) const TO_CLIP: u32 = u32::MAX;

/// The columns of a batch, after the X, Y and depth of the three corners.
pub(super) const ID: usize = 9;
pub(super) const TOP: usize = 10;
pub(super) const END: usize = 11;

/// Cuts a draw's ids, less `first_id`, into ranges of at most one batch of triangles.
pub(super) struct Spans<'a> {
    draw: &'a Draw<'a>,
    settings: &'a DrawSettings,
    instance: usize,
    triangle: usize,
}

impl<'a> Spans<'a> {
    pub fn new(draw: &'a Draw<'a>, settings: &'a DrawSettings) -> Self {
        Self { draw, settings, instance: 0, triangle: 0 }
    }

    fn place(&self) -> usize {
        self.instance << self.settings.triangle_bits | self.triangle
    }
}

impl Iterator for Spans<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let (start, mut room) = (self.place(), CAPACITY);
        while self.instance < self.draw.instances.len() {
            let left = self.draw.level_of(self.settings, self.instance)[1] as usize - self.triangle;
            if left > room {
                self.triangle += room;
                return Some(start..self.place());
            }
            (self.instance, self.triangle, room) = (self.instance + 1, 0, room - left);
        }
        (room < CAPACITY).then(|| start..self.place())
    }
}

pub(super) struct Batch {
    pub span: Range<usize>,
    pub columns: Box<[[u32; CAPACITY + MAX_LANES]; 12]>,
    pub len: usize,
}

impl Default for Batch {
    fn default() -> Self {
        Self { span: 0..0, columns: bytemuck::zeroed_box(), len: 0 }
    }
}

/// The first pixel whose centre is at or after a snapped coordinate, within `0..=side`.
#[inline(always)]
fn first_pixel<S: Simd>(coordinate: Floats<S>, side: u32) -> Uints<S> {
    ((coordinate.max(0.0).truncate() + 127) >> 8).min(side)
}

impl Batch {
    #[inline(always)]
    pub fn corners(&self, index: usize) -> [Snapped; 3] {
        let corner = |first: usize| Snapped {
            x: self.columns[first][index] as i32,
            y: self.columns[first + 1][index] as i32,
            depth: f32::from_bits(self.columns[first + 2][index]),
        };
        [corner(0), corner(3), corner(6)]
    }

    /// A sliver's cost is the search for its few pixels. Here that is shared among threads by
    /// triangle, while a run of slivers would all fall to the same few bands.
    #[inline(always)]
    fn trim_slivers<S: Simd>(&mut self, simd: S, first: usize, mut slivers: u32, width: u32) {
        while slivers != 0 {
            let index = first + take_lane(&mut slivers);
            let rows = self.columns[TOP][index] as usize..self.columns[END][index] as usize;
            [self.columns[TOP][index], self.columns[END][index]] =
                RowSpans::new(self.corners(index)).trim(simd, rows, width);
        }
    }

    #[inline(always)]
    pub fn set_up<S: Simd>(&mut self, simd: S, draw: &Draw<'_>, settings: &DrawSettings) {
        self.len = 0;
        let bits = settings.triangle_bits;
        let mut corners = [[[0.0; MAX_LANES]; 3]; 3];
        for index in self.span.start >> bits..self.span.end.div_ceil(1 << bits) {
            let ([first, count], base) = (draw.level_of(settings, index), index << bits);
            let triangles =
                self.span.start.saturating_sub(base)..(self.span.end - base).min(count as usize);
            if triangles.is_empty() {
                continue;
            }
            let instance = &draw.instances[index];
            let placer = Placer::of_one(simd, settings, instance);
            for start in triangles.clone().step_by(lanes::<S>()) {
                let count = lanes::<S>().min(triangles.end - start);
                for lane in 0..count {
                    let indices = draw.vertex_indices(
                        settings,
                        instance.first_vertex,
                        first as usize + start + lane,
                    );
                    for ([x, y, z], vertex) in corners.iter_mut().zip(indices) {
                        Vec3 { x: x[lane], y: y[lane], z: z[lane] } = draw.mesh.positions[vertex];
                    }
                }
                let mut world = [Vecs::zero(simd); 3];
                for (world, [x, y, z]) in world.iter_mut().zip(&corners) {
                    *world = placer.place_vertex(Vecs::new(
                        Floats::load(simd, x),
                        Floats::load(simd, y),
                        Floats::load(simd, z),
                    ));
                }
                let ids = Uints::indices(simd) + (settings.first_id + (base + start) as u32);
                self.keep_visible(settings, world, ids, Uints::indices(simd).lt(count as u32));
            }
        }
    }

    #[inline(always)]
    fn keep_visible<S: Simd>(
        &mut self,
        settings: &DrawSettings,
        world: [Vecs<S>; 3],
        ids: Uints<S>,
        active: Mask<S>,
    ) {
        let [a, b, c] = [
            to_corner(settings, world[0]),
            to_corner(settings, world[1]),
            to_corner(settings, world[2]),
        ];
        let whole = a.needs_no_clip() & b.needs_no_clip() & c.needs_no_clip();
        let in_front = a.z.le(a.w) | b.z.le(b.w) | c.z.le(c.w);
        let [a, b, c] = [a.project(), b.project(), c.project()];
        let (low, high) = (a.min(b).min(c), a.max(b).max(c) + 1.0);
        let (top, end) =
            (first_pixel(low.y, settings.height), first_pixel(high.y, settings.height));
        let has_centre = top.lt(end)
            & first_pixel(low.x, settings.width).lt(first_pixel(high.x, settings.width));

        // The area is negative for a front face. Where floats cannot tell, the fill decides.
        let (first, second) = ((b.x - a.x) * (c.y - a.y), (c.x - a.x) * (b.y - a.y));
        let behind = (first - second).gt((first.abs() + second.abs()) * 1e-6);
        let flat =
            (a.x.eq(b.x) & a.y.eq(b.y)) | (b.x.eq(c.x) & b.y.eq(c.y)) | (a.x.eq(c.x) & a.y.eq(c.y));
        let hidden = if settings.cull_back != 0 { behind | flat } else { flat };
        let keep = active & ((whole & has_centre & !hidden) | (!whole & in_front));
        if !keep.any() {
            return;
        }
        let values = [
            a.x.truncate(),
            a.y.truncate(),
            a.z.to_bits(),
            b.x.truncate(),
            b.y.truncate(),
            b.z.to_bits(),
            c.x.truncate(),
            c.y.truncate(),
            c.z.to_bits(),
            ids,
            top.only(whole, TO_CLIP),
            end,
        ];
        let len = self.len.min(CAPACITY);
        for (column, values) in self.columns.iter_mut().zip(values) {
            values.compress(keep).store(&mut column[len..]);
        }
        self.len = len + keep.bits().count_ones() as usize;

        let (simd, rows) = (ids.simd(), end - top);
        let thin =
            (first - second).abs().lt(rows.to_float() * (2.0 * 65_536.0 / SLIVER_ROWS as f32));
        let slivers = keep & whole & rows.gt(SLIVER_ROWS) & thin;
        if slivers.any() {
            let kept = Uints::splat(simd, 1).only(slivers, 0).compress(keep).eq(1).bits();
            let slivers = kept & first_lanes(self.len - len);
            apart(
                simd,
                #[inline(always)]
                || self.trim_slivers(simd, len, slivers, settings.width),
            );
        }
    }
}
