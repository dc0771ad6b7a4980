//! Colours each pixel from the triangle that won it.

use super::fill::Tile;
use super::vertex::{Corner, Placer, to_corner};
use super::{Draw, DrawSettings, Lights, Paint};
use crate::math::color::{develop, pack_pixel};
use crate::math::lanes::{Distinct, Floats, MAX_LANES, Mask, Simd, Uints, lanes};
use crate::math::prefetch::{AHEAD, prefetch};
use crate::math::vector::Vecs;
use crate::mesh::Instances;
use glam::Vec3;

/// The triangle in each lane.
struct Corners<S: Simd> {
    /// Unset if the draw's vertices have been projected, since it then has only one.
    instance: [Uints<S>; 7],
    /// Unset if only the screen's are needed.
    positions: [Vecs<S>; 3],
    /// Set if the draw's vertices have been projected.
    screen: [Vecs<S>; 3],
    normals: [Vecs<S>; 3],
    /// Colours, or UVs.
    colors: [Vecs<S>; 3],
    lights: [Uints<S>; 3],
}

#[inline(always)]
fn fetch<S: Simd, const LIT: bool, const PROJECTED: bool>(
    (draw, screen): (&Draw<'_>, &[Vec3]),
    settings: &DrawSettings,
    ids: Uints<S>,
    mask: Mask<S>,
) -> Corners<S> {
    let (simd, mesh) = (ids.simd(), &draw.mesh);
    let shows_uv = settings.paint == Paint::Uv as u32;
    let mut all = Corners {
        instance: [Uints::splat(simd, 0x3f80_0000); 7],
        positions: [Vecs::zero(simd); 3],
        screen: [Vecs::zero(simd); 3],
        normals: [Vecs::zero(simd); 3],
        colors: [Vecs::splat(simd, if shows_uv { Vec3::ZERO } else { Vec3::ONE }); 3],
        lights: [Uints::splat(simd, u32::MAX); 3],
    };
    let mut distinct = Distinct::new(ids, mask);
    while let Some((id, same)) = distinct.take() {
        let (instance, vertices) = draw.look_up(settings, id as u32);
        if !PROJECTED {
            for (lanes, &word) in
                all.instance.iter_mut().zip(Instances::<S>::words(&draw.instances[instance]))
            {
                *lanes = Uints::splat(simd, word).only(same, *lanes);
            }
        }
        for (corner, vertex) in vertices.into_iter().enumerate() {
            if PROJECTED {
                all.screen[corner].set(same, screen[vertex]);
            }
            if LIT || !PROJECTED {
                all.positions[corner].set(same, mesh.positions[vertex]);
            }
            if let Some(&normal) = mesh.normals.get(vertex).filter(|_| LIT) {
                all.normals[corner].set(same, normal);
            }
            if let Some(color) = if shows_uv {
                mesh.uvs.get(vertex).map(|uv| uv.extend(0.0))
            } else {
                mesh.colors.get(vertex).copied()
            } {
                all.colors[corner].set(same, color);
            }
            if let Some(&light) = draw
                .lights
                .get(if settings.lights == Lights::ByVertex as u32 { vertex } else { instance })
                .filter(|_| LIT)
            {
                all.lights[corner] =
                    Uints::splat(simd, u32::from_le_bytes(light)).only(same, all.lights[corner]);
            }
        }
    }
    all
}

/// A corner relative to the pixel, times w. An unclipped triangle uses its snapped corners, since
/// a sliver's true ones need not surround the pixel.
#[inline(always)]
fn relative<S: Simd>(
    corner: &Corner<S>,
    whole: Mask<S>,
    x: Floats<S>,
    y: Floats<S>,
) -> (Floats<S>, Floats<S>) {
    let snapped = corner.project();
    (
        ((snapped.x - x) * corner.w).only(whole, corner.x - x * corner.w),
        ((snapped.y - y) * corner.w).only(whole, corner.y - y * corner.w),
    )
}

/// Projects a triangle, and gives its corners [`relative`] to the pixel.
#[inline(always)]
fn around<S: Simd>(
    settings: &DrawSettings,
    world: &[Vecs<S>; 3],
    x: Floats<S>,
    y: Floats<S>,
) -> [(Floats<S>, Floats<S>); 3] {
    let [a, b, c] = [
        to_corner(settings, world[0]),
        to_corner(settings, world[1]),
        to_corner(settings, world[2]),
    ];
    let whole = a.needs_no_clip() & b.needs_no_clip() & c.needs_no_clip();
    [relative(&a, whole, x, y), relative(&b, whole, x, y), relative(&c, whole, x, y)]
}

/// The perspective-correct weights of the second and third corners.
#[inline(always)]
fn corner_weights<S: Simd>([a, b, c]: [(Floats<S>, Floats<S>); 3]) -> [Floats<S>; 2] {
    let areas =
        Vecs::new(b.0 * c.1 - c.0 * b.1, c.0 * a.1 - a.0 * c.1, a.0 * b.1 - b.0 * a.1).abs();
    let inverse = 1.0 / (areas.x + areas.y + areas.z).max(1e-30);
    [areas.y * inverse, areas.z * inverse]
}

#[inline(always)]
fn between<S: Simd>([a, b, c]: [Vecs<S>; 3], [u, v]: [Floats<S>; 2]) -> Vecs<S> {
    a + (b - a) * u + (c - a) * v
}

#[inline(always)]
fn lit_color<S: Simd>(
    settings: &DrawSettings,
    albedo: Vecs<S>,
    point: Vecs<S>,
    normal: Vecs<S>,
    sky: Vecs<S>,
    sun: Floats<S>,
) -> Vecs<S> {
    let (light, simd) = (&settings.lighting, sun.simd());
    let view = point - settings.eye;
    let distance = view.dot(view).sqrt();
    let toward_sun = (view.dot(Vecs::splat(simd, light.sun_direction)) / distance).max(0.0);
    let glare = (toward_sun * toward_sun) * (toward_sun * toward_sun);
    let facing = normal.dot(Vecs::splat(simd, light.sun_direction));
    let direct = facing.max(0.0) + (glare * 1.5 + 0.4) * settings.translucency;
    let color = albedo
        * (sky * light.sky * (normal.y * (1.0 / 3.0) + 2.0 / 3.0) + light.sun * (sun * direct));
    let haze = (light.sun_haze - light.haze) * glare + light.haze;
    let depth = distance * light.haze_density;
    haze + (color - haze) * (1.0 / (1.0 + depth + depth * depth * 0.5))
}

#[inline(always)]
fn shade_pixels<S: Simd, const LIT: bool, const PROJECTED: bool>(
    draw: &Draw<'_>,
    settings: &DrawSettings,
    (all, placer): (&Corners<S>, &Placer<S>),
    x: Uints<S>,
    y: Uints<S>,
) -> Uints<S> {
    let world = [
        placer.place_vertex(all.positions[0]),
        placer.place_vertex(all.positions[1]),
        placer.place_vertex(all.positions[2]),
    ];
    let (x, y, [a, b, c]) = (((x << 8) + 128).to_float(), ((y << 8) + 128).to_float(), all.screen);
    let weights = corner_weights(if !PROJECTED {
        around(settings, &world, x, y)
    } else {
        [
            ((a.x - x) * a.z, (a.y - y) * a.z),
            ((b.x - x) * b.z, (b.y - y) * b.z),
            ((c.x - x) * c.z, (c.y - y) * c.z),
        ]
    });
    let color = between(all.colors, weights);
    if !LIT {
        return pack_pixel(if settings.paint == Paint::Uv as u32 {
            color
        } else {
            color * placer.instances.tint
        });
    }
    let point = between(world, weights);
    let normal = if draw.mesh.normals.is_empty() {
        let face = (world[1] - world[0]).cross(world[2] - world[0]);
        (-face).only(face.dot(point - settings.eye).gt(0.0), face)
    } else {
        placer.instances.turn(between(all.normals, weights))
    };
    let normal = normal * (1.0 / normal.dot(normal).max(1e-30).sqrt());
    let [a, b, c] = all.lights;
    let sky = between([Vecs::from_bytes(a), Vecs::from_bytes(b), Vecs::from_bytes(c)], weights);
    let sun = between(
        [Vecs::from_bytes(a >> 24), Vecs::from_bytes(b >> 24), Vecs::from_bytes(c >> 24)],
        weights,
    )
    .x;
    pack_pixel(develop(lit_color(settings, color * placer.instances.tint, point, normal, sky, sun)))
}

/// Shades one draw's pixels in a row of tiles, which starts at row `top`.
#[inline(always)]
pub(super) fn shade_row<S: Simd, const LIT: bool, const PROJECTED: bool>(
    simd: S,
    (draw, screen): (&Draw<'_>, &[Vec3]),
    settings: &DrawSettings,
    top: usize,
    (tiles, marks, mark): (&[Tile], &[u8], u8),
    pixels: &mut [u32],
) {
    let (width, mut shaded) = (settings.width as usize, [0; MAX_LANES]);
    let sole =
        if PROJECTED { Some(Placer::of_one(simd, settings, &draw.instances[0])) } else { None };
    for ((tile, marks), left) in tiles.iter().zip(marks).zip((0..).step_by(4)) {
        if marks & mark == 0 {
            continue;
        }
        prefetch(&tile.ids, AHEAD);
        for at in (0..16).step_by(lanes::<S>()) {
            let ids = Uints::load(simd, &tile.ids[at..]);
            let (x, y) = (
                (Uints::indices(simd) & 3) + left as u32,
                ((Uints::indices(simd) + at as u32) >> 2) + top as u32,
            );
            let mask = (ids - settings.first_id).lt(settings.end_id - settings.first_id)
                & x.lt(settings.width)
                & y.lt(settings.height);
            if !mask.any() {
                continue;
            }
            let corners = fetch::<S, LIT, PROJECTED>((draw, screen), settings, ids, mask);
            let placer = if let Some(placer) = sole {
                placer
            } else {
                Placer::new(settings, corners.instance)
            };
            shade_pixels::<S, LIT, PROJECTED>(draw, settings, (&corners, &placer), x, y)
                .store(&mut shaded);
            for (row, quad) in shaded[..lanes::<S>()].chunks_exact(4).enumerate() {
                let (start, mut wanted) =
                    ((at / 4 + row) * width + left, mask.bits() >> (4 * row) & 15);
                if wanted == 15 {
                    pixels[start..start + 4].copy_from_slice(quad);
                    continue;
                }
                while wanted != 0 {
                    let lane = crate::math::lanes::take_lane(&mut wanted);
                    pixels[start + lane] = quad[lane];
                }
            }
        }
    }
}
