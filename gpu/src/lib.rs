//! The OpenCL mirror of `ghostlight-core`.
//!
//! Each routine takes the same settings as its twin in the core and gives the same bits on any
//! device that [`DeviceInfo::exact`] holds for. Data stays in [`Buffer`]s on the device, and
//! finished pictures come back through [`Frames`].
//!
//! ```no_run
//! use ghostlight_core::{frame::Size, ray::ghost::Ghost};
//! use ghostlight_gpu::{Frames, Gpu, devices, ray};
//!
//! let gpu = Gpu::open(&devices()[0], None)?;
//! let size = Size::new(1024, 1024)?;
//! let mut frames = Frames::new(&gpu)?;
//! let frame = Ghost::at_time(0.0).frame(&Ghost::CAMERA, size, 1)?;
//! ray::render_ghost(&gpu, &frame, frames.target(size)?)?;
//! frames.submit()?;
//! frames.wait()?;
//! assert_eq!(frames.pixels().len(), size.pixels());
//! # Ok::<(), ghostlight_gpu::Error>(())
//! ```

mod buffer;
mod cache;
mod context;
mod device;
mod effect;
mod error;
mod frames;
mod host;
pub mod image;
mod launch;
#[cfg(runtime_loader)]
mod loader;
pub mod mesh;
mod pacer;
pub mod path;
pub mod physics;
pub mod probes;
mod program;
pub mod raster;
pub mod ray;
pub mod sh;
pub mod sky;
mod sort;

pub use buffer::Buffer;
pub use context::Gpu;
pub use device::{DeviceInfo, DeviceKind, devices};
pub use effect::{Effect, EffectFrame};
pub use error::Error;
pub use frames::Frames;
pub use program::MATH_SOURCE;

/// The result of a call on a device.
pub type Result<T> = std::result::Result<T, Error>;
