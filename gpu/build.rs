//! `ocl` links to OpenCL by name. With the run-time loader this crate supplies the entry points,
//! so an empty archive stands in for the library. macOS always has its own framework.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(runtime_loader)");
    let is = |name, value| env::var(name).is_ok_and(|found| found == value);
    if is("CARGO_FEATURE_RUNTIME_LOADER", "1") && !is("CARGO_CFG_TARGET_VENDOR", "apple") {
        let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
        let name = if is("CARGO_CFG_TARGET_ENV", "msvc") { "OpenCL.lib" } else { "libOpenCL.a" };
        fs::write(folder.join(name), "!<arch>\n")?;
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-cfg=runtime_loader");
    }
    Ok(())
}
