//! Typed memory on a device.

#![allow(unsafe_code)]

use crate::error::OrDriverError;
use crate::launch::Arg;
use crate::{Error, Gpu, Result};
use bytemuck::Pod;
use ghostlight_core::Error as InputError;
use ocl::core as cl;
use std::marker::PhantomData;
use std::sync::atomic::Ordering;

/// An array on a device.
pub struct Buffer<T> {
    pub(crate) gpu: Gpu,
    pub(crate) memory: cl::Mem,
    len: usize,
    capacity: usize,
    /// Its part of [`Gpu::allocated_bytes`].
    counted: usize,
    element: PhantomData<T>,
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        self.gpu.0.allocated.fetch_sub(self.counted, Ordering::Relaxed);
    }
}

impl<T: Pod> Buffer<T> {
    /// Room for `len` elements, whose values are unspecified.
    pub fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        Self::with_flags(gpu, len, cl::MEM_READ_WRITE)
    }

    pub(crate) fn with_flags(gpu: &Gpu, len: usize, flags: cl::MemFlags) -> Result<Self> {
        // OpenCL has no empty buffers, and kernels may move bytes 16 at a time.
        let (bytes, limit) = (
            (len.saturating_mul(size_of::<T>()) | 15).saturating_add(1),
            gpu.info().largest_buffer,
        );
        if bytes as u64 > limit {
            return Err(Error::TooLarge { bytes: bytes as u64, limit });
        }
        // SAFETY: no host memory is handed over.
        let memory = unsafe { cl::create_buffer::<_, u8>(&gpu.0.context, flags, bytes, None) };
        let counted = if flags.contains(cl::MEM_ALLOC_HOST_PTR) { 0 } else { bytes };
        Ok(Self::around(gpu, memory.during("allocating")?, len, counted))
    }

    pub(crate) fn around(gpu: &Gpu, memory: cl::Mem, len: usize, counted: usize) -> Self {
        gpu.0.allocated.fetch_add(counted, Ordering::Relaxed);
        Self { gpu: gpu.clone(), memory, counted, len, capacity: len, element: PhantomData }
    }

    /// A copy of `values`.
    pub fn from_slice(gpu: &Gpu, values: &[T]) -> Result<Self> {
        let mut buffer = Self::new(gpu, values.len())?;
        buffer.write(values)?;
        Ok(buffer)
    }

    pub(crate) fn zeroed(gpu: &Gpu, len: usize) -> Result<Self> {
        Self::from_slice(gpu, &bytemuck::zeroed_vec(len))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Changes the length. Only growth past every earlier length allocates, which loses the values.
    pub fn resize(&mut self, len: usize) -> Result<()> {
        if len > self.capacity {
            *self = Self::new(&self.gpu, len)?;
        }
        self.len = len;
        Ok(())
    }

    fn check_range(&self, first: usize, count: usize) -> Result<usize> {
        InputError::require(
            first <= self.len && count <= self.len - first,
            "the range",
            "within the buffer",
        )?;
        Ok(first * size_of::<T>())
    }

    /// Replaces every element.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        InputError::require_len("values", values.len(), self.len)?;
        self.write_at(0, values)
    }

    /// Replaces the elements from `first` on.
    pub fn write_at(&mut self, first: usize, values: &[T]) -> Result<()> {
        let offset = self.check_range(first, values.len())?;
        if values.is_empty() {
            return Ok(());
        }
        let (queue, bytes): (_, &[u8]) = (&self.gpu.0.queue, bytemuck::cast_slice(values));
        // SAFETY: the call blocks until it has read `bytes`.
        unsafe {
            cl::enqueue_write_buffer(
                queue,
                &self.memory,
                true,
                offset,
                bytes,
                None::<()>,
                None::<()>,
            )
        }
        .during("writing a buffer")
    }

    /// Waits for queued work, and copies every element out.
    pub fn read(&self, values: &mut [T]) -> Result<()> {
        InputError::require_len("values", values.len(), self.len)?;
        self.read_at(0, values)
    }

    /// Waits for queued work, and copies out the elements from `first` on.
    pub fn read_at(&self, first: usize, values: &mut [T]) -> Result<()> {
        let offset = self.check_range(first, values.len())?;
        if values.is_empty() {
            return Ok(());
        }
        let (queue, bytes): (_, &mut [u8]) = (&self.gpu.0.queue, bytemuck::cast_slice_mut(values));
        // SAFETY: the call blocks until it has filled `bytes`, and any bytes are a valid `T`.
        unsafe {
            cl::enqueue_read_buffer(
                queue,
                &self.memory,
                true,
                offset,
                bytes,
                None::<()>,
                None::<()>,
            )
        }
        .during("reading a buffer")
    }

    /// The first few elements.
    pub(crate) fn head<const N: usize>(&self) -> Result<[T; N]> {
        let mut values = [T::zeroed(); N];
        self.read_at(0, &mut values).map(|()| values)
    }

    /// Makes `values` a copy of the first `count` elements.
    pub(crate) fn read_into(&self, count: usize, values: &mut Vec<T>) -> Result<()> {
        values.resize(count, T::zeroed());
        self.read_at(0, values)
    }

    /// [`read`](Self::read) into a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec(self.len);
        self.read(&mut values)?;
        Ok(values)
    }

    /// Makes this a copy of `values`, of any length.
    pub(crate) fn replace(&mut self, values: &[T]) -> Result<()> {
        self.resize(values.len())?;
        self.write(values)
    }

    /// Queues a copy of a buffer of the same length.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        InputError::require_len("source", source.len, self.len)?;
        let (queue, bytes) = (&self.gpu.0.queue, (self.len * size_of::<T>()).max(1));
        cl::enqueue_copy_buffer::<u8, _, _, _>(
            queue,
            &source.memory,
            &self.memory,
            0,
            0,
            bytes,
            None::<()>,
            None::<()>,
        )
        .during("copying a buffer")
    }

    /// The length, for a kernel.
    pub(crate) fn count(&self) -> Result<u32> {
        let too_many = InputError::Invalid { name: "a buffer's length", rule: "below 2^31" };
        Ok(i32::try_from(self.len).map_err(|_| too_many)? as u32)
    }

    /// A null pointer if the buffer is empty.
    pub(crate) fn arg_or_none(&self) -> Arg<'_> {
        if self.is_empty() { Arg::NoBuffer } else { self.arg() }
    }

    pub(crate) fn arg(&self) -> Arg<'_> {
        Arg::Buffer(&self.memory)
    }
}
