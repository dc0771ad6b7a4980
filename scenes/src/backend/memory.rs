//! Buffers and frames on either back end.

use super::Host;
use anyhow::{Result, ensure};
use bytemuck::Pod;
use ghostlight_core::{Error, frame::Size};
use ghostlight_gpu::{Buffer, Frames, Gpu};
use rayon::prelude::*;
use std::time::Duration;

/// A back end's memory. Routines may only queue their work; reading waits for it.
pub trait Memory: Clone + Send + 'static {
    /// An array that the back end computes on.
    type Buffer<T: Pod + Send + Sync>: Send;
    /// The way that finished pictures take to the host.
    type Frames: FrameQueue<Target = Self::Buffer<u32>> + Send;

    /// Room for `len` elements, whose values are unspecified.
    fn buffer<T: Pod + Send + Sync>(&self, len: usize) -> Result<Self::Buffer<T>>;
    /// Changes a buffer's length, leaving its values unspecified.
    fn resize<T: Pod + Send + Sync>(&self, buffer: &mut Self::Buffer<T>, len: usize) -> Result<()>;
    /// Replaces every element.
    fn write<T: Pod + Send + Sync>(&self, buffer: &mut Self::Buffer<T>, values: &[T])
    -> Result<()>;
    /// Copies a buffer of the same length.
    fn copy<T: Pod + Send + Sync>(
        &self,
        source: &Self::Buffer<T>,
        target: &mut Self::Buffer<T>,
    ) -> Result<()>;
    /// Copies every element out.
    fn download<T: Pod + Send + Sync>(&self, buffer: &Self::Buffer<T>) -> Result<Vec<T>>;
    /// An empty queue of frames.
    fn frames(&self) -> Result<Self::Frames>;
    /// Waits for all queued work.
    fn finish(&self) -> Result<()>;

    /// The bytes that buffers hold, where the back end has memory of its own.
    fn allocated(&self) -> Option<usize> {
        None
    }

    /// Like [`upload`](Self::upload), but the CPU takes the vector as it is.
    fn adopt<T: Pod + Send + Sync>(&self, values: Vec<T>) -> Result<Self::Buffer<T>> {
        self.upload(&values)
    }

    /// Like [`download`](Self::download), but the CPU gives up the buffer as it is.
    fn release<T: Pod + Send + Sync>(&self, buffer: Self::Buffer<T>) -> Result<Vec<T>> {
        self.download(&buffer)
    }

    /// A copy of `values`.
    fn upload<T: Pod + Send + Sync>(&self, values: &[T]) -> Result<Self::Buffer<T>> {
        let mut buffer = self.buffer(values.len())?;
        self.write(&mut buffer, values)?;
        Ok(buffer)
    }
}

/// Frames on their way to the host; see [`Frames`].
pub trait FrameQueue {
    /// What a frame is drawn into.
    type Target;
    /// How many frames can be in flight.
    const DEPTH: usize;

    /// Makes [`wait`](Self::wait) report times.
    fn start_timing(&mut self) -> Result<()> {
        Ok(())
    }
    /// The buffer for the next frame.
    fn target(&mut self, size: Size) -> Result<&mut Self::Target>;
    /// Sends the target on its way.
    fn submit(&mut self) -> Result<()>;
    /// Waits for the oldest frame, and says how long it took after [`submit`](Self::submit).
    fn wait(&mut self) -> Result<Duration>;
    /// The frame that was waited for last.
    fn pixels(&self) -> &[u32];
}

impl Memory for Host {
    type Buffer<T: Pod + Send + Sync> = Vec<T>;
    type Frames = HostFrame;

    fn buffer<T: Pod + Send + Sync>(&self, len: usize) -> Result<Vec<T>> {
        let bytes = len.saturating_mul(size_of::<T>());
        bytemuck::allocation::try_zeroed_vec(len)
            .map_err(|()| anyhow::anyhow!("out of memory for {bytes} bytes"))
    }
    fn resize<T: Pod + Send + Sync>(&self, buffer: &mut Vec<T>, len: usize) -> Result<()> {
        if len > buffer.capacity() {
            *buffer = self.buffer(len)?;
        }
        buffer.resize(len, T::zeroed());
        Ok(())
    }
    fn write<T: Pod + Send + Sync>(&self, buffer: &mut Vec<T>, values: &[T]) -> Result<()> {
        Error::require_len("values", values.len(), buffer.len())?;
        buffer.copy_from_slice(values);
        Ok(())
    }
    fn copy<T: Pod + Send + Sync>(&self, source: &Vec<T>, target: &mut Vec<T>) -> Result<()> {
        Error::require_len("source", source.len(), target.len())?;
        let share = (source.len() / rayon::current_num_threads()).max(1 << 16);
        target
            .par_chunks_mut(share)
            .zip(source.par_chunks(share))
            .for_each(|(to, from)| to.copy_from_slice(from));
        Ok(())
    }
    fn download<T: Pod + Send + Sync>(&self, buffer: &Vec<T>) -> Result<Vec<T>> {
        Ok(buffer.clone())
    }
    fn adopt<T: Pod + Send + Sync>(&self, values: Vec<T>) -> Result<Vec<T>> {
        Ok(values)
    }
    fn release<T: Pod + Send + Sync>(&self, buffer: Vec<T>) -> Result<Vec<T>> {
        Ok(buffer)
    }
    fn frames(&self) -> Result<HostFrame> {
        Ok(HostFrame { host: *self, pixels: Vec::new(), submitted: false })
    }
    fn finish(&self) -> Result<()> {
        Ok(())
    }
}

/// The CPU draws straight into host memory, so a second frame would only add delay.
pub struct HostFrame {
    host: Host,
    pixels: Vec<u32>,
    submitted: bool,
}

impl FrameQueue for HostFrame {
    type Target = Vec<u32>;
    const DEPTH: usize = 1;

    fn target(&mut self, size: Size) -> Result<&mut Vec<u32>> {
        ensure!(!self.submitted, "the last frame has not been received");
        self.host.resize(&mut self.pixels, size.pixels())?;
        Ok(&mut self.pixels)
    }
    fn submit(&mut self) -> Result<()> {
        self.submitted = true;
        Ok(())
    }
    fn wait(&mut self) -> Result<Duration> {
        self.submitted = false;
        Ok(Duration::ZERO)
    }
    fn pixels(&self) -> &[u32] {
        &self.pixels
    }
}

impl Memory for Gpu {
    type Buffer<T: Pod + Send + Sync> = Buffer<T>;
    type Frames = Frames;

    fn buffer<T: Pod + Send + Sync>(&self, len: usize) -> Result<Buffer<T>> {
        Ok(Buffer::new(self, len)?)
    }
    fn resize<T: Pod + Send + Sync>(&self, buffer: &mut Buffer<T>, len: usize) -> Result<()> {
        Ok(buffer.resize(len)?)
    }
    fn write<T: Pod + Send + Sync>(&self, buffer: &mut Buffer<T>, values: &[T]) -> Result<()> {
        Ok(buffer.write(values)?)
    }
    fn copy<T: Pod + Send + Sync>(&self, source: &Buffer<T>, target: &mut Buffer<T>) -> Result<()> {
        Ok(target.copy_from(source)?)
    }
    fn download<T: Pod + Send + Sync>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        Ok(buffer.to_vec()?)
    }
    fn allocated(&self) -> Option<usize> {
        Some(self.allocated_bytes())
    }
    fn frames(&self) -> Result<Frames> {
        Ok(Frames::new(self)?)
    }
    fn finish(&self) -> Result<()> {
        Ok(Gpu::finish(self)?)
    }
}

impl FrameQueue for Frames {
    type Target = Buffer<u32>;
    const DEPTH: usize = 2;

    fn start_timing(&mut self) -> Result<()> {
        Ok(Frames::start_timing(self)?)
    }

    fn target(&mut self, size: Size) -> Result<&mut Buffer<u32>> {
        Ok(Frames::target(self, size)?)
    }
    fn submit(&mut self) -> Result<()> {
        Ok(Frames::submit(self)?)
    }
    fn wait(&mut self) -> Result<Duration> {
        Ok(Frames::wait(self)?)
    }
    fn pixels(&self) -> &[u32] {
        Frames::pixels(self)
    }
}
