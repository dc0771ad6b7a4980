//! The meshes of plants. Every kind has the same triangles, so one draw serves them all.

use crate::backend::MeshData;
use crate::builtin::{Draws, around_y};
use ghostlight_core::mesh::MAX_LEVELS;
use glam::{Vec3, vec3};

/// Each level's leaves, their segments, and how much wider they are to make up for the rest.
const LEVELS: [(u32, u32, f32); 3] = [(6, 3, 1.0), (5, 2, 1.25), (3, 1, 2.4)];
const VERTICES: u32 = 6 * 7 + 5 * 5 + 3 * 3;

/// The first vertex of each kind.
pub(super) const GRASSES: [u32; 2] = [0, VERTICES];
pub(super) const REED: u32 = 2 * VERTICES;
pub(super) const FLOWERS: [u32; 4] = [3 * VERTICES, 4 * VERTICES, 5 * VERTICES, 6 * VERTICES];
pub(super) const SPRAY: u32 = 7 * VERTICES;

/// A strip that curves through three points and ends in a tip.
struct Leaf {
    spine: [Vec3; 3],
    /// Half its width at the base and where it is widest.
    widths: [f32; 2],
    across: Vec3,
    colors: [Vec3; 2],
}

fn blade(angle: f32, tall: f32, droop: f32, width: f32, tip: Vec3) -> Leaf {
    let out = around_y(angle, 1.0, 0.0);
    let spine =
        [out * 0.05, out * 0.08 + Vec3::Y * tall * 0.75, out * (0.1 + droop) + Vec3::Y * tall];
    Leaf {
        spine,
        widths: [width, width * 0.85],
        across: around_y(angle + 1.2, 1.0, 0.0),
        colors: [vec3(0.015, 0.04, 0.008), tip],
    }
}

fn petal(angle: f32, heart: Vec3, [wide, tall, width]: [f32; 3], colors: [Vec3; 2]) -> Leaf {
    let out = around_y(angle, 1.0, 0.0);
    let spine = [
        heart,
        heart + out * wide + Vec3::Y * tall * 0.2,
        heart + out * wide * 0.9 + Vec3::Y * tall,
    ];
    Leaf { spine, widths: [width * 0.3, width], across: vec3(-out.z, 0.0, out.x), colors }
}

fn leaf(kind: u32, index: u32) -> Leaf {
    let mut draws = Draws::new(34, (kind + index) as usize);
    let (angle, ring) = (index as f32 * 2.4 + draws.unit(), index as f32 * 2.513);
    let flower = |tall: f32, shape: [f32; 3], colors: [[f32; 3]; 2]| {
        let stem = blade(0.0, tall, 0.0, 0.008, vec3(0.14, 0.26, 0.04));
        let heart = stem.spine[2] - Vec3::Y * 0.03;
        if index == 0 { stem } else { petal(ring, heart, shape, colors.map(Vec3::from)) }
    };
    match FLOWERS.iter().position(|&first| first == kind) {
        Some(0) => flower(0.95, [0.07, 0.085, 0.055], [[0.25, 0.004, 0.004], [0.95, 0.05, 0.015]]),
        Some(1) => flower(0.8, [0.06, 0.035, 0.024], [[0.9, 0.65, 0.1], [0.9, 0.9, 0.9]]),
        Some(2) => flower(0.92, [0.02, 0.26, 0.018], [[0.08, 0.05, 0.5], [0.3, 0.2, 0.95]]),
        Some(_) => flower(0.82, [0.04, 0.04, 0.028], [[0.7, 0.35, 0.01], [0.95, 0.72, 0.02]]),
        None if kind == SPRAY => {
            let (base, toward) =
                (draws.in_cube() * 0.42, around_y(angle, 0.5, draws.range(-0.3, 0.35)));
            let spine = [base, base + toward * 0.5 + Vec3::Y * 0.08, base + toward];
            let across = toward.cross(draws.direction()).normalize();
            Leaf {
                spine,
                widths: [0.03, 0.16],
                across,
                colors: [vec3(0.09, 0.16, 0.025), vec3(0.2, 0.3, 0.04)],
            }
        }
        None if kind == REED => blade(
            angle,
            draws.range(0.9, 1.25),
            draws.range(0.0, 0.25),
            0.009,
            vec3(0.75, 0.58, 0.22),
        ),
        None => blade(
            angle,
            draws.range(0.5, 0.9),
            draws.range(0.05, 0.4),
            0.017,
            vec3(0.27, 0.4, 0.06),
        ),
    }
}

/// Every kind, and the triangles of each level.
pub(super) fn plant_mesh() -> (MeshData, [[u32; 2]; MAX_LEVELS]) {
    let (mut mesh, mut levels) = (MeshData::default(), [[0; 2]; MAX_LEVELS]);
    for kind in (0..=SPRAY).step_by(VERTICES as usize) {
        for (level, (leaves, segments, widening)) in levels.iter_mut().zip(LEVELS) {
            if kind == 0 {
                *level = [mesh.triangles.len() as u32, leaves * (2 * segments - 1)];
            }
            for Leaf { spine: [a, b, c], widths, across, colors: [base, tip] } in
                (0..leaves).map(|index| leaf(kind, index))
            {
                let first = mesh.positions.len() as u32;
                for corner in 0..=2 * segments {
                    let along = (corner / 2) as f32 / segments as f32;
                    let width = if corner == 2 * segments {
                        0.0
                    } else {
                        widths[usize::from(corner > 1 || segments == 1)]
                    };
                    let side = across * [-widening, widening][corner as usize % 2];
                    let middle = a + (b - a) * (2.0 * along) + (a - b * 2.0 + c) * (along * along);
                    mesh.positions.push(middle + side * width);
                    // Leaves are thin and many, so together they face mostly up.
                    mesh.normals.push(
                        ((c - a).with_y(0.0).normalize_or_zero() * 0.6 + side * 0.15 + Vec3::Y)
                            .normalize(),
                    );
                    mesh.colors
                        .push(base + (tip - base) * along.max(0.1 * widening * widening - 0.25));
                }
                if kind == 0 {
                    mesh.triangles
                        .extend((first..first + 2 * segments - 1).map(|at| [at, at + 1, at + 2]));
                }
            }
        }
    }
    (mesh, levels)
}
