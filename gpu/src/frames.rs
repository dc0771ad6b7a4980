//! Two frames in flight: one is drawn while the other crosses to pinned host memory.

#![allow(unsafe_code)]

use crate::context::new_queue;
use crate::error::OrDriverError;
use crate::{Buffer, Gpu, Result};
use ghostlight_core::{Error as InputError, frame::Size};
use ocl::{core as cl, ffi};
use std::time::Duration;

/// Page-locked host memory, which the device can write to directly.
struct Pinned {
    buffer: Buffer<u32>,
    mapping: cl::MemMap<u32>,
}

impl Pinned {
    fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        let buffer = Buffer::with_flags(gpu, len, cl::MEM_READ_WRITE | cl::MEM_ALLOC_HOST_PTR)?;
        let (queue, access) = (&gpu.0.queue, cl::MAP_READ | cl::MAP_WRITE);
        // SAFETY: the call blocks, and the range is the whole buffer.
        let mapping = unsafe {
            cl::enqueue_map_buffer(
                queue,
                &buffer.memory,
                true,
                access,
                0,
                len,
                None::<()>,
                None::<()>,
            )
        };
        Ok(Self { mapping: mapping.during("pinning host memory")?, buffer })
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let Buffer { gpu, memory, .. } = &self.buffer;
        let _ = cl::enqueue_unmap_mem_object(
            &gpu.0.queue,
            memory,
            &self.mapping,
            None::<()>,
            None::<()>,
        );
    }
}

struct Slot {
    size: Size,
    pixels: Buffer<u32>,
    host: Pinned,
    /// The copy into `host`, while it may be running.
    copy: Option<cl::Event>,
}

/// A queue of at most two frames on their way to the host.
///
/// Draw into [`target`](Self::target), [`submit`](Self::submit) it, and
/// [`wait`](Self::wait) for frames in the same order. Once the size has been reached before,
/// none of these allocates.
pub struct Frames {
    gpu: Gpu,
    copies: cl::CommandQueue,
    timed: bool,
    slots: [Slot; 2],
    oldest: usize,
    in_flight: usize,
    /// The slot whose pixels may be lent.
    received: Option<usize>,
}

impl Frames {
    /// An empty queue.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let copies = new_queue(&gpu.0.context, gpu.info(), false)?;
        let slot = || -> Result<Slot> {
            Ok(Slot {
                size: Size::new(1, 1)?,
                pixels: Buffer::new(gpu, 1)?,
                host: Pinned::new(gpu, 1)?,
                copy: None,
            })
        };
        Ok(Self {
            gpu: gpu.clone(),
            copies,
            timed: false,
            slots: [slot()?, slot()?],
            oldest: 0,
            in_flight: 0,
            received: None,
        })
    }

    /// Makes [`wait`](Self::wait) report times, which costs some microseconds a frame.
    pub fn start_timing(&mut self) -> Result<()> {
        self.copies = new_queue(&self.gpu.0.context, self.gpu.info(), true)?;
        self.timed = true;
        Ok(())
    }

    fn free_slot(&mut self) -> Result<usize> {
        self.received = None;
        InputError::require(self.in_flight < 2, "the number of frames in flight", "at most 2")?;
        Ok((self.oldest + self.in_flight) % 2)
    }

    /// The buffer to draw the next frame into.
    pub fn target(&mut self, size: Size) -> Result<&mut Buffer<u32>> {
        let slot = self.free_slot()?;
        let slot = &mut self.slots[slot];
        if slot.host.buffer.len() < size.pixels() {
            slot.host = Pinned::new(&self.gpu, size.pixels())?;
        }
        slot.pixels.resize(size.pixels())?;
        slot.size = size;
        Ok(&mut slot.pixels)
    }

    /// Starts copying the target to the host, after the work that is queued so far.
    pub fn submit(&mut self) -> Result<()> {
        let slot = self.free_slot()?;
        let slot = &mut self.slots[slot];
        InputError::require_len("the target", slot.pixels.len(), slot.size.pixels())?;
        let (draws, mut copy) = (&self.gpu.0.queue, cl::Event::null());

        // A lone frame is quickest on the drawing queue. Behind another, it takes the second
        // queue, so that the next frame can be drawn during its copy.
        let mut drawn = None;
        if self.in_flight > 0 || self.timed {
            let marker = drawn.insert(cl::Event::null());
            let version = cl::OpenclVersion::new(1, 2);
            cl::enqueue_marker_with_wait_list(draws, None::<()>, Some(marker), Some(&version))
                .during("marking a frame")?;
            cl::flush(draws).during("starting a frame")?;
        }
        let queue = if drawn.is_some() { &self.copies } else { draws };
        // SAFETY: the mapping holds at least this many pixels, and is neither lent out nor
        // dropped until `copy` has been waited for.
        unsafe {
            let host = slot.host.mapping.as_slice_mut(slot.size.pixels());
            cl::enqueue_read_buffer(
                queue,
                &slot.pixels.memory,
                false,
                0,
                host,
                drawn.as_ref(),
                Some(&mut copy),
            )
        }
        .during("reading a frame")?;
        slot.copy = Some(copy);
        self.in_flight += 1;
        cl::flush(queue).during("reading a frame")
    }

    /// Waits for the oldest frame. After [`start_timing`](Self::start_timing) it returns how long
    /// the frame took from [`submit`](Self::submit) to the host's memory, by the device's clock.
    pub fn wait(&mut self) -> Result<Duration> {
        let unsent =
            InputError::Invalid { name: "a frame", rule: "submitted before it is waited for" };
        let slot = &mut self.slots[self.oldest];
        let copy = slot.copy.as_ref().ok_or(unsent)?;
        cl::wait_for_event(copy).during("waiting for a frame")?;
        let duration = if self.timed { duration_of(copy) } else { Duration::ZERO };
        slot.copy = None;
        self.received = Some(self.oldest);
        self.in_flight -= 1;
        // With nothing else in flight the same slot serves again, so one at a time needs only one.
        self.oldest = (self.oldest + self.in_flight) % 2;
        Ok(duration)
    }

    /// The pixels of the frame that was waited for last, until the next
    /// [`target`](Self::target) or [`submit`](Self::submit).
    pub fn pixels(&self) -> &[u32] {
        let Some(slot) = self.received.map(|slot| &self.slots[slot]) else { return &[] };
        // SAFETY: a finished copy filled these pixels, and the borrow keeps the next one away.
        unsafe { slot.host.mapping.as_slice(slot.size.pixels()) }
    }
}

/// From a finished command's queueing to its end. Asked directly, since `ocl` would allocate.
fn duration_of(event: &cl::Event) -> Duration {
    let [queued, end] =
        [ffi::CL_PROFILING_COMMAND_QUEUED, ffi::CL_PROFILING_COMMAND_END].map(|query| {
            let mut time = 0u64;
            // SAFETY: the event is alive, and the call writes at most the eight bytes of `time`.
            unsafe {
                ffi::clGetEventProfilingInfo(
                    *event.as_ptr_ref(),
                    query,
                    8,
                    (&raw mut time).cast(),
                    std::ptr::null_mut(),
                )
            };
            time
        });
    Duration::from_nanos(end.saturating_sub(queued))
}

impl Drop for Frames {
    fn drop(&mut self) {
        for copy in self.slots.iter().filter_map(|slot| slot.copy.as_ref()) {
            let _ = cl::wait_for_event(copy);
        }
    }
}
