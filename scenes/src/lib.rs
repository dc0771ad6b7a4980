//! What Ghostlight's front ends share: scenes, the files that hold them, and the choice of device.
//!
//! A [`Scene`] is written once, against [`backend::Backend`], and a [`Renderer`] plays it on any
//! [`Device`].

pub mod backend;
pub mod builtin;
mod device;
mod estimate;
pub mod files;
pub mod filtering;
mod map_picture;
mod renderer;
mod scene;
mod stage;

pub use device::{Device, DeviceChoice, DeviceDescription, DeviceOptions, use_threads};
pub use map_picture::MapPicture;
pub use renderer::{Frame, Renderer};
pub use scene::{MAX_SLIDERS, Pointer, Quality, Scene, Slider, View};

/// A hash of a result's bytes, by which devices are compared.
pub fn checksum<T: bytemuck::Pod>(values: &[T]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(values))
}

/// Ends a command: a failure goes to standard error and gives 1. A reader that closes the pipe,
/// as `head` does, is no failure.
pub fn exit_code(outcome: anyhow::Result<()>) -> std::process::ExitCode {
    let closed_pipe = |error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe;
    match outcome {
        Err(error) if !error.downcast_ref().is_some_and(closed_pipe) => {
            eprintln!("error: {error:#}");
            std::process::ExitCode::FAILURE
        }
        _ => std::process::ExitCode::SUCCESS,
    }
}
