//! What a device can do at best.

use crate::case::{Job, job};
use anyhow::Result;
use ghostlight_scenes::backend::{AnyBackend, Backend};
use ghostlight_scenes::{Device, checksum, with_backend};

fn copy_on<B: Backend>(backend: B, bytes: usize) -> Result<Box<dyn Job>> {
    let source = backend.adopt((0..bytes).map(|index| index as u8).collect())?;
    Ok(job(
        (backend.buffer(bytes)?, backend),
        move |(target, backend)| backend.copy(&source, target).and(backend.finish()),
        |(target, backend)| Ok(checksum(&backend.download(target)?)),
    ))
}

/// Copies `bytes` within the device: the floor for work that reads and writes that many.
pub fn copy_job(device: Device, bytes: usize) -> Result<Box<dyn Job>> {
    with_backend!(AnyBackend::open(device)?, backend => copy_on(backend, bytes))
}
