//! Graphics and game math that gives the same bits on every SIMD level, thread count and OpenCL
//! device.
//!
//! The crate is `no_std`, does no I/O, starts no thread and keeps no global. Batch routines take
//! a [`Cpu`], which names a SIMD level and an [`Executor`], and write into the caller's buffers.
//!
//! ```
//! use ghostlight_core::{Cpu, frame::Size, ray::ghost::Ghost};
//!
//! let size = Size::new(320, 240)?;
//! let mut pixels = vec![0; size.pixels()];
//! Ghost::at_time(1.0).frame(&Ghost::CAMERA, size, 1)?.render(Cpu::serial(), &mut pixels)?;
//! assert!(pixels.iter().all(|pixel| pixel >> 24 == 0xff));
//! # Ok::<(), ghostlight_core::Error>(())
//! ```

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

mod cpu;
mod error;
mod executor;
pub mod frame;
pub mod image;
pub mod math;
pub mod mesh;
#[cfg(feature = "alloc")]
pub mod path;
pub mod physics;
pub mod probes;
#[cfg(feature = "alloc")]
pub mod raster;
pub mod ray;
pub mod sampling;
pub mod sh;
pub mod sky;

pub use bytemuck;
pub use cpu::{Cpu, SimdLevel};
pub use error::Error;
#[cfg(feature = "rayon")]
pub use executor::Rayon;
pub use executor::{Executor, Serial};
pub use glam;
