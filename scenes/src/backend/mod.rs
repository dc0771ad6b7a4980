//! One interface over the core and its OpenCL mirror, so that a scene or a benchmark is written
//! once. Each family of routines has a trait, with both implementations beside it.

mod image;
mod memory;
mod mesh;
mod path;
mod physics;
mod probes;
mod ray;
mod sh;

pub use image::Images;
pub use memory::{FrameQueue, Memory};
pub use mesh::{Batch, MeshData, Meshes};
pub use path::Paths;
pub use physics::Physics;
pub use probes::Probes;
pub use ray::Rays;
pub use sh::Harmonics;

use crate::Device;
use anyhow::Result;
use ghostlight_core::{Cpu, Rayon};
use ghostlight_gpu::Gpu;

/// The CPU back end: the core, on rayon's current pool.
pub type Host = Cpu<'static>;

/// Every family of routines.
pub trait Backend: Memory + Rays + Images + Meshes + Harmonics + Probes + Physics + Paths {}

impl<B: Memory + Rays + Images + Meshes + Harmonics + Probes + Physics + Paths> Backend for B {}

/// An open device of either kind.
#[derive(Clone)]
pub enum AnyBackend {
    /// The core.
    Host(Host),
    /// The mirror.
    OpenCl(Gpu),
}

impl AnyBackend {
    /// Opens a device. Built programs are cached in the user's cache folder.
    pub fn open(device: Device) -> Result<Self> {
        Ok(match device {
            Device::Cpu(level) => Self::Host(Cpu { level, executor: &Rayon }),
            Device::OpenCl(info) => {
                let cache = dirs::cache_dir().map(|folder| folder.join("ghostlight"));
                Self::OpenCl(Gpu::open(info, cache.as_deref())?)
            }
        })
    }
}

/// Evaluates an expression that is generic over [`Backend`] with an [`AnyBackend`]'s content.
#[macro_export]
macro_rules! with_backend {
    ($any:expr, $backend:ident => $body:expr) => {
        match $any {
            $crate::backend::AnyBackend::Host($backend) => $body,
            $crate::backend::AnyBackend::OpenCl($backend) => $body,
        }
    };
}
