//! The OpenCL entry points that `ocl` links to, forwarded to a loader opened at run time.

#![allow(unsafe_code, non_snake_case)]

use libloading::Library;
use std::ffi::c_void;
use std::sync::LazyLock;

/// The versioned name: a bare `libOpenCL.so` can be another loader that sees fewer devices.
const LOADER_NAME: &str = if cfg!(windows) { "OpenCL.dll" } else { "libOpenCL.so.1" };

// SAFETY: the system's OpenCL loader has no initialisers with requirements of their own.
static LOADER: LazyLock<Option<Library>> =
    LazyLock::new(|| unsafe { Library::new(LOADER_NAME) }.ok());

/// Any pointer or handle.
type P = *mut c_void;

/// What a call returns when there is no loader.
trait Absent {
    const VALUE: Self;
}

impl Absent for i32 {
    const VALUE: Self = ocl::core::Status::CL_PLATFORM_NOT_FOUND_KHR as i32;
}

impl Absent for P {
    const VALUE: Self = std::ptr::null_mut();
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $Type:ty),*) -> $Return:ty;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($argument: $Type),*) -> $Return {
            type Entry = unsafe extern "system" fn($($Type),*) -> $Return;
            static ENTRY: LazyLock<Option<Entry>> = LazyLock::new(|| {
                // SAFETY: the signature is that of the OpenCL headers, and the library stays open.
                let symbol = unsafe { LOADER.as_ref()?.get::<Entry>(stringify!($name)) };
                symbol.ok().map(|symbol| *symbol)
            });
            // SAFETY: the caller keeps the contract of the function that this stands for.
            ENTRY.map_or(Absent::VALUE, |entry| unsafe { entry($($argument),*) })
        }
    )*};
}

forward! {
    clGetPlatformIDs(a: u32, b: P, c: P) -> i32;
    clGetPlatformInfo(a: P, b: u32, c: usize, d: P, e: P) -> i32;
    clGetDeviceIDs(a: P, b: u64, c: u32, d: P, e: P) -> i32;
    clGetDeviceInfo(a: P, b: u32, c: usize, d: P, e: P) -> i32;
    clRetainDevice(a: P) -> i32;
    clReleaseDevice(a: P) -> i32;
    clCreateContext(a: P, b: u32, c: P, d: P, e: P, f: P) -> P;
    clCreateContextFromType(a: P, b: u64, c: P, d: P, e: P) -> P;
    clRetainContext(a: P) -> i32;
    clReleaseContext(a: P) -> i32;
    clGetContextInfo(a: P, b: u32, c: usize, d: P, e: P) -> i32;
    clCreateCommandQueue(a: P, b: P, c: u64, d: P) -> P;
    clRetainCommandQueue(a: P) -> i32;
    clReleaseCommandQueue(a: P) -> i32;
    clGetCommandQueueInfo(a: P, b: u32, c: usize, d: P, e: P) -> i32;
    clCreateBuffer(a: P, b: u64, c: usize, d: P, e: P) -> P;
    clCreateSubBuffer(a: P, b: u64, c: u32, d: P, e: P) -> P;
    clCreateImage(a: P, b: u64, c: P, d: P, e: P, f: P) -> P;
    clRetainMemObject(a: P) -> i32;
    clReleaseMemObject(a: P) -> i32;
    clGetSupportedImageFormats(a: P, b: u64, c: u32, d: u32, e: P, f: P) -> i32;
    clGetMemObjectInfo(a: P, b: u32, c: usize, d: P, e: P) -> i32;
    clGetImageInfo(a: P, b: u32, c: usize, d: P, e: P) -> i32;
    clCreateSampler(a: P, b: u32, c: u32, d: u32, e: P) -> P;
    clRetainSampler(a: P) -> i32;
    clReleaseSampler(a: P) -> i32;
    clGetSamplerInfo(a: P, b: u32, c: usize, d: P, e: P) -> i32;
    clCreateProgramWithSource(a: P, b: u32, c: P, d: P, e: P) -> P;
    clCreateProgramWithBinary(a: P, b: u32, c: P, d: P, e: P, f: P, g: P) -> P;
    clRetainProgram(a: P) -> i32;
    clReleaseProgram(a: P) -> i32;
    clBuildProgram(a: P, b: u32, c: P, d: P, e: P, f: P) -> i32;
    clCompileProgram(a: P, b: u32, c: P, d: P, e: u32, f: P, g: P, h: P, i: P) -> i32;
    clLinkProgram(a: P, b: u32, c: P, d: P, e: u32, f: P, g: P, h: P, i: P) -> P;
    clGetProgramInfo(a: P, b: u32, c: usize, d: P, e: P) -> i32;
    clGetProgramBuildInfo(a: P, b: P, c: u32, d: usize, e: P, f: P) -> i32;
    clCreateKernel(a: P, b: P, c: P) -> P;
    clRetainKernel(a: P) -> i32;
    clReleaseKernel(a: P) -> i32;
    clSetKernelArg(a: P, b: u32, c: usize, d: P) -> i32;
    clGetKernelInfo(a: P, b: u32, c: usize, d: P, e: P) -> i32;
    clGetKernelArgInfo(a: P, b: u32, c: u32, d: usize, e: P, f: P) -> i32;
    clGetKernelWorkGroupInfo(a: P, b: P, c: u32, d: usize, e: P, f: P) -> i32;
    clWaitForEvents(a: u32, b: P) -> i32;
    clGetEventInfo(a: P, b: u32, c: usize, d: P, e: P) -> i32;
    clCreateUserEvent(a: P, b: P) -> P;
    clRetainEvent(a: P) -> i32;
    clReleaseEvent(a: P) -> i32;
    clSetUserEventStatus(a: P, b: i32) -> i32;
    clSetEventCallback(a: P, b: i32, c: P, d: P) -> i32;
    clGetEventProfilingInfo(a: P, b: u32, c: usize, d: P, e: P) -> i32;
    clFlush(a: P) -> i32;
    clFinish(a: P) -> i32;
    clEnqueueReadBuffer(a: P, b: P, c: u32, d: usize, e: usize, f: P, g: u32, h: P, i: P) -> i32;
    clEnqueueReadBufferRect(a: P, b: P, c: u32, d: P, e: P, f: P, g: usize, h: usize, i: usize, j: usize, k: P, l: u32, m: P, n: P) -> i32;
    clEnqueueWriteBuffer(a: P, b: P, c: u32, d: usize, e: usize, f: P, g: u32, h: P, i: P) -> i32;
    clEnqueueWriteBufferRect(a: P, b: P, c: u32, d: P, e: P, f: P, g: usize, h: usize, i: usize, j: usize, k: P, l: u32, m: P, n: P) -> i32;
    clEnqueueFillBuffer(a: P, b: P, c: P, d: usize, e: usize, f: usize, g: u32, h: P, i: P) -> i32;
    clEnqueueCopyBuffer(a: P, b: P, c: P, d: usize, e: usize, f: usize, g: u32, h: P, i: P) -> i32;
    clEnqueueCopyBufferRect(a: P, b: P, c: P, d: P, e: P, f: P, g: usize, h: usize, i: usize, j: usize, k: u32, l: P, m: P) -> i32;
    clEnqueueReadImage(a: P, b: P, c: u32, d: P, e: P, f: usize, g: usize, h: P, i: u32, j: P, k: P) -> i32;
    clEnqueueWriteImage(a: P, b: P, c: u32, d: P, e: P, f: usize, g: usize, h: P, i: u32, j: P, k: P) -> i32;
    clEnqueueFillImage(a: P, b: P, c: P, d: P, e: P, f: u32, g: P, h: P) -> i32;
    clEnqueueCopyImage(a: P, b: P, c: P, d: P, e: P, f: P, g: u32, h: P, i: P) -> i32;
    clEnqueueCopyImageToBuffer(a: P, b: P, c: P, d: P, e: P, f: usize, g: u32, h: P, i: P) -> i32;
    clEnqueueCopyBufferToImage(a: P, b: P, c: P, d: usize, e: P, f: P, g: u32, h: P, i: P) -> i32;
    clEnqueueMapBuffer(a: P, b: P, c: u32, d: u64, e: usize, f: usize, g: u32, h: P, i: P, j: P) -> P;
    clEnqueueMapImage(a: P, b: P, c: u32, d: u64, e: P, f: P, g: P, h: P, i: u32, j: P, k: P, l: P) -> P;
    clEnqueueUnmapMemObject(a: P, b: P, c: P, d: u32, e: P, f: P) -> i32;
    clEnqueueMigrateMemObjects(a: P, b: u32, c: P, d: u64, e: u32, f: P, g: P) -> i32;
    clEnqueueNDRangeKernel(a: P, b: P, c: u32, d: P, e: P, f: P, g: u32, h: P, i: P) -> i32;
    clEnqueueTask(a: P, b: P, c: u32, d: P, e: P) -> i32;
    clEnqueueMarkerWithWaitList(a: P, b: u32, c: P, d: P) -> i32;
    clEnqueueBarrierWithWaitList(a: P, b: u32, c: P, d: P) -> i32;
    clGetExtensionFunctionAddressForPlatform(a: P, b: P) -> P;
    clCreateFromGLBuffer(a: P, b: u64, c: u32, d: P) -> P;
    clCreateFromGLTexture(a: P, b: u64, c: u32, d: i32, e: u32, f: P) -> P;
    clCreateFromGLRenderbuffer(a: P, b: u64, c: u32, d: P) -> P;
    clEnqueueAcquireGLObjects(a: P, b: u32, c: P, d: u32, e: P, f: P) -> i32;
    clEnqueueReleaseGLObjects(a: P, b: u32, c: P, d: u32, e: P, f: P) -> i32;
    clCreateFromGLTexture2D(a: P, b: u64, c: u32, d: i32, e: u32, f: P) -> P;
    clCreateFromGLTexture3D(a: P, b: u64, c: u32, d: i32, e: u32, f: P) -> P;
}
