//! The little of Embree 4's C interface that the comparisons need.

use anyhow::{Context, Result, ensure};
use bytemuck::Zeroable;
use ghostlight_core::ray::{Geometry, Ray};
use libloading::Library;
use std::ffi::{CString, c_char, c_void};

type Handle = *mut c_void;
type Query1 = unsafe extern "C" fn(Handle, *mut c_void, *const Arguments);
type QueryN = unsafe extern "C" fn(*const i32, Handle, *mut c_void, *const Arguments);

pub const MEDIUM_QUALITY: u32 = 1;
pub const HIGH_QUALITY: u32 = 2;

/// `RTCIntersectArguments` and `RTCOccludedArguments`.
#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    pointers: [usize; 3],
    min_width: f32,
}

/// `RTCRayHit`, `RTCRayHit8` or `RTCRayHit16`.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Packet<const N: usize> {
    pub origin: [[f32; N]; 3],
    pub t_min: [f32; N],
    pub direction: [[f32; N]; 3],
    time: [f32; N],
    /// Minus infinity after a shadow ray is blocked.
    pub t_max: [f32; N],
    mask: [u32; N],
    id_and_flags: [[u32; N]; 2],
    normal_and_uv: [[f32; N]; 5],
    pub primitive: [u32; N],
    pub geometry: [u32; N],
    instance: [[u32; N]; 2],
}

impl<const N: usize> Packet<N> {
    #[inline]
    pub fn set(&mut self, lane: usize, ray: &Ray) {
        for axis in 0..3 {
            (self.origin[axis][lane], self.direction[axis][lane]) =
                (ray.origin[axis], ray.direction[axis]);
        }
        (self.t_min[lane], self.t_max[lane]) = (ray.t_min, ray.t_max);
        (self.mask[lane], self.geometry[lane]) = (u32::MAX, u32::MAX);
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Valid<const N: usize>(pub [i32; N]);

pub struct Embree {
    /// Never closed, since its worker threads outlive the device.
    library: &'static Library,
    device: Handle,
    intersect: (Query1, QueryN, QueryN),
    occluded: (Query1, QueryN, QueryN),
}

macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $Type:ty),*) $(-> $Return:ty)?) => {
        $library.get::<unsafe extern "C" fn($($Type),*) $(-> $Return)?>(stringify!($name))?($($argument),*)
    };
}

impl Embree {
    pub fn open() -> Result<Self> {
        let settings = CString::new(format!(
            "threads={},frequency_level=simd512",
            rayon::current_num_threads()
        ))?;
        // SAFETY: the signatures are those of Embree 4's headers.
        unsafe {
            let library: &Library =
                Box::leak(Box::new(Library::new("libembree4.so.4").context("cannot open Embree")?));
            let device = call!(library, rtcNewDevice(settings.as_ptr() => *const c_char) -> Handle);
            ensure!(!device.is_null(), "Embree did not start");
            let queries = |name: &str| -> Result<_> {
                let symbol = |width| format!("{name}{width}");
                Ok((*library.get(symbol(1))?, *library.get(symbol(8))?, *library.get(symbol(16))?))
            };
            Ok(Self {
                intersect: queries("rtcIntersect")?,
                occluded: queries("rtcOccluded")?,
                library,
                device,
            })
        }
    }

    /// Builds a scene of either spheres or triangles.
    pub fn build(&self, geometry: Geometry<'_>, quality: u32) -> Result<Scene<'_>> {
        let library = &self.library;
        let buffers: &[(u32, u32, usize, &[u8])] = if geometry.spheres.is_empty() {
            &[
                (1, 0x9003, 12, bytemuck::cast_slice(geometry.positions)),
                (0, 0x5003, 12, bytemuck::cast_slice(geometry.triangles)),
            ]
        } else {
            &[(1, 0x9004, 16, bytemuck::cast_slice(geometry.spheres))]
        };
        let kind = if geometry.spheres.is_empty() { 0 } else { 50 };
        // SAFETY: as above, and each new buffer has room for the bytes copied into it.
        unsafe {
            let handle = call!(library, rtcNewScene(self.device => Handle) -> Handle);
            call!(library, rtcSetSceneBuildQuality(handle => Handle, quality => u32));
            let shape =
                call!(library, rtcNewGeometry(self.device => Handle, kind => u32) -> Handle);
            for &(role, format, stride, bytes) in buffers {
                let buffer = call!(library, rtcSetNewGeometryBuffer(
                    shape => Handle, role => u32, 0 => u32, format => u32, stride => usize, bytes.len() / stride => usize
                ) -> *mut u8);
                ensure!(!buffer.is_null(), "Embree refused a buffer");
                buffer.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            }
            call!(library, rtcCommitGeometry(shape => Handle));
            call!(library, rtcAttachGeometry(handle => Handle, shape => Handle) -> u32);
            call!(library, rtcReleaseGeometry(shape => Handle));
            call!(library, rtcCommitScene(handle => Handle));
            Ok(Scene { embree: self, handle })
        }
    }
}

pub struct Scene<'a> {
    embree: &'a Embree,
    handle: Handle,
}

// SAFETY: Embree lets any number of threads query a committed scene.
unsafe impl Sync for Scene<'_> {}

impl Scene<'_> {
    /// Traces the valid lanes of a packet of 1, 8 or 16 rays.
    #[inline]
    pub fn trace<const N: usize>(
        &self,
        any_hit: bool,
        coherent: bool,
        valid: &Valid<N>,
        packet: &mut Packet<N>,
    ) {
        let arguments = Arguments {
            flags: u32::from(coherent) << 16,
            features: u32::MAX,
            pointers: [0; 3],
            min_width: 0.0,
        };
        let (one, eight, sixteen) =
            if any_hit { self.embree.occluded } else { self.embree.intersect };
        let packet = std::ptr::from_mut(packet).cast();
        // SAFETY: the packet has the layout and alignment that the entry point of its width expects.
        unsafe {
            match N {
                1 if valid.0[0] != 0 => one(self.handle, packet, &arguments),
                8 => eight(valid.0.as_ptr(), self.handle, packet, &arguments),
                16 => sixteen(valid.0.as_ptr(), self.handle, packet, &arguments),
                _ => {}
            }
        }
    }
}

impl Drop for Scene<'_> {
    fn drop(&mut self) {
        let release = || -> Result<()> {
            // SAFETY: the scene is alive, and is not used again.
            unsafe { call!(self.embree.library, rtcReleaseScene(self.handle => Handle)) };
            Ok(())
        };
        let _ = release();
    }
}

impl Drop for Embree {
    fn drop(&mut self) {
        let release = || -> Result<()> {
            // SAFETY: every scene borrowed this, so none is left.
            unsafe { call!(self.library, rtcReleaseDevice(self.device => Handle)) };
            Ok(())
        };
        let _ = release();
    }
}
