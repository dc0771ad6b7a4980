//! What a benchmark case is.

use crate::results::Figures;
use anyhow::Result;
use ghostlight_scenes::Device;
use std::time::Duration;

/// A case that is ready on one device. Each call waits until its work is done.
pub trait Job {
    /// Does the work, and leaves the result on the device.
    fn compute(&mut self) -> Result<()>;

    /// A hash of the result of the work, which must be the same on every exact device.
    fn checksum(&mut self) -> Result<u64>;

    /// The parts of a job whose result is a frame in host memory.
    fn as_frames(&mut self) -> Option<&mut dyn FrameJob> {
        None
    }

    /// Further figures, by name, such as the time of each stage.
    fn figures(&mut self, _budget: Duration) -> Result<Figures> {
        Ok(Figures::new())
    }
}

/// A job that ends with its picture in host memory.
pub trait FrameJob {
    /// Brings the last result to the host again.
    fn read_back(&mut self) -> Result<()>;

    /// One frame from start to host, with nothing else in flight.
    fn whole(&mut self) -> Result<()>;

    /// One more frame of a stream that keeps as many in flight as the device can.
    fn streamed(&mut self) -> Result<()>;
}

type Prepare = Box<dyn Fn(Device) -> Result<Box<dyn Job>>>;

/// One row of a workload, the same on every device.
pub struct Case {
    /// The workload's name.
    pub workload: &'static str,
    /// Its name within the workload.
    pub name: String,
    /// Raised whenever the work changes, so that old and new rows are not compared.
    pub revision: u32,
    /// How many things one run handles.
    pub items: u64,
    /// What they are, in the plural.
    pub unit: &'static str,
    /// The bytes that one run must at least read and write.
    pub bytes: u64,
    /// The floating-point operations of one run, where the input has no bearing on them; or 0.
    pub flops: u64,
    /// Whether `--quick` includes it.
    pub quick: bool,
    /// Whether the CPU helps the device, so that the CPU alone has no row.
    pub is_for_two_devices: bool,
    prepare: Prepare,
}

impl Case {
    pub(crate) fn new(
        workload: &'static str,
        name: String,
        prepare: impl Fn(Device) -> Result<Box<dyn Job>> + 'static,
    ) -> Self {
        Self {
            workload,
            name,
            revision: 1,
            items: 1,
            unit: "runs",
            bytes: 0,
            flops: 0,
            quick: false,
            is_for_two_devices: false,
            prepare: Box::new(prepare),
        }
    }

    pub(crate) fn handling(self, items: usize, unit: &'static str, bytes_each: usize) -> Self {
        Self { items: items as u64, unit, bytes: (items * bytes_each) as u64, ..self }
    }

    pub(crate) fn computing(self, flops_each: u64) -> Self {
        Self { flops: self.items * flops_each, ..self }
    }

    pub(crate) fn for_two_devices_if(self, is_for_two_devices: bool) -> Self {
        Self { is_for_two_devices, ..self }
    }

    pub(crate) fn quick_if(self, quick: bool) -> Self {
        Self { quick, ..self }
    }

    /// Makes the inputs and puts them on the device.
    pub fn prepare(&self, device: Device) -> Result<Box<dyn Job>> {
        (self.prepare)(device)
    }
}

/// A [`Job`] from some state and two functions of it.
pub(crate) fn job<T: 'static>(
    state: T,
    compute: impl Fn(&mut T) -> Result<()> + 'static,
    checksum: impl Fn(&mut T) -> Result<u64> + 'static,
) -> Box<dyn Job> {
    struct Closures<T, C, H>(T, C, H);

    impl<T, C: Fn(&mut T) -> Result<()>, H: Fn(&mut T) -> Result<u64>> Job for Closures<T, C, H> {
        fn compute(&mut self) -> Result<()> {
            self.1(&mut self.0)
        }
        fn checksum(&mut self) -> Result<u64> {
            self.2(&mut self.0)
        }
    }
    Box::new(Closures(state, compute, checksum))
}

/// A number with thousands separators, for case names.
pub fn grouped(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}
