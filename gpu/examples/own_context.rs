//! A host with its own OpenCL context: Ghostlight fills the host's buffer with directions, and the
//! host's kernel, which includes Ghostlight's math, gives the CPU's bits.

#![allow(unsafe_code)]

use ghostlight_core::{glam::Vec3, math, sampling::Fibonacci};
use ghostlight_gpu::{Buffer, Gpu, MATH_SOURCE, sh::fill_fibonacci};

const KERNEL: &str = "
kernel void glow(global const gl_vec3 *directions, global float *light) {
    light[get_global_id(0)] = gl_exp(directions[get_global_id(0)].y);
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if ghostlight_gpu::devices().is_empty() {
        return Err("this example needs an OpenCL device".into());
    }
    let mut program = ocl::Program::builder();
    program.src(MATH_SOURCE).src(KERNEL).cmplr_opt("-cl-fp32-correctly-rounded-divide-sqrt");
    let host = ocl::ProQue::builder().prog_bldr(program).dims(1024).build()?;
    let (directions, light) =
        (host.buffer_builder::<f32>().len(3 * 1024).build()?, host.create_buffer::<f32>()?);

    // SAFETY: the queue is the host's own, and alive.
    let gpu = unsafe { Gpu::from_raw_queue(host.queue().as_ptr(), None) }?;
    // SAFETY: so is the buffer.
    let mut shared = unsafe { Buffer::<Vec3>::from_raw(&gpu, directions.as_ptr(), 1024) }?;
    fill_fibonacci(&gpu, Fibonacci::Sphere, &mut shared)?;

    let kernel = host.kernel_builder("glow").arg(&directions).arg(&light).build()?;
    // SAFETY: the kernel stays within both buffers.
    unsafe { kernel.enq() }?;
    let mut results = vec![0.0; 1024];
    light.read(&mut results).enq()?;
    assert!(
        (0..)
            .zip(results)
            .all(|(index, light)| light == math::exp(Fibonacci::Sphere.point(index, 1024).y))
    );
    println!("1,024 results on {} have the CPU's bits", gpu.info().name);
    Ok(())
}
