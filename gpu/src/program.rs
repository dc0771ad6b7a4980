//! Kernel sources, and building them.

use crate::cache::CacheEntry;
use crate::error::OrDriverError;
use crate::{Error, Gpu, Result};
use ocl::core as cl;
use std::ffi::CString;

/// The text of kernel files, each marked so that a build log names the right file and line.
macro_rules! sources {
    ($($file:literal),*) => {
        concat!($("#line 1 \"", $file, "\"\n", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $file))),*)
    };
}
pub(crate) use sources;

/// The deterministic math, sampling, harmonics, sky and camera, as plain OpenCL C 1.2 for any host to put
/// before its own kernels. Build with `-cl-fp32-correctly-rounded-divide-sqrt`.
pub const MATH_SOURCE: &str =
    sources!("math.cl", "sampling.cl", "sh.cl", "sky.cl", "ray/camera.cl");

/// Kernels that are built together, on first use, after [`MATH_SOURCE`].
#[derive(Clone, Copy)]
pub(crate) struct Module {
    pub name: &'static str,
    pub source: &'static str,
    /// Constants that are stated in Rust and reach the kernels as macros.
    pub constants: &'static [(&'static str, u32)],
    /// `GL_VARIANT`, for a source that is built in several forms.
    pub variant: u32,
}

impl Module {
    pub const fn new(
        name: &'static str,
        source: &'static str,
        constants: &'static [(&'static str, u32)],
    ) -> Self {
        Self { name, source, constants, variant: 0 }
    }

    pub const fn variant(self, variant: u32) -> Self {
        Self { variant, ..self }
    }
}

impl Gpu {
    pub(crate) fn build_module(&self, module: &Module) -> Result<cl::Program> {
        let variant = [("GL_VARIANT", module.variant)];
        let constants = module
            .constants
            .iter()
            .chain(&variant)
            .map(|(name, value)| format!("#define {name} {value}u\n"));
        let source = constants.collect::<String>() + MATH_SOURCE + module.source;
        let info = self.info();
        let key = [&source, self.build_options(), &info.platform, &info.name, &info.driver];
        let entry = self.0.cache_folder.as_deref().map(|folder| CacheEntry::new(folder, &key));
        if let Some(program) =
            entry.as_ref().and_then(|entry| self.build_binary(module.name, &entry.load()?))
        {
            return Ok(program);
        }
        let program = self.build_source(module.name, &source)?;
        if let Some(entry) = entry
            && let Ok(cl::ProgramInfoResult::Binaries(binaries)) =
                cl::get_program_info(&program, cl::ProgramInfo::Binaries)
            && let [binary] = &binaries[..]
        {
            let _ = entry.store(binary);
        }
        Ok(program)
    }

    fn build_options(&self) -> &'static str {
        if self.info().rounds_correctly {
            "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt"
        } else {
            "-cl-std=CL1.2"
        }
    }

    fn build_binary(&self, name: &str, binary: &[u8]) -> Option<cl::Program> {
        let program =
            cl::create_program_with_binary(&self.0.context, &[self.info().id], &[binary]).ok()?;
        self.compile(name, program).ok()
    }

    pub(crate) fn build_source(&self, name: &str, source: &str) -> Result<cl::Program> {
        let text = ghostlight_core::Error::Invalid {
            name: "kernel source",
            rule: "text without NUL bytes",
        };
        let source = CString::new(source).map_err(|_| text)?;
        let program = cl::create_program_with_source(&self.0.context, &[source])
            .during("loading a program")?;
        self.compile(name, program)
    }

    fn compile(&self, name: &str, program: cl::Program) -> Result<cl::Program> {
        let (device, options) =
            (self.info().id, CString::new(self.build_options()).unwrap_or_default());
        let Err(error) = cl::build_program(&program, Some(&[device]), &options, None, None) else {
            return Ok(program);
        };
        let log = cl::get_program_build_info(&program, device, cl::ProgramBuildInfo::BuildLog);
        let log =
            log.map(|log| log.to_string().trim().to_owned()).ok().filter(|log| !log.is_empty());
        let log = log.unwrap_or_else(|| error.to_string());
        Err(Error::Build { name: name.to_owned(), device: self.info().name.clone(), log })
    }
}
