//! The ground, the mountains and the trees.

use super::leaves::SPRAY;
use crate::backend::MeshData;
use crate::builtin::{Draws, around_y, gradient};
use ghostlight_core::math::{atan2, exp, sin_cos};
use ghostlight_core::ray::{Geometry, Sphere};
use ghostlight_core::{mesh::Instance, sampling::random_unit};
use glam::{Quat, Vec3, vec3};
use std::f32::consts::TAU;

const RINGS: u32 = 40;
const GROVES: usize = 22;
/// The trees that frame the first view: X, Z and height.
const NEAR_TREES: [[f32; 3]; 4] =
    [[-11.5, -17.0, 10.5], [-24.0, -36.0, 8.5], [27.0, -44.0, 11.0], [35.0, -50.0, 8.0]];

/// Smooth noise from 0 to 1, with features about 1 across.
pub(super) fn noise(seed: u32, x: f32, z: f32) -> f32 {
    let (left, near) = (x.floor(), z.floor());
    let ease = |share: f32| share * share * (3.0 - 2.0 * share);
    let [a, b] = [near, near + 1.0].map(|row| {
        let [a, b] = [left, left + 1.0]
            .map(|column| random_unit(seed, column as i32 as u32, row as i32 as u32));
        a + (b - a) * ease(x - left)
    });
    a + (b - a) * ease(z - near)
}

/// The height of the ground within the meadow.
pub(super) fn swell(x: f32, z: f32) -> f32 {
    let [(a, _), (b, _)] = [x * 0.047 + z * 0.021 - 2.2, z * 0.058 - x * 0.017].map(sin_cos);
    a * 1.1 + b * 0.9 + 0.89
}

pub(super) fn height(x: f32, z: f32) -> f32 {
    let distance = (x * x + z * z).sqrt();
    let beyond = |from: f32, span: f32| ((distance - from) / span).clamp(0.0, 1.0);
    let ridge = |size: f32| 1.0 - (2.0 * noise(2, x / size, z / size) - 1.0).abs();
    let peaks = ridge(1100.0) * ridge(1100.0) * 330.0 + ridge(420.0) * 150.0 + ridge(150.0) * 60.0;
    swell(x, z)
        + beyond(110.0, 300.0) * (noise(1, x / 170.0, z / 170.0) * 42.0 - 10.0)
        + beyond(600.0, 2200.0) * peaks
}

/// A turn about Y.
pub(super) fn turn(angle: f32) -> Quat {
    let (sin, cos) = sin_cos(0.5 * angle);
    Quat::from_xyzw(0.0, sin, 0.0, cos)
}

/// What hides the sky and the sun, and the leaves that clothe it.
#[derive(Default)]
pub struct Land {
    /// The ground and the trunks.
    pub(super) mesh: MeshData,
    /// The dense hearts of the crowns, which are not drawn.
    crowns: Vec<Sphere>,
    pub(super) foliage: Vec<Instance>,
}

impl Land {
    /// Makes the land of the `meadow` scene.
    pub fn generate() -> Self {
        let mut land = Self::default();
        land.add_ground();
        let groves = (0..3 * GROVES).map(|tree| {
            let (mut grove, mut own) = (Draws::new(31, tree / 3), Draws::new(32, tree));
            let place = around_y(grove.range(0.0, TAU), grove.range(70.0, 260.0), 0.0)
                + own.in_cube() * 11.0;
            [place.x, place.z, own.range(7.0, 13.0)]
        });
        for (index, [x, z, tall]) in NEAR_TREES.into_iter().chain(groves).enumerate() {
            land.add_tree(vec3(x, height(x, z) - 0.3, z), tall, &mut Draws::new(33, index));
        }
        land
    }

    /// Its occluders.
    pub fn geometry(&self) -> Geometry<'_> {
        Geometry {
            spheres: &self.crowns,
            positions: &self.mesh.positions,
            triangles: &self.mesh.triangles,
        }
    }

    fn add_ground(&mut self) {
        // Cells stay about square, since the boxes of slivers overlap and slow every ray.
        let sectors =
            |ring: u32| 5u32 << [1, 2, 4, 9, 29].into_iter().filter(|&from| ring >= from).count();
        let mut first = 0;
        for ring in 0..RINGS {
            self.join_rings(first, sectors(ring), sectors(ring + 1));
            first += sectors(ring);
        }
        for (ring, sector) in
            (0..=RINGS).flat_map(|ring| (0..sectors(ring)).map(move |sector| (ring, sector)))
        {
            let radius = 14.0 * (exp(ring as f32 * 0.138) - 1.0);
            let Vec3 { x, z, .. } =
                around_y(sector as f32 / sectors(ring) as f32 * TAU, radius, 0.0);
            let (y, reach) = (height(x, z), 0.5 + radius * 0.03);
            let slope = vec3(
                height(x - reach, z) - height(x + reach, z),
                2.0 * reach,
                height(x, z - reach) - height(x, z + reach),
            );
            let grass = gradient(
                &[[0.09, 0.17, 0.03], [0.17, 0.27, 0.04], [0.36, 0.36, 0.08]],
                noise(3, x / 45.0, z / 45.0),
            );
            // Where plants stand thick, little light reaches the soil.
            let grass = grass * (0.3 + radius / 70.0).min(1.25);
            let by_height = [
                grass.into(),
                [0.04, 0.09, 0.04],
                [0.12, 0.12, 0.13],
                [0.2, 0.2, 0.22],
                [0.8, 0.82, 0.9],
            ];
            self.mesh.positions.push(vec3(x, y, z));
            self.mesh.normals.push(slope.normalize());
            self.mesh.colors.push(gradient(&by_height, (y - 15.0) / 420.0));
        }
    }

    /// Joins a ring of vertices to the one after it, which has as many or twice as many.
    fn join_rings(&mut self, first: u32, inner: u32, outer: u32) {
        let (near, far) = (|at: u32| first + at % inner, |at: u32| first + inner + at % outer);
        let each = outer / inner;
        self.mesh
            .triangles
            .extend((0..inner).map(|at| [near(at), near(at + 1), far(at * each + each - 1)]));
        self.mesh
            .triangles
            .extend((0..outer).map(|at| [near((at + 1) / each), far(at + 1), far(at)]));
    }

    fn add_limb(&mut self, from: Vec3, to: Vec3, [thick, thin]: [f32; 2], sides: u32) {
        let first = self.mesh.positions.len() as u32;
        for (center, radius) in [(from, thick), (to, thin)] {
            for normal in
                (0..sides).map(|side| around_y(side as f32 / sides as f32 * TAU, 1.0, 0.0))
            {
                self.mesh.positions.push(center + normal * radius);
                self.mesh.normals.push(normal);
                self.mesh.colors.push(vec3(0.11, 0.075, 0.05));
            }
        }
        self.join_rings(first, sides, sides);
    }

    fn add_tree(&mut self, foot: Vec3, tall: f32, draws: &mut Draws) {
        let (fork, distance) = (foot + vec3(0.02, 0.3, 0.0) * tall, foot.length());
        let (boughs, sprays) =
            if distance < 65.0 { (11, 4200.0 / distance) } else { (6, 2600.0 / distance) };
        self.add_limb(foot, fork, [0.042 * tall, 0.03 * tall], if boughs > 5 { 7 } else { 3 });
        let green = gradient(&[[0.35, 0.6, 0.4], [0.7, 0.85, 0.4], [1.0, 0.85, 0.3]], draws.unit());
        for bough in 0..boughs {
            let high = (bough as f32 + 0.5) / boughs as f32;
            let spread = 0.34 * (1.0 - high * high).sqrt() * draws.range(0.75, 1.1);
            let center =
                foot + around_y(bough as f32 * 2.4 + foot.x, spread, 0.46 + 0.4 * high) * tall;
            let radius = tall * draws.range(0.14, 0.19);
            if boughs > 5 {
                self.add_limb(fork - Vec3::Y * 0.3, center, [0.021 * tall, 0.006 * tall], 4);
            }
            self.crowns.push(Sphere::new(center, radius * 0.6));
            for _ in 0..sprays as usize {
                let outward = draws.direction();
                // Halfway from straight up to straight out.
                let tilt = turn(-atan2(outward.z, outward.x));
                let rotation = (vec3(0.0, 0.0, outward.y - 1.0) * 0.4).extend(1.0);
                let rotation = product(
                    tilt,
                    Quat::from_vec4(rotation / (rotation.z * rotation.z + 1.0).sqrt()),
                );
                let place = center + outward * radius * draws.range(0.65, 1.0);
                let spray = Instance::new(place, rotation, radius * 3.8 / sprays.sqrt());
                self.foliage.push(Instance {
                    first_vertex: SPRAY,
                    ..spray.tinted(green * draws.range(0.6, 1.0))
                });
            }
        }
    }
}

/// A turn about Y after one about Z, in scalars: glam's own product rounds by platform.
fn product(about_y: Quat, about_z: Quat) -> Quat {
    let (y, z) = (about_y, about_z);
    Quat::from_xyzw(y.y * z.z, y.y * z.w, y.w * z.z, y.w * z.w)
}
