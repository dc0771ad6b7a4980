//! An open device.

use crate::error::OrDriverError;
use crate::launch::Kernel;
use crate::{DeviceInfo, Result};
use ocl::core as cl;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

/// A device with its context, queue and built programs. Clones share them, across threads too.
#[derive(Clone)]
pub struct Gpu(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub info: DeviceInfo,
    pub context: cl::Context,
    /// In order, so each launch sees the results of those before it.
    pub queue: cl::CommandQueue,
    pub cache_folder: Option<PathBuf>,
    pub built: Mutex<Built>,
    pub allocated: AtomicUsize,
}

/// Programs by module name and variant, and kernels by those and their own name.
#[derive(Default)]
pub(crate) struct Built {
    pub programs: HashMap<(&'static str, u32), cl::Program>,
    pub kernels: HashMap<(&'static str, u32, &'static str), Kernel>,
}

impl Gpu {
    /// Opens a device. Programs are built on first use, and kept in `cache_folder` if one is
    /// given and can be written.
    pub fn open(device: &DeviceInfo, cache_folder: Option<&Path>) -> Result<Self> {
        let properties = cl::ContextProperties::new().platform(device.platform_id);
        let context = cl::create_context(Some(&properties), &[device.id], None, None)
            .during("opening the device")?;
        let queue = new_queue(&context, device, false)?;
        Ok(Self::with_queue(device.clone(), context, queue, cache_folder))
    }

    pub(crate) fn with_queue(
        info: DeviceInfo,
        context: cl::Context,
        queue: cl::CommandQueue,
        cache_folder: Option<&Path>,
    ) -> Self {
        let cache_folder = cache_folder.map(Path::to_owned);
        Self(Arc::new(Shared {
            info,
            context,
            queue,
            cache_folder,
            built: Mutex::default(),
            allocated: AtomicUsize::new(0),
        }))
    }

    /// The device.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// The bytes of device memory that its buffers hold. The driver's own are not known.
    pub fn allocated_bytes(&self) -> usize {
        self.0.allocated.load(Ordering::Relaxed)
    }

    /// Enough work groups to keep every compute unit busy.
    pub(crate) fn busy_groups(&self) -> usize {
        self.info().compute_units as usize * if self.info().kind.is_gpu() { 16 } else { 2 }
    }

    /// Waits for all work that has been queued.
    pub fn finish(&self) -> Result<()> {
        cl::finish(&self.0.queue).during("waiting for the device")
    }
}

pub(crate) fn new_queue(
    context: &cl::Context,
    device: &DeviceInfo,
    timed: bool,
) -> Result<cl::CommandQueue> {
    cl::create_command_queue(context, device.id, timed.then_some(cl::QUEUE_PROFILING_ENABLE))
        .during("creating a queue")
}

impl Drop for Shared {
    fn drop(&mut self) {
        // Some drivers crash if the process ends while their threads still compile or run.
        let _ = cl::finish(&self.queue);
    }
}
