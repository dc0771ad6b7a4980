//! Boxes, a broad phase, and a world of 2D bodies that runs in lockstep on any back end.
//!
//! ```
//! use ghostlight_core::physics::{Body, Settings, World};
//! use ghostlight_core::{Cpu, glam::vec2};
//!
//! let mut world = World::new(Settings::for_bodies(2))?;
//! world.add(Body::rectangle(vec2(0.0, -1.0), vec2(10.0, 1.0), Body::STATIC))?;
//! let ball = world.add(Body::circle(vec2(0.0, 3.0), 0.5, 1.0))?;
//! for _ in 0..120 {
//!     world.step(Cpu::serial())?;
//! }
//! assert!((world.body(ball)?.position.y - 0.5).abs() < 0.001);
//! # Ok::<(), ghostlight_core::Error>(())
//! ```

mod aabb;
#[cfg(feature = "alloc")]
mod anchor;
#[cfg(feature = "alloc")]
mod body;
#[cfg(feature = "alloc")]
mod body_lanes;
#[cfg(feature = "alloc")]
mod broad_phase;
#[cfg(feature = "alloc")]
mod contacts;
#[cfg(feature = "alloc")]
mod forces;
#[cfg(feature = "alloc")]
mod motion;
#[cfg(feature = "alloc")]
mod roster;
#[cfg(feature = "alloc")]
mod settings;
#[cfg(feature = "alloc")]
mod solver;
#[cfg(feature = "alloc")]
mod sweep;
#[cfg(feature = "alloc")]
mod tree;
#[cfg(feature = "alloc")]
mod world;

pub use aabb::{Aabb2, Aabb3};
#[cfg(feature = "alloc")]
pub use {
    anchor::Anchor,
    body::Body,
    broad_phase::BroadPhase,
    contacts::{COLORS, Link},
    forces::{Blast, Steering},
    roster::{Event, Handle, Roster, Snapshot},
    settings::{Settings, Stepping},
    world::World,
};
