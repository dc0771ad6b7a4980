use ghostlight_core::mesh::{
    Bone, CULLED, Culling, Influence, Instance, Lod, Skeleton, Skin, Transform,
};
use ghostlight_core::raster::Stage;
use ghostlight_core::ray::Camera;
use ghostlight_scenes::backend::{Memory, Meshes};
use ghostlight_scenes::builtin::Draws;
use ghostlight_tests::{on_every_backend, size};
use glam::{Affine3, DMat4, Mat4, Quat, Vec3, vec3};

fn bits(vectors: Vec<Vec3>) -> Vec<[u32; 3]> {
    bytemuck::cast_vec(vectors)
}

fn random_transform(index: usize) -> Affine3 {
    let mut draws = Draws::new(1, index);
    Transform {
        translation: draws.in_cube(),
        rotation: Quat::from_vec4(draws.in_cube().extend(0.7)),
        scale: draws.in_cube() + 1.5,
    }
    .to_affine()
}

#[test]
fn skinning_and_transforms_agree_with_float64() {
    let palette: Vec<Mat4> = (0..90).map(|joint| random_transform(joint).into()).collect();
    let mirrored = random_transform(9) * Affine3::from_scale(vec3(-1.0, 1.0, 1.0));
    // Joints that are few, that drift along the palette, and that are scattered over it.
    for (count, sets, drift, spread) in
        [(1, 1, 0, 9.0), (9001, 1, 70, 20.0), (999, 1, 0, 90.0), (77, 2, 0, 9.0)]
    {
        let draws = |count| (0..count).map(|index| Draws::new(2, index));
        let rest: [Vec<_>; 2] = [
            draws(count).map(|mut draws| draws.in_cube()).collect(),
            draws(count).map(|mut draws| draws.direction()).collect(),
        ];
        let influence = |(index, mut draws): (usize, Draws)| Influence {
            joints: [(); 4]
                .map(|()| (index * drift / count) as u16 + draws.range(0.0, spread) as u16),
            weights: [(); 4].map(|()| draws.unit()),
        };
        let influences: Vec<_> = draws(count * sets).enumerate().map(influence).collect();
        let [positions, normals, moved, turned] = on_every_backend!("skinning", backend => {
            let from = [backend.upload(&rest[0])?, backend.upload(&rest[1])?];
            let [mut a, mut b, mut c, mut d] = [(); 4].map(|()| backend.buffer(count).unwrap());
            backend.pose(&backend.skin(&influences, sets)?, &backend.upload(&palette)?, from.each_ref(), [&mut a, &mut b])?;
            backend.transform(&mirrored, from.each_ref(), [&mut c, &mut d])?;
            Ok([a, b, c, d].map(|buffer| bits(backend.download(&buffer).unwrap())))
        });
        for (vertex, own) in influences.chunks(sets).enumerate() {
            let terms = || {
                own.iter().flat_map(|influence| {
                    influence.joints.into_iter().zip(influence.weights.map(f64::from))
                })
            };
            let blend = terms()
                .map(|(joint, weight)| palette[usize::from(joint)].as_dmat4() * weight)
                .sum::<DMat4>()
                / terms().map(|term| term.1).sum::<f64>();
            let (position, normal, rigid) = (
                rest[0][vertex].as_dvec3(),
                rest[1][vertex].as_dvec3(),
                Mat4::from(mirrored).as_dmat4(),
            );
            let expected = [
                blend * position.extend(1.0),
                blend * normal.extend(0.0),
                rigid * position.extend(1.0),
                rigid.inverse().transpose() * normal.extend(0.0),
            ];
            for (which, (found, expected)) in
                [&positions, &normals, &moved, &turned].into_iter().zip(expected).enumerate()
            {
                let expected = if which % 2 == 1 {
                    expected.truncate().normalize()
                } else {
                    expected.truncate()
                };
                assert!(
                    Vec3::from(found[vertex].map(f32::from_bits))
                        .as_dvec3()
                        .abs_diff_eq(expected, 2e-5)
                );
            }
        }
    }
    assert!(Skin::new(&[Influence::default()], 1).is_err());
}

#[test]
fn bones_come_in_any_order_and_a_cycle_is_refused() {
    let skeleton = |parents: &[Option<usize>]| {
        Skeleton::new(
            parents
                .iter()
                .enumerate()
                .map(|(index, &parent)| Bone { name: format!("b{index}"), parent })
                .collect(),
        )
    };
    let mut transforms = [Affine3::from_translation(Vec3::X); 4];
    let shuffled = skeleton(&[Some(2), None, Some(3), Some(1)]).unwrap();
    shuffled.to_world(&mut transforms).unwrap();
    assert_eq!(
        (transforms.map(|transform| transform.translation.x), shuffled.find("b2")),
        ([4.0, 1.0, 3.0, 2.0], Some(2))
    );
    assert!(skeleton(&[None, Some(2), Some(1)]).unwrap_err().to_string().contains("cycle"));
    assert!(skeleton(&[Some(1)]).is_err());
    assert!(
        skeleton(&(1..=200_000).map(|next| (next < 200_000).then_some(next)).collect::<Vec<_>>())
            .is_ok()
    );
}

#[test]
fn levels_come_in_any_order_and_hysteresis_holds_them() {
    let lod = Lod::new(&[50.0, 2.0, 10.0], 0.1).unwrap();
    assert_eq!(
        [0.0, 9.99, 10.0, 49.0, 50.0, 1e9].map(|distance| lod.level(distance, None)),
        [1, 1, 2, 2, 0, 0]
    );
    assert_eq!([8.9, 9.1, 54.0, 56.0].map(|distance| lod.level(distance, Some(2))), [1, 2, 2, 0]);
}

#[test]
fn culling_keeps_every_instance_that_reaches_into_the_view() {
    let (camera, lod) = (
        Camera::new(Vec3::ZERO, Vec3::NEG_Z, 90f32.to_radians()),
        Lod::new(&[9.0, 0.0], 0.0).unwrap(),
    );
    let culling = Culling::new(
        &Stage::perspective(&camera, 1.0, size(9, 9)).unwrap().to_clip,
        Vec3::ZERO,
        0.5,
        lod,
    )
    .unwrap();
    let instances: Vec<_> = (0..20_003)
        .map(|index| {
            Instance::new(
                Draws::new(3, index).in_cube() * 12.0,
                Quat::IDENTITY,
                1.0 + (index % 3) as f32,
            )
        })
        .collect();
    let levels = on_every_backend!("culling", backend => {
        let mut levels = backend.upload(&vec![CULLED; instances.len()])?;
        backend.choose_levels(&culling, &backend.upload(&instances)?, &mut levels)?;
        backend.download(&levels)
    });
    for (Instance { position: p, scale, .. }, level) in instances.into_iter().zip(levels) {
        let outside =
            ((p.x.abs().max(p.y.abs()) + p.z) * 0.5f32.sqrt()).max(p.z + 1.0) - scale * 0.5;
        assert!(
            outside.abs() < 1e-4
                || level == if outside > 0.0 { CULLED } else { u8::from(p.length() < 9.0) }
        );
    }
}
