//! Some work for each family, at the target's best SIMD level.

use ghostlight_core::bytemuck::{Pod, cast_slice};
use ghostlight_core::glam::{Mat4, Quat, Vec3, vec2};
use ghostlight_core::image::{Channels, Filter, Image, ImageMut, Sampling};
use ghostlight_core::mesh::{
    Culling, Influence, Instance, Lod, Skin, Transform, Vertices, VerticesMut,
};
use ghostlight_core::ray::{Camera, ghost::Ghost};
use ghostlight_core::sampling::{Fibonacci, random_bits};
use ghostlight_core::sh::{Bands, Sh, Source};
use ghostlight_core::{Cpu, Error, frame::Size, math, probes::Packed36, sky::Sky};

type Report<'a> = &'a dyn Fn(&str, u64);

const COUNT: usize = 301;
const PIXELS: usize = 47 * 31;
const CAMERA: Camera = Camera::new(Vec3::new(0.3, 0.2, 3.0), Vec3::Y, 1.2);

fn hash<T: Pod>(values: &[T]) -> u64 {
    xxhash_rust::xxh64::xxh64(cast_slice(values), 0)
}

pub fn run(report: Report<'_>) -> Result<(), Error> {
    let (cpu, size, mut pixels) = (Cpu::serial(), Size::new(47, 31)?, [0; PIXELS]);
    let mut points = [Vec3::ZERO; COUNT];
    Fibonacci::Sphere.fill(cpu, &mut points)?;
    report("sampling", hash(&points));
    let functions = |Vec3 { x, y, z }| {
        [math::sin_cos(x * 99.0).0, math::exp(y * 30.0), math::pow(x.abs(), z), math::atan2(y, z)]
    };
    report("math", hash(&points.map(functions)));
    Ghost::at_time(1.0).frame(&Ghost::CAMERA, size, 2)?.render(cpu, &mut pixels)?;
    report("ghost", hash(&pixels));

    let sky = Sky { sun_direction: Vec3::new(0.2, 0.15, -1.0), cloud_cover: 0.6, ..Sky::default() }
        .light()?;
    pixels.fill(0);
    sky.frame(&CAMERA, size, 9.0)?.paint(cpu, &mut pixels)?;
    report("sky", hash(&pixels));
    let light = points.map(|direction| sky.radiance(Vec3::ZERO, direction));
    let sh = Sh::project(cpu, Bands::L3, Source::Samples(COUNT), &points, &light)?.deringed(cpu);
    report("sh", hash(sh.coefficients()) ^ hash(&[Packed36::new(&sh)]));

    let joint = |at: usize| Transform {
        translation: points[at],
        rotation: Quat::from_vec4(points[9 * at].extend(1.0)),
        scale: Vec3::ONE,
    };
    let palette: [Mat4; 8] = core::array::from_fn(|at| joint(at).to_affine().into());
    let influences = points
        .map(|point| Influence { joints: [0, 3, 5, 7], weights: point.abs().extend(0.1).into() });
    let (mut positions, mut normals) = (points, points);
    let posed = VerticesMut { positions: &mut positions, normals: &mut normals };
    Skin::new(&influences, 1)?.apply(
        cpu,
        &palette,
        Vertices { positions: &points, normals: &points },
        posed,
    )?;
    report("skin", hash(&[positions, normals]));
    let (instances, mut levels) =
        (positions.map(|position| Instance { position, ..Instance::IDENTITY }), [0; COUNT]);
    Culling::new(&Mat4::IDENTITY, Vec3::Z, 0.3, Lod::new(&[0.0, 1.0, 1.5], 0.1)?)?.choose(
        cpu,
        &instances,
        &mut levels,
    )?;
    report("lod", hash(&levels));

    let (noise, mut scratch) =
        (core::array::from_fn::<_, PIXELS, _>(|at| random_bits(1, at as u32, 0)), [0; 8192]);
    let turn =
        Filter::Rotate { angle: 0.5, center: Some(vec2(20.0, 9.0)), sampling: Sampling::Bilinear };
    for filter in [
        Filter::Box { width: 3 },
        Filter::Box { width: 9 },
        Filter::Gaussian { sigma: 1.2 },
        Filter::Gaussian { sigma: 4.0 },
        turn,
    ] {
        for channels in [Channels::Four, Channels::Rgba] {
            let mut filtered = [0u8; 4 * PIXELS];
            filter.apply(
                cpu,
                Image::new::<u8>(cast_slice(&noise), size, channels)?,
                &mut ImageMut::new(&mut filtered, size, channels)?,
                &mut scratch,
            )?;
            report("filter", hash(&filtered));
        }
    }
    #[cfg(feature = "alloc")]
    with_an_allocator(report, &points, size, &sky)?;
    Ok(())
}

#[cfg(feature = "alloc")]
fn with_an_allocator(
    report: Report<'_>,
    points: &[Vec3; COUNT],
    size: Size,
    sky: &ghostlight_core::sky::SkyLight,
) -> Result<(), Error> {
    use ghostlight_core::glam::{UVec2, uvec2};
    use ghostlight_core::mesh::{Mesh, Triangles};
    use ghostlight_core::path::{Grid, Moves, Query, Search};
    use ghostlight_core::physics::{Body, Settings, World};
    use ghostlight_core::probes::{ProbeField, Schedule, Updates};
    use ghostlight_core::raster::{Draw, Rasterizer, Stage, Style};
    use ghostlight_core::ray::{Bvh, Geometry, Hit, Ray, Sphere, trace};

    let (cpu, mut pixels) = (Cpu::serial(), [0; PIXELS]);
    let triangles: [[u32; 3]; 200] =
        core::array::from_fn(|at| [0, 21, 34].map(|step| at as u32 + step));
    let spheres = points.map(|point| Sphere::new(point * 1.5, 0.06));
    let bvh =
        Bvh::build(cpu, Geometry { spheres: &spheres, positions: points, triangles: &triangles })?;
    let mut hits = [Hit::MISS; COUNT];
    bvh.closest_batch(
        cpu.executor,
        &points.map(|point| Ray::new(Vec3::splat(0.2), point)),
        &mut hits,
    )?;
    report("rays", hash(&hits));
    let mut probes = ProbeField::new(&points.map(|point| point * 1.2)[..40])?;
    probes.update(cpu, &bvh, &Schedule::new(Updates::All).step(sky));
    report("probes", hash(probes.packed()));

    let draw = Draw::new(
        Mesh { colors: points, ..Mesh::new(points, Triangles::List(&triangles)) },
        Style::default(),
    );
    Rasterizer::default().render(
        cpu,
        &Stage::perspective(&CAMERA, 0.1, size)?,
        &[draw],
        &mut pixels,
    )?;
    report("raster", hash(&pixels));
    let mut scene = trace::World::default();
    let metal = scene.add_material(trace::Material {
        mirror: Vec3::splat(0.4),
        roughness: 0.2,
        ..trace::Material::diffuse(Vec3::ONE)
    });
    spheres.into_iter().for_each(|sphere| scene.add_sphere(sphere, metal));
    scene.lights.push(trace::Light::directional(Vec3::ONE, Vec3::ONE));
    let frame = scene.look.frame(&CAMERA, size, trace::Samples::all(3))?;
    trace::Tracer::new(cpu, scene)?.render(cpu.executor, &frame, None, &mut pixels)?;
    report("trace", hash(&pixels));

    let mut world = World::new(Settings::for_bodies(COUNT + 1))?;
    world.add(Body::rectangle(vec2(0.0, -11.0), vec2(50.0, 1.0), Body::STATIC))?;
    for point in points {
        world.add(Body {
            restitution: 0.3,
            ..Body::circle(point.truncate() * 9.0, 0.4 + 0.1 * point.z, 1.0)
        })?;
    }
    (0..200).try_for_each(|_| world.step(cpu))?;
    report("physics", hash(world.bodies()));
    let mut grid = Grid::new(
        47,
        31,
        &core::array::from_fn::<_, PIXELS, _>(|at| (random_bits(2, at as u32, 0) % 6).min(1) as u8),
    )?;
    let (query, mut cells) = (Query::new(uvec2(2, 2), uvec2(46, 30)), [UVec2::ZERO; PIXELS]);
    grid.set(query.from, 1)?;
    let mut search = Search::new(&grid)?;
    search.find_nearest(&grid, Moves::Eight.into(), query)?;
    report("path", hash(search.cells(&mut cells)?));
    Ok(())
}
