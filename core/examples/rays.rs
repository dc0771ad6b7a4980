//! Picks a triangle with rays, from plain arrays such as any math library gives.

use ghostlight_core::ray::{Bvh, Geometry, Hit, Ray};
use ghostlight_core::{Cpu, Error, Serial, bytemuck};

fn main() -> Result<(), Error> {
    let corners: [[f32; 3]; 3] = [[-1.0, -1.0, -5.0], [1.0, -1.0, -5.0], [0.0, 1.0, -5.0]];
    let bvh = Bvh::build(
        Cpu::serial(),
        Geometry::of_triangles(bytemuck::cast_slice(&corners), &[[0, 1, 2]]),
    )?;
    let rays = [0.0, 3.0].map(|x| Ray::new([x, 0.0, 0.0].into(), [0.0, 0.0, -1.0].into()));
    let mut hits = [Hit::MISS; 2];
    bvh.closest_batch(&Serial, &rays, &mut hits)?;
    assert_eq!(hits.map(|hit| hit.t), [5.0, f32::INFINITY]);
    println!("{hits:?}");
    Ok(())
}
