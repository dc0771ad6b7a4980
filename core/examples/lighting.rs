//! Lights a wall from a sky, through a probe in the shadow of a boulder.

use ghostlight_core::probes::{ProbeField, Schedule, Updates};
use ghostlight_core::ray::{Bvh, Geometry, Sphere};
use ghostlight_core::{
    Cpu, Error,
    glam::{Vec3, vec3},
    sky::Sky,
};

fn main() -> Result<(), Error> {
    let cpu = Cpu::serial();
    let boulder = Bvh::build(cpu, Geometry::of_spheres(&[Sphere::new(vec3(2.2, 0.0, 0.0), 2.0)]))?;
    let (mut probes, mut schedule) =
        (ProbeField::new(&[Vec3::ZERO])?, Schedule::new(Updates::TwoTiers));
    for step in 0..60 {
        let sky =
            Sky { sun_direction: vec3(0.0, 0.5 + 0.001 * step as f32, 1.0), ..Sky::default() };
        probes.update(cpu, &boulder, &schedule.step(&sky.light()?));
    }
    let light = probes.packed()[0].unpack();
    let [open, hidden] = [Vec3::NEG_X, Vec3::X].map(|normal| light.irradiance(normal));
    assert!(open.y > 2.0 * hidden.y);
    println!("facing away from the boulder {open}, and toward it {hidden}");
    Ok(())
}
