//! The devices of this machine, and what `--device` and `--threads` mean.

use anyhow::{Context, Result, bail};
use ghostlight_core::SimdLevel;
use ghostlight_gpu::{DeviceInfo, DeviceKind, devices};
use std::{fmt, str::FromStr};

/// Somewhere to compute.
#[derive(Clone, Copy, Debug)]
pub enum Device {
    /// The core, at one SIMD level.
    Cpu(SimdLevel),
    /// The mirror, on one OpenCL device.
    OpenCl(&'static DeviceInfo),
}

impl Device {
    /// The CPU at its best SIMD level.
    pub fn cpu() -> Self {
        Self::Cpu(SimdLevel::best())
    }

    /// The CPU at its best level, then every OpenCL device.
    pub fn all() -> Vec<Self> {
        std::iter::once(Self::cpu()).chain(devices().iter().map(Self::OpenCl)).collect()
    }

    /// The most capable OpenCL device, GPUs first.
    pub fn best_opencl() -> Option<Self> {
        let rank = |info: &&DeviceInfo| (info.kind, info.exact, info.compute_units);
        devices().iter().rev().max_by_key(rank).map(Self::OpenCl)
    }

    /// The most capable GPU.
    pub fn best_gpu() -> Option<Self> {
        Self::best_opencl()
            .filter(|device| matches!(device, Self::OpenCl(info) if info.kind.is_gpu()))
    }

    /// What `--device` takes to choose it.
    pub fn id(&self) -> String {
        match self {
            Self::Cpu(level) if level.name() == SimdLevel::best().name() => "cpu".into(),
            Self::Cpu(level) => format!("cpu:{}", level.name()),
            Self::OpenCl(info) => format!("opencl:{}", info.index),
        }
    }

    /// What sort of hardware it is: `cpu`, `gpu`, `integrated gpu` or `other`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Cpu(_) | Self::OpenCl(DeviceInfo { kind: DeviceKind::Cpu, .. }) => "cpu",
            Self::OpenCl(DeviceInfo { kind: DeviceKind::DiscreteGpu, .. }) => "gpu",
            Self::OpenCl(DeviceInfo { kind: DeviceKind::IntegratedGpu, .. }) => "integrated gpu",
            Self::OpenCl(_) => "other",
        }
    }

    /// The facts about it, for JSON.
    pub fn describe(&self) -> DeviceDescription {
        let (simd, info) = match self {
            Self::Cpu(level) => (Some(level.name().into()), None),
            Self::OpenCl(info) => (None, Some(info)),
        };
        DeviceDescription {
            id: self.id(),
            name: info.map_or_else(|| self.to_string(), |info| info.name.clone()),
            kind: self.kind().into(),
            exact: self.is_exact(),
            compute_units: info
                .map_or_else(|| rayon::current_num_threads() as u32, |info| info.compute_units),
            simd,
            platform: info.map(|info| info.platform.clone()),
            driver: info.map(|info| info.driver.clone()),
            memory_bytes: info.map(|info| info.memory),
        }
    }

    /// Whether it gives the same bits as every other exact device.
    pub fn is_exact(&self) -> bool {
        !matches!(self, Self::OpenCl(info) if !info.exact)
    }
}

/// A device as `ghostlight devices --json` and benchmark results give it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct DeviceDescription {
    /// What `--device` takes.
    pub id: String,
    /// Its name.
    pub name: String,
    /// See [`Device::kind`].
    pub kind: String,
    /// See [`Device::is_exact`].
    pub exact: bool,
    /// Threads on the CPU, and compute units in OpenCL.
    pub compute_units: u32,
    /// The CPU's SIMD level.
    pub simd: Option<String>,
    /// The OpenCL platform.
    pub platform: Option<String>,
    /// The OpenCL driver's version.
    pub driver: Option<String>,
    /// An OpenCL device's global memory.
    pub memory_bytes: Option<u64>,
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu(level) => {
                let threads = rayon::current_num_threads();
                write!(
                    f,
                    "CPU ({}, {threads} thread{})",
                    level.name(),
                    if threads == 1 { "" } else { "s" }
                )
            }
            Self::OpenCl(info) => {
                write!(f, "{}{}", info.name, if info.exact { "" } else { " (approximate)" })
            }
        }
    }
}

/// The value of `--device`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum DeviceChoice {
    /// A GPU where that is quicker, and else the CPU.
    #[default]
    Auto,
    /// An id, or part of a name, in lower case. It is never replaced by another device.
    Named(String),
}

impl FromStr for DeviceChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase() {
            name if name.is_empty() => {
                Err("expected auto, cpu, cpu:LEVEL, opencl, opencl:N or part of a name")
            }
            name if name == "auto" => Ok(Self::Auto),
            name => Ok(Self::Named(name)),
        }
    }
}

impl DeviceChoice {
    /// The device that was named, or `None` for `auto`.
    pub fn named(&self) -> Result<Option<Device>> {
        let Self::Named(name) = self else { return Ok(None) };
        if name == "cpu" {
            return Ok(Some(Device::cpu()));
        }
        if let Some(wanted) = name.strip_prefix("cpu:") {
            let level = SimdLevel::available().find(|level| level.name() == wanted);
            let names: Vec<_> = SimdLevel::available().map(SimdLevel::name).collect();
            let missing = || format!("--device {name}: this CPU's levels are {}", names.join(", "));
            return Ok(Some(Device::Cpu(level.with_context(missing)?)));
        }
        let all = Device::all();
        let named = |device: &&Device| match device {
            Device::OpenCl(info) => {
                format!("{}\n{}", info.name, info.platform).to_lowercase().contains(name)
            }
            Device::Cpu(_) => false,
        };
        let found = match name.as_str() {
            "opencl" => Device::best_opencl(),
            _ => all
                .iter()
                .find(|device| device.id() == *name)
                .or_else(|| all.iter().find(named))
                .copied(),
        };
        if found.is_none() {
            let list: Vec<_> =
                all.iter().map(|device| format!("{} = {device}", device.id())).collect();
            bail!("--device {name}: no such OpenCL device; this machine has {}", list.join("; "));
        }
        Ok(found)
    }
}

/// Sets how many threads the CPU back end uses; `None` is one for each core. Call it once, from
/// the thread that will render: that thread joins the pool, so frames need no hand-over.
pub fn use_threads(count: Option<u16>) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.map_or(0, usize::from));
    pool.use_current_thread().build_global().context("cannot start the threads")
}

/// The options that every command takes.
#[derive(Clone, Debug, clap::Args)]
pub struct DeviceOptions {
    /// auto, cpu, cpu:scalar (or another SIMD level), opencl, opencl:N or part of a device's name
    #[arg(long, global = true, default_value = "auto")]
    pub device: DeviceChoice,
    /// CPU threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}
