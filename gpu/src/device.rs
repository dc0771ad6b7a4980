//! The devices of every OpenCL platform.

use ocl::core::{
    self as cl, DeviceFpConfig, DeviceId, DeviceInfo as Query, DeviceInfoResult as Answer,
    DeviceType, PlatformId,
};
use std::sync::LazyLock;

/// What sort of hardware a device is, from the least to the most preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    /// An accelerator or a simulator.
    Other,
    /// The host's own processor.
    Cpu,
    /// A GPU that shares the host's memory.
    IntegratedGpu,
    /// A GPU with memory of its own.
    DiscreteGpu,
}

impl DeviceKind {
    /// Whether it is either kind of GPU.
    pub fn is_gpu(self) -> bool {
        self >= Self::IntegratedGpu
    }
}

/// One OpenCL device.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// Its place in [`devices`].
    pub index: usize,
    /// The driver's name for it.
    pub name: String,
    /// The platform that it belongs to.
    pub platform: String,
    /// The driver's version.
    pub driver: String,
    /// What sort of hardware it is.
    pub kind: DeviceKind,
    /// Cores, or multiprocessors.
    pub compute_units: u32,
    /// Global memory, in bytes.
    pub memory: u64,
    /// Whether it rounds division and square roots correctly and keeps denormals. Otherwise it
    /// still runs, but its results are approximate.
    pub exact: bool,
    /// Whether it has 64-bit atomics, which let the rasteriser work in one pass rather than two.
    pub wide_atomics: bool,
    pub(crate) rounds_correctly: bool,
    pub(crate) largest_buffer: u64,
    pub(crate) id: DeviceId,
    pub(crate) platform_id: PlatformId,
}

/// Every usable device, in the loader's order. Without a loader or a platform the list is empty.
pub fn devices() -> &'static [DeviceInfo] {
    // Found once, since some loaders fail when first called from several threads at a time.
    static DEVICES: LazyLock<Vec<DeviceInfo>> = LazyLock::new(|| {
        let platforms =
            if has_platform() { cl::get_platform_ids().unwrap_or_default() } else { Vec::new() };
        let mut found = Vec::new();
        for platform in platforms {
            // One broken platform must not hide the others.
            for id in cl::get_device_ids(platform, Some(DeviceType::ALL), None).unwrap_or_default()
            {
                found.extend(describe(found.len(), platform, id));
            }
        }
        found
    });
    &DEVICES
}

/// Asked directly, because `ocl` answers an empty list by retrying for ten seconds.
#[allow(unsafe_code)]
fn has_platform() -> bool {
    let mut count = 0;
    // SAFETY: with no list to fill, the call writes only the count.
    let status = unsafe { ocl::ffi::clGetPlatformIDs(0, std::ptr::null_mut(), &raw mut count) };
    status == 0 && count > 0
}

pub(crate) fn describe(index: usize, platform_id: PlatformId, id: DeviceId) -> Option<DeviceInfo> {
    macro_rules! ask {
        ($name:ident) => {
            match cl::get_device_info(id, Query::$name) {
                Ok(Answer::$name(value)) => Some(value),
                _ => None,
            }
        };
    }
    if !(ask!(Available)? && ask!(CompilerAvailable)?) {
        return None;
    }
    let device_type = ask!(Type)?;
    let kind = match (device_type.contains(DeviceType::GPU), device_type.contains(DeviceType::CPU))
    {
        (true, false) if ask!(HostUnifiedMemory) == Some(true) => DeviceKind::IntegratedGpu,
        (true, false) => DeviceKind::DiscreteGpu,
        (false, true) => DeviceKind::Cpu,
        _ => DeviceKind::Other,
    };
    let floats = ask!(SingleFpConfig)?;
    let rounds_correctly = floats.contains(DeviceFpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT);
    Some(DeviceInfo {
        index,
        name: ask!(Name)?.trim().to_owned(),
        platform: cl::get_platform_info(platform_id, cl::PlatformInfo::Name).ok()?.to_string(),
        driver: cl::get_device_info(id, Query::DriverVersion).ok()?.to_string(),
        kind,
        compute_units: ask!(MaxComputeUnits)?,
        memory: ask!(GlobalMemSize)?,
        exact: rounds_correctly && floats.contains(DeviceFpConfig::DENORM),
        wide_atomics: ask!(Extensions)?.contains("cl_khr_int64_extended_atomics"),
        rounds_correctly,
        largest_buffer: ask!(MaxMemAllocSize)?,
        id,
        platform_id,
    })
}
