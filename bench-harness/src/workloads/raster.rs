//! The circle's five strategies, and ordinary meshes.

use super::frames::SceneJob;
use crate::case::{Case, Job, grouped, job};
use anyhow::Result;
use ghostlight_core::frame::Size;
use ghostlight_core::glam::{Quat, Vec3};
use ghostlight_core::mesh::Instance;
use ghostlight_core::raster::{Stage, Style};
use ghostlight_core::ray::Camera;
use ghostlight_scenes::backend::{AnyBackend, Backend, Batch, MeshData};
use ghostlight_scenes::builtin::{CIRCLE, CIRCLE_STRATEGIES, Draws, torus_knot};
use ghostlight_scenes::{Renderer, Scene, checksum, with_backend};

/// Copies of a knot with vertex colours, at 1080p, with back faces culled.
#[derive(Clone, Copy)]
pub struct Knots {
    copies: usize,
    rings: u32,
    sides: u32,
}

/// The mesh cases.
pub const KNOTS: [Knots; 3] = [
    Knots { copies: 1, rings: 400, sides: 25 },
    Knots { copies: 1, rings: 2500, sides: 200 },
    Knots { copies: 1000, rings: 40, sides: 6 },
];

impl Knots {
    /// The case's name.
    pub fn name(self) -> String {
        format!(
            "1080p, {} x {} triangles",
            grouped(self.copies),
            grouped((2 * self.rings * self.sides) as usize)
        )
    }

    /// Makes the view, the mesh and its instances.
    pub fn content(self) -> Result<(Stage, MeshData, Vec<Instance>)> {
        let (vertices, triangles) = torus_knot(self.rings, self.sides);
        let (positions, colors) = vertices
            .iter()
            .map(|(position, vertex)| (*position, vertex.normal * 0.5 + 0.5))
            .unzip();
        let place = |index| {
            let mut draws = Draws::new(22, index);
            let (position, turn) =
                (draws.in_cube() * Vec3::new(1.8, 1.0, 1.0), draws.direction() * 0.6);
            Instance::new(position, Quat::from_vec4(turn.extend(0.8)), 0.15)
        };
        let instances = if self.copies == 1 {
            vec![Instance::IDENTITY]
        } else {
            (0..self.copies).map(place).collect()
        };
        let stage = Stage::perspective(
            &Camera::new(Vec3::Z * 2.6, Vec3::ZERO, 0.8),
            0.1,
            Size::new(1920, 1080)?,
        )?;
        Ok((stage, MeshData { positions, colors, triangles, ..MeshData::default() }, instances))
    }

    /// Draws the case once, and returns its pixels.
    pub fn picture<B: Backend>(self, backend: &B) -> Result<Vec<u32>> {
        let mut drawing = Drawing::new(backend.clone(), self)?;
        drawing.draw()?;
        backend.download(&drawing.pixels)
    }
}

struct Drawing<B: Backend> {
    backend: B,
    rasterizer: B::Rasterizer,
    stage: Stage,
    batch: Batch<B>,
    pixels: B::Buffer<u32>,
}

impl<B: Backend> Drawing<B> {
    fn new(backend: B, knots: Knots) -> Result<Self> {
        let (stage, mesh, instances) = knots.content()?;
        let batch =
            Batch::new(&backend, &mesh, &instances, Style { cull_back: true, ..Style::default() })?;
        Ok(Self {
            rasterizer: backend.rasterizer()?,
            pixels: backend.buffer(stage.size.pixels())?,
            backend,
            stage,
            batch,
        })
    }

    fn draw(&mut self) -> Result<()> {
        self.backend.rasterize(
            &mut self.rasterizer,
            &self.stage,
            [&self.batch],
            &mut self.pixels,
        )?;
        self.backend.finish()
    }

    fn into_job(self) -> Box<dyn Job> {
        job(self, Self::draw, |drawing| Ok(checksum(&drawing.backend.download(&drawing.pixels)?)))
    }
}

pub(super) fn cases() -> Result<Vec<Case>> {
    let strategies = (1..).zip(CIRCLE_STRATEGIES).map(|(strategy, name): (u8, _)| {
        let case = Case::new("circle", name.into(), move |device| {
            let mut scene = Scene::open("circle".as_ref())?;
            scene.set("strategy", strategy.into())?;
            Ok(Box::new(SceneJob {
                view: scene.view(),
                renderer: Renderer::new(scene.into(), device)?,
            }))
        });
        case.handling(CIRCLE.segments as usize, "segments", size_of::<Vec3>())
            .quick_if(strategy == 5)
    });
    let meshes = KNOTS.map(|knots| {
        let case = Case::new("circle", knots.name(), move |device| {
            with_backend!(AnyBackend::open(device)?, backend => Ok(Drawing::new(backend, knots)?.into_job()))
        });
        case.handling(knots.copies * (2 * knots.rings * knots.sides) as usize, "triangles", 0)
    });
    Ok(strategies.chain(meshes).collect())
}
