//! Forces on many bodies at once, which can stay on the device.

use super::Body;
use super::body_lanes::{Bodies, Pairs};
use crate::Error;
use crate::math::lanes::{Floats, MAX_LANES, Simd, Uints, lanes};
use crate::path::{STRAIGHT, UNREACHABLE};
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

/// Pushes bodies away from a point, or draws them in.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Blast {
    /// The point.
    pub center: Vec2,
    /// The acceleration falls to nothing at this distance.
    pub radius: f32,
    /// The acceleration beside the point; negative draws in.
    pub acceleration: f32,
}

impl Blast {
    /// Names a field that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        Error::require(
            self.center.abs().cmple(Vec2::splat(1e9)).all(),
            "a blast's centre",
            "finite and within 1e9",
        )?;
        Error::require(
            self.radius > 0.0 && self.acceleration.abs() <= 1e6,
            "a blast",
            "of a positive radius, and an acceleration within 1e6",
        )
    }

    #[inline(always)]
    pub(super) fn act<S: Simd>(&self, simd: S, bodies: &mut [Body]) {
        let mut body = Bodies::load(simd, bodies);
        let offset = body.position - Pairs::splat(simd, self.center);
        let distance = offset.length();
        let reached = body.are_dynamic() & distance.gt(1e-9) & distance.lt(self.radius);
        if reached.any() {
            let strength =
                (1.0 - distance / self.radius) / distance * self.acceleration * body.mass;
            body.force = (body.force + offset * strength).only(reached, body.force);
            body.store(bodies);
        }
    }
}

/// Leads bodies down distance fields that lie one after another in a buffer. A body follows field
/// `tag % fields`, and on arrival its tag rises by one. Rows run along +Y.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Steering {
    /// The least corner of cell (0, 0).
    pub origin: Vec2,
    /// The columns and rows of each field.
    pub size: UVec2,
    /// The side of a cell.
    pub cell: f32,
    /// The speed that bodies seek.
    pub speed: f32,
    /// The rate, a second, at which they take it up.
    pub agility: f32,
    /// A body has arrived within this many steps of a goal.
    pub arrival: u32,
}

impl Steering {
    /// Checks it against the length of the buffer, and returns the number of fields.
    pub fn fields(&self, lengths: usize) -> Result<u32, Error> {
        crate::path::Grid::check_size(self.size.x, self.size.y)?;
        let cells = self.size.element_product() as usize;
        Error::require(
            lengths > 0 && lengths <= 1 << 31 && lengths.is_multiple_of(cells),
            "the buffer of lengths",
            "one or more whole fields",
        )?;
        Error::require(
            self.origin.abs().cmple(Vec2::splat(1e9)).all() && self.cell >= 1e-6,
            "the fields' origin and cell",
            "within 1e9, and at least 1e-6",
        )?;
        Error::require(
            [self.speed, self.agility].iter().all(|x| (0.0..=1e4).contains(x)),
            "speed and agility",
            "from 0 to 10,000",
        )?;
        Ok((lengths / cells) as u32)
    }

    #[inline(always)]
    pub(super) fn act<S: Simd>(&self, simd: S, bodies: &mut [Body], lengths: &[u64], fields: u32) {
        let mut body = Bodies::load(simd, bodies);
        let (offset, last) = (body.position - Pairs::splat(simd, self.origin), self.size - 1);
        let column = (offset.0 / self.cell).max(0.0).min(last.x as f32).truncate();
        let row = (offset.1 / self.cell).max(0.0).min(last.y as f32).truncate();
        // Lengths have 64 bits and lie far apart, so each body fetches its own.
        let (mut falls, mut arrived) = ([[0; MAX_LANES]; 4], [0; MAX_LANES]);
        for lane in 0..lanes::<S>() {
            let (x, y, width) = (column.lane(lane), row.lane(lane), self.size.x);
            let at = (body.tag.lane(lane) % fields * self.size.y + y) * width + x;
            let here = lengths[at as usize];
            let neighbours = [
                at - u32::from(x > 0),
                at + u32::from(x < last.x),
                at - width * u32::from(y > 0),
                at + width * u32::from(y < last.y),
            ];
            let from = if here == UNREACHABLE { 0 } else { here };
            for (fall, to) in falls.iter_mut().zip(neighbours) {
                fall[lane] = from.saturating_sub(lengths[to as usize]).min(1 << 30) as u32;
            }
            arrived[lane] = u32::from(here <= u64::from(self.arrival) * STRAIGHT);
        }
        let slope = Pairs(steeper(simd, &falls[..2]), steeper(simd, &falls[2..]));
        let (wanted, moves) = (slope * (self.speed / slope.length().max(1.0)), body.are_dynamic());
        let pull = (wanted - body.velocity) * (self.agility * body.mass);
        body.force = (body.force + pull).only(moves, body.force);
        body.tag = (body.tag + Uints::load(simd, &arrived)).only(moves, body.tag);
        body.store(bodies);
    }
}

/// The greater of the falls back and on, with the sign of its way.
#[inline(always)]
fn steeper<S: Simd>(simd: S, falls: &[[u32; MAX_LANES]]) -> Floats<S> {
    let (back, on) =
        (Uints::load(simd, &falls[0]).to_float(), Uints::load(simd, &falls[1]).to_float());
    (-back).only(back.gt(on), on)
}
