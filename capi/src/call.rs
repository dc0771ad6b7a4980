//! What wraps every call: errors become codes and messages, and no panic leaves.

use ghostlight_core::Error;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

/// How a call ended. After a failure, `ghl_last_error` names the cause.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub enum Status {
    /// It succeeded.
    Ok,
    /// An argument is null or out of range. Nothing has changed.
    Invalid,
    /// A buffer has the wrong count. Nothing has changed.
    Length,
    /// There are more results, or items, than there is room for.
    Full,
    /// A fault in Ghostlight. Free the objects that the call was given.
    Internal,
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of this thread's last failure, until its next one. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cold]
fn fail(status: Status, message: String) -> Status {
    // A thread that is ending has nowhere to keep it.
    let _ = LAST_ERROR.try_with(|last| last.replace(CString::new(message).unwrap_or_default()));
    status
}

pub(crate) fn call(work: impl FnOnce() -> Result) -> Status {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => Status::Ok,
        Ok(Err(error @ Error::Length { .. })) => fail(Status::Length, error.to_string()),
        Ok(Err(error @ Error::Full { .. })) => fail(Status::Full, error.to_string()),
        Ok(Err(error)) => fail(Status::Invalid, error.to_string()),
        Err(_) => fail(Status::Internal, "an internal fault, described on standard error".into()),
    }
}

/// What a pointer argument points at.
macro_rules! given {
    ($pointer:ident) => {
        $pointer.ok_or(ghostlight_core::Error::Invalid {
            name: stringify!($pointer),
            rule: "a pointer that is not null",
        })?
    };
}
pub(crate) use given;

/// A call that has one result.
pub(crate) fn call_for<T>(
    result: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce() -> Result<T>,
) -> Status {
    call(|| {
        given!(result).write(work()?);
        Ok(())
    })
}

/// The choice that a C enum stands for. C may pass any number.
pub(crate) fn choose<T: Copy>(name: &'static str, value: u32, choices: &[T]) -> Result<T> {
    choices
        .get(value as usize)
        .copied()
        .ok_or(Error::Invalid { name, rule: "one of its enum's values" })
}
