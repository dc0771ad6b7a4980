//! Light probes under a moving sky: where they stand, how they are packed, when they update, and
//! how they light what is around them.
//!
//! ```
//! use ghostlight_core::probes::{ProbeField, Schedule, Updates};
//! use ghostlight_core::ray::{Bvh, Geometry};
//! use ghostlight_core::{Cpu, glam::Vec3, sky::SkyLight};
//!
//! let occluders = Bvh::build(Cpu::serial(), Geometry::default())?;
//! let mut field = ProbeField::new(&[Vec3::ZERO])?;
//! let step = Schedule::new(Updates::TwoTiers).step(&SkyLight::uniform(Vec3::ONE));
//! field.update(Cpu::serial(), &occluders, &step);
//! let irradiance = field.packed()[0].unpack().irradiance(Vec3::Y);
//! assert!((irradiance.x - std::f32::consts::PI).abs() < 0.015);
//! # Ok::<(), ghostlight_core::Error>(())
//! ```

#[cfg(feature = "alloc")]
mod field;
#[cfg(feature = "alloc")]
mod lighting;
#[cfg(feature = "alloc")]
mod neighbours;
mod packing;
#[cfg(feature = "alloc")]
mod placement;
mod schedule;

#[cfg(feature = "alloc")]
pub use field::ProbeField;
#[cfg(feature = "alloc")]
pub use lighting::{Binding, ReceiverLight, Receivers};
#[cfg(feature = "alloc")]
pub use neighbours::Neighbours;
pub use packing::{PACKING_VERSION, Packed12, Packed36};
#[cfg(feature = "alloc")]
pub use placement::{CANDIDATES, bind, place, place_by};
pub use schedule::{DIRECTIONS, STEP_SECONDS, Schedule, Step, Updates};
