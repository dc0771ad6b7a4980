//! The one error type of the crate.

/// Why a call on a device failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input was refused, as it would be on the CPU.
    #[error(transparent)]
    Input(#[from] ghostlight_core::Error),
    /// A program did not compile.
    #[error("{name} does not build on {device}:\n{log}")]
    Build {
        /// The program.
        name: String,
        /// The device's name.
        device: String,
        /// The driver's build log.
        log: String,
    },
    /// A buffer is larger than the device allows.
    #[error("a buffer of {bytes} bytes is needed, but the device allows at most {limit}")]
    TooLarge {
        /// The size asked for.
        bytes: u64,
        /// The device's largest allocation.
        limit: u64,
    },
    /// The driver reported a failure.
    #[error("OpenCL failed with {0}")]
    Driver(String),
}

/// Keeps `ocl`'s error type out of the public interface.
pub(crate) trait OrDriverError<T> {
    fn during(self, action: &str) -> crate::Result<T>;
}

impl<T> OrDriverError<T> for ocl::core::Result<T> {
    fn during(self, action: &str) -> crate::Result<T> {
        self.map_err(|error| {
            let cause = error
                .api_status()
                .map_or_else(|| error.to_string(), |status| format!("{status:?}"));
            Error::Driver(format!("{cause} while {action}"))
        })
    }
}
