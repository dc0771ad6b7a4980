//! Starting kernels.

#![allow(unsafe_code)]

use crate::error::OrDriverError;
use crate::program::Module;
use crate::{Gpu, Result};
use bytemuck::Pod;
use ocl::core::{self as cl, ArgVal};
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::PoisonError;

/// A kernel's argument.
#[derive(Clone, Copy)]
pub(crate) enum Arg<'a> {
    Buffer(&'a cl::Mem),
    Value(&'a [u8]),
    NoBuffer,
}

/// Passes a number or a struct by value.
pub(crate) fn value<T: Pod>(value: &T) -> Arg<'_> {
    Arg::Value(bytemuck::bytes_of(value))
}

pub(crate) struct Kernel {
    kernel: cl::Kernel,
    largest_group: usize,
}

/// Work items in one or two dimensions. The end of a row is rounded up to a whole group, so kernels check it.
#[derive(Clone)]
pub(crate) struct Items {
    pub range: Range<usize>,
    /// The second dimension.
    pub rows: usize,
    /// The best size for a group, a power of two; a device that cannot have it gets a smaller.
    pub group: usize,
}

impl Items {
    pub fn count(count: usize) -> Self {
        Self::grid(count, 1)
    }

    pub fn grid(width: usize, rows: usize) -> Self {
        Self { range: 0..width, rows, group: 128 }
    }

    pub fn part(range: Range<usize>, group: usize) -> Self {
        Self { range, rows: 1, group }
    }
}

impl Kernel {
    pub fn new(gpu: &Gpu, program: &cl::Program, name: &str) -> Result<Self> {
        let kernel = cl::create_kernel(program, name).during(name)?;
        let query = cl::KernelWorkGroupInfo::WorkGroupSize;
        let largest_group =
            match cl::get_kernel_work_group_info(&kernel, gpu.info().id, query).during(name)? {
                cl::KernelWorkGroupInfoResult::WorkGroupSize(size) => 1 << size.max(1).ilog2(),
                _ => 1,
            };
        Ok(Self { kernel, largest_group })
    }

    /// The caller has checked that the buffers are as long as the kernel expects.
    pub fn launch(&mut self, gpu: &Gpu, items: Items, arguments: &[Arg<'_>]) -> Result<()> {
        for (index, argument) in (0..).zip(arguments) {
            let argument = match *argument {
                Arg::Buffer(buffer) => ArgVal::mem(buffer),
                Arg::NoBuffer => ArgVal::mem_null(),
                // SAFETY: the bytes outlive the call below, which copies them.
                Arg::Value(bytes) => unsafe {
                    ArgVal::from_raw(bytes.len(), bytes.as_ptr().cast(), false)
                },
            };
            cl::set_kernel_arg(&self.kernel, index, argument)
                .during("setting a kernel's argument")?;
        }
        let group = items.group.min(self.largest_group);
        let (offset, count) =
            ([items.range.start, 0, 0], [items.range.len().next_multiple_of(group), items.rows, 1]);
        // SAFETY: kernels reach only device buffers, which the driver keeps alive while in use.
        unsafe {
            cl::enqueue_kernel(
                &gpu.0.queue,
                &self.kernel,
                2,
                Some(offset),
                &count,
                Some([group, 1, 1]),
                None::<()>,
                None::<()>,
            )
        }
        .during("starting a kernel")
    }
}

impl Gpu {
    /// Queues a kernel of a module, building the module if this is its first use.
    pub(crate) fn launch(
        &self,
        module: &Module,
        name: &'static str,
        items: Items,
        arguments: &[Arg<'_>],
    ) -> Result<()> {
        if items.range.is_empty() || items.rows == 0 {
            return Ok(());
        }
        self.with_kernel(module, name, |kernel| kernel.launch(self, items, arguments))
    }

    /// The size that a kernel's groups will have if `wanted` is asked for.
    pub(crate) fn group_size(
        &self,
        module: &Module,
        name: &'static str,
        wanted: usize,
    ) -> Result<usize> {
        self.with_kernel(module, name, |kernel| Ok(wanted.min(kernel.largest_group)))
    }

    fn with_kernel<R>(
        &self,
        module: &Module,
        name: &'static str,
        work: impl FnOnce(&mut Kernel) -> Result<R>,
    ) -> Result<R> {
        // Held until the launch, since arguments are state of the kernel object.
        let built = &mut *self.0.built.lock().unwrap_or_else(PoisonError::into_inner);
        let kernel = match built.kernels.entry((module.name, module.variant, name)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let program = match built.programs.entry((module.name, module.variant)) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(self.build_module(module)?),
                };
                entry.insert(Kernel::new(self, program, name)?)
            }
        };
        work(kernel)
    }
}
