//! Working within a host program's own OpenCL queue and buffers. Handles cross as plain pointers,
//! so the host may use any binding.

#![allow(unsafe_code)]

use crate::error::OrDriverError;
use crate::{Buffer, Gpu, Result, device, devices};
use bytemuck::Pod;
use ghostlight_core::Error as InputError;
use ocl::core::{
    self as cl, CommandQueueInfo, CommandQueueInfoResult, DeviceInfoResult, MemInfoResult,
};
use std::{ffi::c_void, path::Path};

impl Gpu {
    /// Shares the host's `cl_command_queue`, with its context and device, so that its commands and
    /// ours run in the order that they are queued. The queue is retained, and must be in order.
    ///
    /// # Safety
    /// `queue` is null or a valid `cl_command_queue`.
    pub unsafe fn from_raw_queue(queue: *mut c_void, cache_folder: Option<&Path>) -> Result<Self> {
        InputError::require(!queue.is_null(), "the queue", "not null")?;
        // SAFETY: the caller vouches for it.
        let queue = unsafe { cl::CommandQueue::from_raw_copied_ptr(queue) };
        let asking = "asking about the host's queue";
        let properties =
            cl::get_command_queue_info(&queue, CommandQueueInfo::Properties).during(asking)?;
        let in_order = matches!(properties, CommandQueueInfoResult::Properties(flags) if !flags.contains(cl::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
        InputError::require(in_order, "the queue", "in order")?;
        let id = queue.device().during(asking)?;
        // A sub-device is in no list.
        let index = devices().iter().position(|known| known.id == id).unwrap_or(devices().len());
        let info = match cl::get_device_info(id, cl::DeviceInfo::Platform).during(asking)? {
            DeviceInfoResult::Platform(platform) => device::describe(index, platform, id),
            _ => None,
        };
        let info = info.ok_or(InputError::Invalid {
            name: "the queue's device",
            rule: "available, with a compiler",
        })?;
        Ok(Self::with_queue(info, queue.context().during(asking)?, queue, cache_folder))
    }

    /// Its `cl_command_queue`, which lives as long as it does.
    pub fn raw_queue(&self) -> *mut c_void {
        self.0.queue.as_ptr()
    }
}

impl<T: Pod> Buffer<T> {
    /// Shares the first `len` elements of the host's `cl_mem`, which is retained. Kernels may move
    /// 16 bytes at a time, so it needs room up to the next multiple of 16.
    ///
    /// # Safety
    /// `memory` is null or a valid `cl_mem` buffer that kernels may read and write.
    pub unsafe fn from_raw(gpu: &Gpu, memory: *mut c_void, len: usize) -> Result<Self> {
        InputError::require(!memory.is_null(), "the buffer", "not null")?;
        // SAFETY: the caller vouches for it.
        let memory = unsafe { cl::Mem::from_raw_copied_ptr(memory) };
        let ask =
            |what| cl::get_mem_object_info(&memory, what).during("asking about the host's buffer");
        let is_near = matches!(ask(cl::MemInfo::Context)?, MemInfoResult::Context(context) if context.as_ptr() == gpu.0.context.as_ptr());
        InputError::require(is_near, "the buffer", "in the queue's context")?;
        let fits = matches!(ask(cl::MemInfo::Size)?, MemInfoResult::Size(bytes) if len <= bytes / 16 * 16 / size_of::<T>().max(1));
        InputError::require(
            fits,
            "the buffer",
            "large enough for its elements, rounded up to 16 bytes",
        )?;
        Ok(Self::around(gpu, memory, len, 0))
    }

    /// Its `cl_mem`, which lives until it is dropped or grows.
    pub fn raw(&self) -> *mut c_void {
        self.memory.as_ptr()
    }
}
