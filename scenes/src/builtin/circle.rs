//! A circle of 3,000,000 segments, drawn from nothing in every frame by one of five strategies.

use crate::backend::{Backend, Batch, Host, MeshData};
use crate::stage::{Content, Progress, Stage};
use crate::{Scene, Slider, View};
use anyhow::Result;
use ghostlight_core::mesh::Instance;
use ghostlight_core::raster::{self, Circle, Style};
use ghostlight_core::{Rayon, frame::Size, ray::Camera};
use glam::{Mat4, Vec3, vec3};

/// The circle of the scene, whose radius is a share of half the picture's height.
pub const CIRCLE: Circle = Circle { segments: 3_000_000, radius: 0.8 };
/// The strategies, in the order of the scene's first slider, which counts from 1.
pub const CIRCLE_STRATEGIES: [&str; 5] = [
    "host computes, one call a vertex, no colour",
    "host computes into a buffer, no colour",
    "host computes positions and colours into a buffer",
    "host computes positions, device colours",
    "device computes all from the index",
];

pub(super) fn scene() -> Result<Scene> {
    let most = CIRCLE.segments as f32;
    let sliders =
        vec![Slider::new("strategy", 1.0, 5.0, 5.0), Slider::new("segments", 3.0, most, most)];
    let scene = Scene::new(Content::Circle, Camera::new(Vec3::Z, Vec3::ZERO, 1.0))?;
    Ok(Scene { animated: true, size: Size::new(800, 800)?, sliders, ..scene })
}

/// What `glVertex` is to OpenGL: a real call, through a pointer, that appends one vertex.
fn submit_vertex(vertices: &mut Vec<Vec3>, position: Vec3) {
    vertices.push(position);
}

pub(crate) struct CircleStage<B: Backend> {
    rasterizer: B::Rasterizer,
    batch: Batch<B>,
    on_host: [Vec<Vec3>; 2],
}

impl<B: Backend> CircleStage<B> {
    pub fn new(backend: &B) -> Result<Self> {
        let batch =
            Batch::new(backend, &MeshData::default(), &[Instance::IDENTITY], Style::default())?;
        Ok(Self { rasterizer: backend.rasterizer()?, batch, on_host: Default::default() })
    }
}

impl<B: Backend> Stage<B> for CircleStage<B> {
    fn draw(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<Progress> {
        let (strategy, circle) =
            (view.sliders[0].round() as u32, Circle { segments: view.sliders[1] as u32, ..CIRCLE });
        let (count, [host_positions, host_colors]) = (circle.segments as usize, &mut self.on_host);
        let [positions, unused, colors] = B::arrays(&mut self.batch.mesh);
        backend.resize(positions, count)?;
        backend.resize(colors, if strategy >= 3 { count } else { 0 })?;
        match strategy {
            1 => {
                let submit: fn(&mut Vec<Vec3>, Vec3) = std::hint::black_box(submit_vertex);
                host_positions.clear();
                (0..circle.segments)
                    .for_each(|index| submit(host_positions, circle.position(index)));
            }
            2..=4 => {
                host_positions.resize(count, Vec3::ZERO);
                host_colors.resize(if strategy == 3 { count } else { 0 }, Vec3::ZERO);
                circle.fill(Host::new(&Rayon), host_positions, host_colors)?;
            }
            _ => backend.fill_circle(&circle, positions, colors)?,
        }
        if (1..=4).contains(&strategy) {
            backend.write(positions, host_positions)?;
        }
        match strategy {
            3 => backend.write(colors, host_colors)?,
            4 => backend.fill_circle(&circle, unused, colors)?,
            _ => {}
        }

        let narrowing = view.size.height() as f32 / view.size.width() as f32;
        let mut to_clip = Mat4::from_scale(vec3(narrowing, 1.0, 1.0));
        to_clip.w_axis.z = 0.5;
        backend.rasterize(
            &mut self.rasterizer,
            &raster::Stage::new(view.size, to_clip),
            [&self.batch],
            pixels,
        )?;
        Ok(Progress::ONE_SAMPLE)
    }
}
