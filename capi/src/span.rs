//! The caller's buffers. Packed ones are used in place; others go through a copy.

use crate::call::Result;
use bytemuck::Pod;
use ghostlight_core::Error;
use std::cell::RefCell;
use std::ffi::c_void;
use std::ops::{Deref, DerefMut};
use std::slice;

/// Elements to read. Each function says of what type.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Input {
    /// The first element. It may be null if there are none.
    pub data: *const c_void,
    /// The number of elements.
    pub count: usize,
    /// The bytes from one element to the next, or 0 if they are packed, which is fastest.
    pub stride: usize,
}

/// Elements to write, laid out as in a `GhlInput`. The gaps between them are never touched.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Output {
    /// The first element. It may be null if there are none.
    pub data: *mut c_void,
    /// The number of elements.
    pub count: usize,
    /// The bytes from one element to the next, or 0 if they are packed, which is fastest.
    pub stride: usize,
}

thread_local! {
    /// Room for copies, kept so that calls in every frame do not allocate.
    static SPARE: RefCell<Vec<Vec<u128>>> = RefCell::default();
}

/// A caller's buffer as a slice.
pub(crate) struct Elements<T> {
    data: *mut T,
    count: usize,
    stride: usize,
    copy: Option<Vec<u128>>,
}

impl<T: Pod> Elements<T> {
    fn new(name: &'static str, data: *mut c_void, count: usize, stride: usize) -> Result<Self> {
        let (size, data) =
            (size_of::<T>(), if count == 0 { std::ptr::dangling_mut() } else { data.cast::<T>() });
        let stride = if stride == 0 { size } else { stride };
        Error::require(!data.is_null(), name, "a pointer that is not null, or a count of 0")?;
        Error::require(
            stride >= size,
            name,
            "given with a stride of 0, or of at least one element",
        )?;
        Error::require(
            count.saturating_mul(stride) <= isize::MAX as usize,
            name,
            "of a size that memory can have",
        )?;
        let mut elements = Self { data, count, stride, copy: None };
        if stride != size || !data.is_aligned() {
            let mut copy =
                SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten().unwrap_or_default();
            let words = (count * size).div_ceil(size_of::<u128>());
            Error::require(
                copy.try_reserve(words.saturating_sub(copy.len())).is_ok(),
                name,
                "packed, or small enough to copy",
            )?;
            copy.resize(words.max(copy.len()), 0);
            elements.copy = Some(copy);
            for (index, element) in elements.iter_mut().enumerate() {
                // SAFETY: the header's contract says that each element is there.
                *element = unsafe { data.byte_add(index * stride).read_unaligned() };
            }
        }
        Ok(elements)
    }
}

impl<T: Pod> Deref for Elements<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match &self.copy {
            Some(copy) => bytemuck::cast_slice(
                &bytemuck::cast_slice::<_, u8>(copy)[..self.count * size_of::<T>()],
            ),
            // SAFETY: the header's contract says that the elements are there; `new` saw to the rest.
            None => unsafe { slice::from_raw_parts(self.data, self.count) },
        }
    }
}

impl<T: Pod> DerefMut for Elements<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.copy {
            Some(copy) => bytemuck::cast_slice_mut(
                &mut bytemuck::cast_slice_mut::<_, u8>(copy)[..self.count * size_of::<T>()],
            ),
            // SAFETY: as above, and only an `Output`, which overlaps no other argument, is written.
            None => unsafe { slice::from_raw_parts_mut(self.data, self.count) },
        }
    }
}

impl<T> Drop for Elements<T> {
    fn drop(&mut self) {
        if let Some(copy) = self.copy.take() {
            // A thread that is ending has nowhere to keep it.
            let _ = SPARE.try_with(|spare| spare.borrow_mut().push(copy));
        }
    }
}

impl Input {
    pub(crate) fn lending<T>(elements: &[T]) -> Self {
        Self { data: elements.as_ptr().cast(), count: elements.len(), stride: size_of::<T>() }
    }

    pub(crate) fn read<T: Pod>(
        self,
        name: &'static str,
    ) -> Result<impl Deref<Target = [T]> + use<T>> {
        Elements::new(name, self.data.cast_mut(), self.count, self.stride)
    }
}

impl Output {
    /// Lends the elements to `work`, and keeps what it wrote if it succeeds.
    pub(crate) fn write<T: Pod, R>(
        self,
        name: &'static str,
        work: impl FnOnce(&mut [T]) -> Result<R>,
    ) -> Result<R> {
        let mut elements = Elements::new(name, self.data, self.count, self.stride)?;
        let result = work(&mut elements)?;
        if elements.copy.is_some() {
            for (index, &element) in elements.iter().enumerate() {
                // SAFETY: the header's contract says that each element is there.
                unsafe { elements.data.byte_add(index * elements.stride).write_unaligned(element) };
            }
        }
        Ok(result)
    }

    /// Fills as many elements as there are `values`, which must be all of them.
    pub(crate) fn fill<T: Pod>(
        self,
        name: &'static str,
        values: impl ExactSizeIterator<Item = T>,
    ) -> Result {
        Error::require_len(name, self.count, values.len())?;
        self.write(name, |elements| {
            elements.iter_mut().zip(values).for_each(|(element, value)| *element = value);
            Ok(())
        })
    }
}
