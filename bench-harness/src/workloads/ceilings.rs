//! What a device can do at best.

use crate::case::{Case, Job, job};
use anyhow::Result;
use ghostlight_scenes::backend::{AnyBackend, Backend};
use ghostlight_scenes::{Device, checksum, with_backend};

/// A copy within the device that is too large for most caches.
pub const COPY: &str = "copy";
/// A transfer to ordinary host memory.
pub const TRANSFER: &str = "transfer";
/// The shortest command, and the wait for it.
pub const LATENCY: &str = "latency";
/// Multiplications and additions, not fused.
pub const FP32: &str = "FP32";
const LARGE_BYTES: usize = 128 << 20;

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

fn transfer_on<B: Backend>(backend: B) -> Result<Box<dyn Job>> {
    let source = backend.adopt((0..LARGE_BYTES / 8).map(|index| index as u8).collect())?;
    Ok(job(
        Vec::new(),
        move |host| backend.download(&source).map(|bytes| *host = bytes),
        |host| Ok(checksum(host)),
    ))
}

pub(crate) fn cases() -> [Case; 4] {
    let transfer =
        |device| with_backend!(AnyBackend::open(device)?, backend => transfer_on(backend));
    [
        Case::new("ceiling", COPY.into(), |device| copy_job(device, LARGE_BYTES)).handling(
            LARGE_BYTES,
            "bytes",
            2,
        ),
        Case::new("ceiling", TRANSFER.into(), transfer).handling(LARGE_BYTES / 8, "bytes", 1),
        Case::new("ceiling", LATENCY.into(), |device| copy_job(device, 4)),
        Case::new("ceiling", FP32.into(), super::arithmetic::prepare)
            .handling(super::arithmetic::FLOPS, "operations", 0)
            .computing(1),
    ]
}
