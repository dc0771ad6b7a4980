//! Projects samples of some light onto spherical harmonics, and turns it.

use ghostlight_core::glam::{Mat3, Vec3};
use ghostlight_core::sh::{Bands, Sh, Source};
use ghostlight_core::{Cpu, Error, sampling::Fibonacci};

fn main() -> Result<(), Error> {
    let mut directions = [Vec3::ZERO; 256];
    Fibonacci::Sphere.fill(Cpu::serial(), &mut directions)?;
    let light =
        directions.map(|direction| Vec3::splat(1.0 + direction.x) * Fibonacci::Sphere.weight(256));
    let sh = Sh::project(Cpu::serial(), Bands::L2, Source::Samples(256), &directions, &light)?;
    let from_above =
        sh.rotated(&Mat3::from_cols(Vec3::Y, Vec3::NEG_X, Vec3::Z)).irradiance(Vec3::Y);
    assert!((from_above.x - 5.236).abs() < 0.01);
    println!("{from_above}");
    Ok(())
}
