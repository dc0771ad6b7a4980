//! The `results.json` format.

use anyhow::{Context, Result, ensure};
use ghostlight_scenes::{DeviceDescription, files::write_whole};
use serde::{Deserialize, Serialize};
use std::path::Path;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

/// The version of the format.
pub const FORMAT: u64 = 1;
/// The name of the file in a run's folder.
pub const FILE_NAME: &str = "results.json";
const MOST_BYTES: u64 = 16 << 20;

/// One run on one machine.
#[derive(Serialize, Deserialize)]
pub struct Results {
    /// [`FORMAT`].
    pub format: u64,
    /// Ghostlight's version.
    pub version: String,
    /// The user's name for the run.
    pub label: Option<String>,
    /// Whether the run reached its end.
    pub complete: bool,
    /// Where it ran.
    pub machine: Machine,
    /// Every case on every device.
    pub results: Vec<Row>,
    /// Each device's limits, as rows.
    pub ceilings: Vec<Row>,
    /// One case by SIMD level and threads, which `device` names.
    pub scaling: Vec<Row>,
    /// The milliseconds that plain Python takes for one job of each area, where it was found.
    #[serde(default)]
    pub python: Figures,
}

/// A machine, without the names of its host or user.
#[derive(Serialize, Deserialize)]
pub struct Machine {
    /// The CPU's model.
    pub cpu: String,
    /// The operating system and architecture.
    pub os: String,
    /// Main memory.
    pub memory_bytes: u64,
    /// The devices that were measured.
    pub devices: Vec<DeviceDescription>,
}

/// One case on one device.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Row {
    /// The workload's name.
    pub workload: String,
    /// The case's name.
    pub case: String,
    /// The case's definition; rows of different revisions are not compared.
    pub revision: u32,
    /// The device's id.
    pub device: String,
    /// How many things one run handles.
    pub items: u64,
    /// What they are.
    pub unit: String,
    /// The bytes that one run must at least read and write.
    pub bytes: u64,
    /// The floating-point operations of one run, or 0 if they are not counted.
    #[serde(default)]
    pub flops: u64,
    /// What was measured.
    #[serde(flatten)]
    pub measured: Measured,
    /// Whether the checksum equals that of the scalar CPU path.
    pub verified: bool,
}

/// Further figures of a case, by name.
pub type Figures = std::collections::BTreeMap<String, f64>;

/// A worker's answer. Times are in milliseconds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Measured {
    /// The middle time of the work, with its result left on the device.
    pub median_ms: Option<f64>,
    /// The rest of the statistics.
    pub spread: Option<Spread>,
    /// Where the result is a picture, the cost of bringing it to the host.
    pub frame: Option<FrameTimes>,
    /// What only some cases have.
    #[serde(default, skip_serializing_if = "Figures::is_empty")]
    pub figures: Figures,
    /// A hash of the result, in hexadecimal.
    pub checksum: Option<String>,
    /// Why there is no measurement.
    pub problem: Option<String>,
}

/// How the times of the runs varied.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Spread {
    /// The number of timed runs.
    pub runs: usize,
    /// The distance between the quartiles.
    pub interquartile_ms: f64,
    /// The time that 99% of the runs kept within: the "1% low" of a frame rate.
    pub p99_ms: f64,
}

/// The times of a frame that ends in host memory.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FrameTimes {
    /// The median transfer alone.
    pub read_back_ms: f64,
    /// The median frame, with nothing else in flight.
    pub whole_ms: f64,
    /// The least, mean and greatest time of such a frame.
    pub whole_range_ms: [f64; 3],
    /// The mean time from frame to frame in a stream.
    pub streamed_ms: f64,
}

impl Row {
    /// The median time, where the answer was right.
    pub fn trusted_ms(&self) -> Option<f64> {
        self.measured.median_ms.filter(|_| self.verified)
    }

    /// The distance between the quartiles.
    pub fn noise_ms(&self) -> f64 {
        self.measured.spread.map_or(0.0, |spread| spread.interquartile_ms)
    }

    /// Whether the runs varied by over a tenth, or a frame's parts are far from its whole.
    pub fn is_noisy(&self) -> bool {
        let median = self.measured.median_ms.unwrap_or_default();
        let parts_disagree = |frame: FrameTimes| {
            !(0.67..1.5).contains(&(frame.whole_ms / (median + frame.read_back_ms)))
        };
        self.noise_ms() > 0.1 * median || self.measured.frame.is_some_and(parts_disagree)
    }
}

impl Results {
    /// A run of this machine that has no rows yet.
    pub fn begin(label: Option<String>, devices: Vec<DeviceDescription>) -> Self {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted);
        let os = System::long_os_version().unwrap_or_default();
        let machine = Machine {
            cpu: system.cpus().first().map_or("", |cpu| cpu.brand().trim()).into(),
            os: format!("{os}, {}", std::env::consts::ARCH),
            memory_bytes: system.total_memory(),
            devices,
        };
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            label,
            complete: false,
            machine,
            results: Vec::new(),
            ceilings: Vec::new(),
            scaling: Vec::new(),
            python: Figures::new(),
        }
    }

    /// Reads a results file.
    pub fn open(path: &Path) -> Result<Self> {
        let read = || {
            let file = path.metadata()?;
            ensure!(file.is_file(), "it is not a file; name the {FILE_NAME} of a run");
            ensure!(file.len() <= MOST_BYTES, "it is larger than {MOST_BYTES} bytes");
            Self::parse(std::fs::read_to_string(path)?.trim_start_matches('\u{feff}'))
        };
        read().with_context(|| format!("cannot read results from {}", path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u64,
        }
        let Versioned { format } = serde_json::from_str(text)?;
        ensure!(format <= FORMAT, "its format, {format}, needs a newer ghostlight-bench");
        let results: Self = serde_json::from_str(text)?;
        for row in &results.results {
            let name = format!("{} {}", row.workload, row.case);
            let listed = results.machine.devices.iter().any(|device| device.id == row.device);
            ensure!(listed, "{name}: the machine has no device {}", row.device);
            let positive = row.measured.median_ms.is_none_or(|time| time > 0.0);
            ensure!(positive, "{name}: median_ms must be above 0");
        }
        Ok(results)
    }

    /// Replaces the file with the rows so far.
    pub fn save(&self, path: &Path) -> Result<()> {
        write_whole(path, |writer| Ok(serde_json::to_writer_pretty(writer, self)?))
    }
}
