//! What the tests share. `ci/test` installs what they need.

pub mod command;
pub mod gltf_builder;
pub mod lighting;
pub mod samples;
pub mod screen;

use ghostlight_core::{SimdLevel, frame::Size};
use ghostlight_scenes::{Device, Quality, Renderer, Scene, View};
use proptest::test_runner::{Config, RngSeed};
use std::fmt::Debug;
use std::path::{Path, PathBuf};

/// Every OpenCL device that promises the same bits. There must be one.
pub fn opencl_devices() -> Vec<Device> {
    let devices: Vec<_> = Device::all().into_iter().skip(1).filter(Device::is_exact).collect();
    assert!(!devices.is_empty(), "the tests need an OpenCL device; ci/test installs PoCL");
    devices
}

/// Runs `work` on every SIMD level, on 1 to 7 threads and on every OpenCL device, checks that all
/// give one result, and returns it.
pub fn same_everywhere<T: PartialEq + Send>(
    what: impl Debug + Sync,
    work: impl Fn(Device) -> anyhow::Result<T> + Sync,
) -> T {
    let levels = SimdLevel::available().map(|level| (Device::Cpu(level), 1));
    let threads = (2..=7).map(|threads| (Device::cpu(), threads));
    let mut results = levels
        .chain(threads)
        .chain(opencl_devices().into_iter().map(|device| (device, 2)))
        .map(|(device, threads)| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .expect("threads start");
            let result = pool
                .install(|| work(device))
                .unwrap_or_else(|error| panic!("{what:?} on {}: {error:#}", device.id()));
            (result, device, threads)
        });
    let (expected, ..) = results.next().expect("there is a scalar level");
    for (result, device, threads) in results {
        assert!(
            result == expected,
            "{what:?}: {} on {threads} threads differs from the scalar CPU",
            device.id()
        );
    }
    expected
}

/// [`same_everywhere`] for an expression that is generic over the back end.
#[macro_export]
macro_rules! on_every_backend {
    ($what:expr, $backend:ident => $body:expr) => {
        $crate::same_everywhere($what, |device| {
            let any = ghostlight_scenes::backend::AnyBackend::open(device)?;
            ghostlight_scenes::with_backend!(&any, $backend => $body)
        })
    };
}

/// A size that is known to be valid.
pub fn size(width: u32, height: u32) -> Size {
    Size::new(width, height).expect("a valid size")
}

/// Slider values that make the heaviest scenes quick enough for a simulator.
pub const LIGHT_SETTINGS: &[(&str, &str, f32)] = &[
    ("circle", "segments", 3001.0),
    ("rig", "creatures", 30.0),
    ("meadow", "plants", 12_000.0),
    ("pile", "bodies", 300.0),
    ("crowd", "agents", 1000.0),
];

/// Opens a scene with its [`LIGHT_SETTINGS`].
pub fn small_scene(name: &Path) -> anyhow::Result<Scene> {
    let mut scene = Scene::open(name)?;
    let mut own = LIGHT_SETTINGS.iter().filter(|setting| name == Path::new(setting.0));
    own.try_for_each(|&(_, slider, value)| scene.set(slider, value)).map(|()| scene)
}

/// A picture of a built-in scene or a file.
pub fn render(
    scene: impl AsRef<Path>,
    device: Device,
    size: Size,
    time: f64,
    samples: u32,
) -> anyhow::Result<Vec<u32>> {
    let scene = small_scene(scene.as_ref())?;
    let view = View { size, time, quality: Quality::Samples(samples), ..scene.view() };
    Ok(Renderer::new(scene.into(), device)?.render(&view)?.pixels.to_vec())
}

/// A pixel's red, green and blue.
pub fn rgb(pixel: u32) -> [u8; 3] {
    [16, 8, 0].map(|shift| (pixel >> shift) as u8)
}

/// The error of opening a scene that must not open.
pub fn refusal(path: &Path) -> String {
    format!(
        "{:#}",
        Scene::open(path).err().unwrap_or_else(|| panic!("{} was accepted", path.display()))
    )
}

/// A file of the project.
pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A public test file; see `GHOSTLIGHT_TEST_DATA`.
pub fn data_file(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("GHOSTLIGHT_TEST_DATA").expect("GHOSTLIGHT_TEST_DATA is set"))
        .join(path)
}

/// Property tests that try the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
