//! The same bits on every SIMD level, thread count and OpenCL device.

mod mirror;
mod opencl;
mod scenes;
