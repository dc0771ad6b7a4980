//! Axis-aligned boxes.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

macro_rules! aabb {
    ($Name:ident, $Vector:ident, $axes:literal) => {
        /// The points between two corners.
        #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
        #[repr(C)]
        pub struct $Name {
            /// The least corner.
            pub min: $Vector,
            /// The greatest corner.
            pub max: $Vector,
        }

        impl $Name {
            /// Overlaps nothing, and adds nothing to a union.
            pub const EMPTY: Self = Self { min: $Vector::MAX, max: $Vector::MIN };

            /// The box that reaches `half_size` to each side of a point.
            pub fn around(center: $Vector, half_size: $Vector) -> Self {
                Self { min: center - half_size, max: center + half_size }
            }

            /// Whether they share more than a boundary: touching is not overlap.
            pub fn overlaps(&self, other: &Self) -> bool {
                (self.min.cmplt(other.max) & other.min.cmplt(self.max)).all()
            }

            /// Whether a point is inside, or on the boundary.
            pub fn contains_point(&self, point: $Vector) -> bool {
                self.contains(&Self { min: point, max: point })
            }

            /// Whether all of `other` is inside, or on the boundary.
            pub fn contains(&self, other: &Self) -> bool {
                (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
            }

            /// The least box around both.
            #[must_use]
            pub fn union(&self, other: &Self) -> Self {
                Self { min: self.min.min(other.min), max: self.max.max(other.max) }
            }

            /// Where `origin + t * direction` first enters, for `t` from 0 to `t_max`, and the
            /// normal of that side. From inside, both are 0. Grazing a side is no hit.
            pub fn cast_ray(
                &self,
                origin: $Vector,
                direction: $Vector,
                t_max: f32,
            ) -> Option<(f32, $Vector)> {
                let (mut enter, mut leave, mut normal) =
                    (f32::NEG_INFINITY, f32::INFINITY, $Vector::ZERO);
                for axis in 0..$axes {
                    let (low, high, speed) = (
                        self.min[axis] - origin[axis],
                        self.max[axis] - origin[axis],
                        direction[axis],
                    );
                    if speed == 0.0 && low < 0.0 && high > 0.0 {
                        continue;
                    }
                    if !(speed.abs() > 0.0 && low <= high) {
                        return None;
                    }
                    let (near, far, side) =
                        if speed > 0.0 { (low, high, -1.0) } else { (high, low, 1.0) };
                    if near / speed > enter {
                        (enter, normal) = (near / speed, $Vector::ZERO);
                        normal[axis] = side;
                    }
                    leave = if far / speed < leave { far / speed } else { leave };
                }
                let hit = if enter < 0.0 { (0.0, $Vector::ZERO) } else { (enter, normal) };
                (enter <= leave && leave > 0.0 && hit.0 <= t_max).then_some(hit)
            }

            /// The share of `motion` after which this box meets `other`, and the normal of the
            /// side of `other` that it meets. If they overlap already, both are 0.
            pub fn sweep(&self, motion: $Vector, other: &Self) -> Option<(f32, $Vector)> {
                Self { min: other.min - self.max, max: other.max - self.min }.cast_ray(
                    $Vector::ZERO,
                    motion,
                    1.0,
                )
            }
        }
    };
}

aabb!(Aabb2, Vec2, 2);
aabb!(Aabb3, Vec3, 3);
