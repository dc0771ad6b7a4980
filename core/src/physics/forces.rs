//! Forces on many bodies at once, which can stay on the device.

use super::Body;
use crate::Error;
use crate::path::{STRAIGHT, UNREACHABLE};
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, vec2};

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

    pub(super) fn act(&self, body: &mut Body) {
        let offset = body.position - self.center;
        let distance = offset.length();
        if body.is_dynamic() && distance > 1e-9 && distance < self.radius {
            body.force += offset
                * ((1.0 - distance / self.radius) / distance * self.acceleration * body.mass);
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

    pub(super) fn act(&self, body: &mut Body, lengths: &[u64], fields: u32) {
        if !body.is_dynamic() {
            return;
        }
        let cell = ((body.position - self.origin) / self.cell).as_uvec2().min(self.size - 1);
        let (width, at) = (
            self.size.x as usize,
            ((body.tag % fields * self.size.y + cell.y) * self.size.x + cell.x) as usize,
        );
        let here = lengths[at];
        let fall = |exists: bool, to: usize| {
            if exists && here != UNREACHABLE {
                here.saturating_sub(lengths[to]).min(1 << 30) as i32 as f32
            } else {
                0.0
            }
        };
        let steeper = |back: f32, on: f32| if back > on { -back } else { on };
        let slope = vec2(
            steeper(fall(cell.x > 0, at.wrapping_sub(1)), fall(cell.x + 1 < self.size.x, at + 1)),
            steeper(
                fall(cell.y > 0, at.wrapping_sub(width)),
                fall(cell.y + 1 < self.size.y, at + width),
            ),
        );
        let wanted = slope * (self.speed / slope.length().max(1.0));
        body.force += (wanted - body.velocity) * (self.agility * body.mass);
        body.tag = body.tag.wrapping_add((here <= u64::from(self.arrival) * STRAIGHT).into());
    }
}
