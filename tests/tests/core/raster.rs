use ghostlight_core::mesh::{Instance, Mesh, Triangles};
use ghostlight_core::raster::{Draw, Paint, Rasterizer, Stage, Style};
use ghostlight_core::ray::{Bvh, Camera, Geometry};
use ghostlight_core::{Cpu, Rayon};
use ghostlight_gpu::{DeviceInfo, Gpu};
use ghostlight_scenes::backend::{Backend, Batch, Host, MeshData};
use ghostlight_scenes::builtin::Draws;
use ghostlight_scenes::{Device, Renderer, Scene};
use ghostlight_tests::{on_every_backend, opencl_devices, rgb, same_everywhere, seeded, size};
use glam::{Mat4, Quat, Vec3, vec3, vec4};
use proptest::prelude::*;

const SIDE: u32 = 64;

/// X and Y are pixels from the top left, and Z is the depth.
fn pixel_stage() -> Stage {
    let step = 2.0 / SIDE as f32;
    Stage::new(
        size(SIDE, SIDE),
        Mat4::from_cols(
            vec4(step, 0.0, 0.0, 0.0),
            vec4(0.0, -step, 0.0, 0.0),
            vec4(0.0, 0.0, 1.0, 0.0),
            vec4(-1.0, 1.0, 0.0, 1.0),
        ),
    )
}

fn covered(stage: &Stage, corners: [Vec3; 3]) -> Vec<bool> {
    let mut pixels = vec![0; stage.size.pixels()];
    Rasterizer::default()
        .render(
            Cpu::serial(),
            stage,
            &[Draw::new(Mesh::new(&corners, Triangles::Fan), Style::default())],
            &mut pixels,
        )
        .unwrap();
    pixels.into_iter().map(|pixel| pixel == 0xffff_ffff).collect()
}

fn draw<B: Backend>(
    backend: &B,
    stage: &Stage,
    mesh: &MeshData,
    instances: &[Instance],
    style: Style,
) -> anyhow::Result<Vec<u32>> {
    let mut pixels = backend.buffer(stage.size.pixels())?;
    backend.rasterize(
        &mut backend.rasterizer()?,
        stage,
        [&Batch::new(backend, mesh, instances, style)?],
        &mut pixels,
    )?;
    backend.download(&pixels)
}

proptest! {
    #![proptest_config(seeded(1500))]

    /// Coarse steps put many centres exactly on edges, and fine ones make slivers.
    #[test]
    fn coverage_is_that_of_exact_arithmetic(points in prop::array::uniform3((-40..170i64, -40..170i64)), step in prop_oneof![Just(128i64), Just(97), Just(5), Just(9000)], sliver: bool) {
        let mut points = points.map(|(x, y)| (x * step, y * step));
        if sliver {
            points[2] = (points[1].0 + points[2].0 / step / 8, points[1].1 + points[2].1 / step / 8);
        }
        let found = covered(&pixel_stage(), points.map(|(x, y)| vec3(x as f32 / 256.0, y as f32 / 256.0, 0.5)));
        for (at, found) in (0..).zip(found) {
            // The top-left rule is a centre nudged right, and by far less down.
            let (x, y) = ((i128::from(at % SIDE * 256 + 128) << 60) + (1 << 30), (i128::from(at / SIDE * 256 + 128) << 60) + 1);
            let sides = [0, 1, 2].map(|corner| {
                let (from, to) = (points[corner], points[(corner + 1) % 3]);
                (i128::from(to.0 - from.0) * (y - (i128::from(from.1) << 60)) - i128::from(to.1 - from.1) * (x - (i128::from(from.0) << 60))).signum()
            });
            prop_assert_eq!(found, sides == [1; 3] || sides == [-1; 3], "at {}", at);
        }
    }
}

#[test]
fn a_floor_cut_by_the_near_plane_and_the_guard_band_covers_each_pixel_once() {
    let stage = Stage::perspective(
        &Camera::new(vec3(0.1, 0.3, 0.2), vec3(0.3, -0.4, -0.2), 1.2),
        0.001,
        size(SIDE, SIDE),
    )
    .unwrap();
    let point = |x: usize, z: usize| {
        (vec3(x as f32 - 3.0, 0.0, z as f32 - 3.0)
            + Draws::new(1, x * 7 + z).in_cube() * vec3(0.2, 0.0, 0.2))
        .map(|v| v * v * v * 4.0)
    };
    let mut counts = vec![0; stage.size.pixels()];
    for (x, z) in (0..36).map(|cell| (cell % 6, cell / 6)) {
        for corners in [
            [point(x, z), point(x + 1, z), point(x + 1, z + 1)],
            [point(x, z), point(x, z + 1), point(x + 1, z + 1)],
        ] {
            counts
                .iter_mut()
                .zip(covered(&stage, corners))
                .for_each(|(count, covered)| *count += u32::from(covered));
        }
    }
    assert!(counts.iter().all(|&count| count == 1));
}

/// Triangles of every size around and through the camera.
fn soup() -> (Camera, MeshData) {
    let mut mesh = MeshData::default();
    for index in 0..900 {
        let mut draws = Draws::new(2, index);
        let (center, reach) =
            (draws.in_cube() * 3.0, if index < 4 { 9.0 } else { draws.unit().powi(3) });
        mesh.positions.extend([(); 3].map(|()| center + draws.in_cube() * reach));
        mesh.uvs.extend([(); 3].map(|()| draws.in_cube().abs().truncate()));
        mesh.colors.extend([(); 3].map(|()| draws.in_cube().abs()));
        mesh.triangles.push([0, 1, 2].map(|corner| 3 * index as u32 + corner));
    }
    (Camera::new(vec3(0.2, 0.1, 2.0), Vec3::ZERO, 1.3), mesh)
}

#[test]
fn depth_and_attributes_agree_with_rays() {
    let ((camera, mesh), size) = (soup(), size(301, 203));
    let (stage, tree) = (
        Stage::perspective(&camera, 0.3, size).unwrap(),
        Bvh::build(Cpu::serial(), Geometry::of_triangles(&mesh.positions, &mesh.triangles))
            .unwrap(),
    );
    let (mut rasterizer, mut pixels, forward) =
        (Rasterizer::default(), vec![0; size.pixels()], camera.axes().unwrap()[2]);
    rasterizer
        .render(
            Cpu::new(&Rayon),
            &stage,
            &[Draw::new(mesh.mesh(), Style { paint: Paint::Uv, ..Style::default() })],
            &mut pixels,
        )
        .unwrap();
    let agrees = |(at, &pixel): (u32, &u32)| {
        let mut ray =
            camera.pixel_rays(size).unwrap().ray((at % 301) as f32 + 0.5, (at / 301) as f32 + 0.5);
        ray.t_min = 0.3 / ray.direction.dot(forward);
        let (hit, fragment) = (tree.closest(&ray), rasterizer.fragment(at % 301, at / 301));
        let Some((hit, fragment)) = hit.zip(fragment) else {
            return hit.is_none() && fragment.is_none();
        };
        let [a, b, c] =
            mesh.triangles[hit.primitive as usize].map(|vertex| mesh.uvs[vertex as usize]);
        let uv = (a + (b - a) * hit.u + (c - a) * hit.v) * 255.0;
        fragment.triangle == hit.primitive as usize
            && (fragment.depth * hit.t / ray.t_min - 1.0).abs() < 1e-3
            && uv.abs_diff_eq(glam::vec2(rgb(pixel)[0].into(), rgb(pixel)[1].into()), 1.5)
    };
    // Snapping moves an edge across a few centres.
    assert!((0..).zip(&pixels).filter(|&pixel| !agrees(pixel)).count() < pixels.len() / 200);
    assert!(pixels.iter().filter(|&&pixel| pixel != stage.background).count() > pixels.len() / 2);
}

#[test]
fn instances_give_the_same_bits_everywhere_and_without_wide_atomics() {
    let (camera, mesh) = soup();
    let instances = [0.0, 0.0, 1.0, 2.0].map(|i| {
        Instance::new(Vec3::X * i, Quat::from_rotation_y(i), 1.0 - 0.2 * i).tinted(vec3(
            1.0,
            0.3 * i,
            0.5,
        ))
    });
    let Device::OpenCl(info) = opencl_devices()[0] else { unreachable!() };
    let mut plain: DeviceInfo = info.clone();
    plain.wide_atomics = false;
    for (size, paint, cull_back) in [
        (size(413, 277), Paint::Color, false),
        (size(1, 1), Paint::Uv, false),
        (size(90, 7), Paint::Lit, true),
    ] {
        let mut stage = Stage::perspective(&camera, 0.05, size).unwrap();
        (stage.lighting.sky, stage.lighting.sun, stage.lighting.sun_direction) =
            (Vec3::splat(0.4), Vec3::ONE, Vec3::Z);
        let style = Style { paint, cull_back, ..Style::default() };
        let expected =
            on_every_backend!(paint, backend => draw(backend, &stage, &mesh, &instances, style));
        assert!(
            draw(&Gpu::open(&plain, None).unwrap(), &stage, &mesh, &instances, style).unwrap()
                == expected
        );
    }
}

#[test]
fn bad_meshes_are_named_and_broken_vertices_draw_nothing() {
    let mesh = MeshData {
        positions: vec![Vec3::NAN, Vec3::INFINITY, Vec3::X * 1e38, Vec3::ONE],
        triangles: vec![[0, 2, 3], [1, 2, 3], [3, 3, 3]],
        ..MeshData::default()
    };
    let pixels = on_every_backend!("broken vertices", backend => draw(backend, &pixel_stage(), &mesh, &[Instance::IDENTITY], Style::default()));
    assert!(pixels.iter().all(|&pixel| pixel == 0xff00_0000));
    let error = |mesh| {
        draw(&Host::serial(), &pixel_stage(), &mesh, &[Instance::IDENTITY], Style::default())
            .unwrap_err()
            .to_string()
    };
    assert!(
        error(MeshData { triangles: vec![[0, 1, 2], [0, 1, 4]], ..mesh.clone() })
            .starts_with("triangle 1 ")
    );
    assert!(error(MeshData { colors: vec![Vec3::ONE], ..mesh }).starts_with("colors"));
}

fn circle(device: Device, strategy: f32, segments: f32) -> anyhow::Result<Vec<u32>> {
    let mut scene = Scene::open("circle".as_ref())?;
    scene.set("strategy", strategy).and(scene.set("segments", segments))?;
    let view = scene.view();
    Ok(Renderer::new(scene.into(), device)?.render(&view)?.pixels.to_vec())
}

#[test]
fn the_full_circle_has_no_holes_and_the_colours_of_its_chords() {
    let pixels = circle(Device::cpu(), 5.0, 3e6).unwrap();
    assert!(pixels == circle(opencl_devices()[0], 5.0, 3e6).unwrap());
    for (at, &pixel) in pixels.iter().enumerate() {
        let point = glam::dvec2((at % 800) as f64 - 399.5, 399.5 - (at / 800) as f64) / 320.0;
        // The chord from vertex 0 through the point ends on the rim.
        let along = point - glam::DVec2::X;
        let share = along.length_squared() / (-2.0 * along.x);
        let end = (glam::DVec2::X + along / share).to_angle().rem_euclid(std::f64::consts::TAU)
            / std::f64::consts::TAU;
        let expected = if point.length() < 1.0 {
            [(point.x + 1.0) / 2.0, (point.y + 1.0) / 2.0, end * share]
        } else {
            [0.0; 3]
        };
        let right = rgb(pixel)
            .iter()
            .zip(expected)
            .all(|(&found, expected)| (f64::from(found) - expected * 255.0).abs() < 3.0);
        assert!(
            right || (point.length() - 1.0).abs() < 1e-4,
            "at {point}: {:?}, not {expected:?}",
            rgb(pixel)
        );
    }
}

#[test]
fn the_five_strategies_draw_the_same_circle() {
    let [one, two, three, four, five] = [1.0, 2.0, 3.0, 4.0, 5.0]
        .map(|strategy| same_everywhere(strategy, |device| circle(device, strategy, 777.0)));
    assert!(one == two && three == five && four == five);
    assert!(one.iter().zip(five).all(
        |(&plain, coloured)| plain == if coloured == 0xff00_0000 { coloured } else { u32::MAX }
    ));
}
