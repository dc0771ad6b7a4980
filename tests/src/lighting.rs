//! The lighting batches that no scene uses, on either back end.

use anyhow::Result;
use ghostlight_core::glam::{Mat3, Vec3};
use ghostlight_core::probes::{self, Binding, Packed12, Packed36};
use ghostlight_core::ray::{Bvh, Geometry, Sphere};
use ghostlight_core::sh::{self, Bands, Transform};
use ghostlight_core::{bytemuck::Zeroable, sky::Sky};
use ghostlight_gpu::{self as gpu, Buffer};
use ghostlight_scenes::backend::{AnyBackend, Rays};
use ghostlight_scenes::{Device, builtin::Draws, checksum};

/// Sets with sharp lights, and some that are dark, negative, smooth or huge.
pub fn sets(bands: Bands, count: usize) -> Vec<Vec3> {
    let set = |index: usize| {
        let (mut draws, mut light) = (Draws::new(3, index), sh::Sh::zero(bands));
        let strength = [1.0, 1e-4, 3e7, 0.0, -1.0, 1e25][index % 6];
        (0..=index % 3)
            .for_each(|_| light.add_light(draws.direction(), draws.in_cube().abs() * strength));
        light.all[0] *= if index % 7 == 6 { 20.0 } else { 1.0 };
        light.coefficients().to_vec()
    };
    (0..count).flat_map(set).collect()
}

/// A checksum for each batch. `count` is the number of sets that are deringed; the other batches
/// are larger.
pub fn batches(device: Device, count: usize) -> Result<Vec<u64>> {
    let transforms = [
        Transform::rotation(&Mat3::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 1.0)),
        Transform::light(Vec3::Y, Vec3::ONE),
        Transform::other_signs(),
        Transform::convolution(),
    ];
    let (many, sky) = (37 * count, Sky::default().light()?);
    let mut unpacked = sets(Bands::L2, many);
    unpacked[9..12].copy_from_slice(&[Vec3::NAN, Vec3::INFINITY, Vec3::NAN]);
    let directions: Vec<_> = (0..many).map(|index| Draws::new(4, index).direction()).collect();
    // A lattice, so that many distances tie.
    let points: Vec<_> =
        (0..4 * many).map(|index| (Draws::new(5, index).in_cube() * 6.0).round()).collect();
    let spheres = [Sphere::new(Vec3::splat(0.5), 2.2), Sphere::new(Vec3::X * 4.5, 1.1)];
    let (occluders, mut sums) = (Geometry::of_spheres(&spheres), Vec::new());
    match AnyBackend::open(device)? {
        AnyBackend::Host(cpu) => {
            for bands in [Bands::L2, Bands::L3] {
                let (mut few, mut all) = (sets(bands, count), sets(bands, many));
                sh::dering_batch(cpu, bands, &mut few)?;
                transforms.iter().try_for_each(|each| each.apply(cpu, bands, &mut all))?;
                sums.extend([checksum(&few), checksum(&all)]);
            }
            let (mut large, mut small) =
                (vec![Packed36::zeroed(); many], vec![Packed12::zeroed(); many]);
            Packed36::pack_batch(cpu, &unpacked, &mut large)?;
            Packed12::pack_batch(cpu, &unpacked, &mut small)?;
            Packed36::unpack_batch(cpu, &large, &mut unpacked)?;
            sums.extend([checksum(&large), checksum(&small), checksum(&unpacked)]);
            Packed12::unpack_batch(cpu, &small, &mut unpacked)?;
            let (mut seen, mut bindings) =
                (vec![Vec3::ZERO; many], vec![Binding::zeroed(); points.len()]);
            sky.radiance_batch(cpu, Vec3::X, &directions, &mut seen)?;
            let places = probes::place(cpu.executor, &points, many / 2)?;
            probes::bind(
                cpu.executor,
                &places,
                &Bvh::build(cpu, occluders)?,
                &points,
                &mut bindings,
            )?;
            sums.extend([
                checksum(&unpacked),
                checksum(&seen),
                checksum(&places),
                checksum(&bindings),
            ]);
        }
        AnyBackend::OpenCl(device) => {
            let upload = |values: &[Vec3]| Buffer::from_slice(&device, values);
            for bands in [Bands::L2, Bands::L3] {
                let (mut few, mut all) =
                    (upload(&sets(bands, count))?, upload(&sets(bands, many))?);
                gpu::sh::dering_batch(&device, bands, &mut few)?;
                transforms.iter().try_for_each(|each| {
                    gpu::sh::transform_batch(&device, each, bands, &mut all)
                })?;
                sums.extend([checksum(&few.to_vec()?), checksum(&all.to_vec()?)]);
            }
            let (mut unpacked, mut seen) = (upload(&unpacked)?, Buffer::new(&device, many)?);
            let (mut large, mut small) =
                (Buffer::<Packed36>::new(&device, many)?, Buffer::<Packed12>::new(&device, many)?);
            gpu::probes::pack_batch(&unpacked, &mut large)?;
            gpu::probes::pack_batch(&unpacked, &mut small)?;
            gpu::probes::unpack_batch(&large, &mut unpacked)?;
            sums.extend([
                checksum(&large.to_vec()?),
                checksum(&small.to_vec()?),
                checksum(&unpacked.to_vec()?),
            ]);
            gpu::probes::unpack_batch(&small, &mut unpacked)?;
            gpu::sky::radiance_batch(&device, &sky, Vec3::X, &upload(&directions)?, &mut seen)?;
            let (places, mut bindings) = (
                gpu::probes::place(&device, &points, many / 2)?,
                Buffer::new(&device, points.len())?,
            );
            gpu::probes::bind(
                &places,
                &device.build_bvh(occluders)?,
                &upload(&points)?,
                &mut bindings,
            )?;
            let [unpacked, seen] =
                [unpacked.to_vec()?, seen.to_vec()?].map(|values| checksum(&values));
            sums.extend([unpacked, seen, checksum(&places), checksum(&bindings.to_vec()?)]);
        }
    }
    Ok(sums)
}
