//! A triangle rasteriser.
//!
//! Corners snap to 1/256 of a pixel, and coverage is exact in integers with the top-left rule, so
//! triangles that share an edge cover each pixel once. Each pixel keeps only the depth and id of
//! its nearest triangle, the earliest of equals, so the order of the work cannot matter. Every
//! pixel is then shaded once.
//!
//! ```
//! use ghostlight_core::mesh::{Mesh, Triangles};
//! use ghostlight_core::raster::{Draw, Rasterizer, Stage, Style};
//! use ghostlight_core::{Cpu, frame::Size, glam::{Vec3, vec3}, ray::Camera};
//!
//! let corners = [vec3(-1.0, -1.0, 0.0), vec3(1.0, -1.0, 0.0), vec3(0.0, 1.0, 0.0)];
//! let draw = Draw::new(Mesh::new(&corners, Triangles::Fan), Style::default());
//! let stage = Stage::perspective(&Camera::new(Vec3::Z * 3.0, Vec3::ZERO, 1.0), 0.1, Size::new(9, 9)?)?;
//! let mut pixels = [0; 81];
//! Rasterizer::default().render(Cpu::serial(), &stage, &[draw], &mut pixels)?;
//! assert_eq!([pixels[0], pixels[40]], [0xff00_0000, 0xffff_ffff]);
//! # Ok::<(), ghostlight_core::Error>(())
//! ```

mod circle;
mod clip;
mod fill;
mod row_spans;
mod screen;
mod settings;
mod setup;
mod shade;
mod vertex;

pub use circle::Circle;
pub use settings::{Counts, DrawSettings, Lighting, Lights, Paint, Stage, Style, Wind};

use crate::executor::for_each;
use crate::mesh::{Instance, Mesh};
use crate::{Cpu, Error};
use alloc::vec::Vec;
use fearless_simd::dispatch;
use fill::{Band, Tile};
use setup::{Batch, Spans};

/// A mesh and its instances.
#[derive(Clone, Copy, Debug)]
pub struct Draw<'a> {
    /// The mesh.
    pub mesh: Mesh<'a>,
    /// Its copies.
    pub instances: &'a [Instance],
    /// Each instance's level, as [`Culling`](crate::mesh::Culling) gives it; empty for level 0.
    /// An instance whose level has no triangles is not drawn.
    pub levels: &'a [u8],
    /// What [`Style::lights`] asks for: the share of the sky's red, green and blue and of the sun
    /// that arrives, each out of 255.
    pub lights: &'a [[u8; 4]],
    /// How it looks.
    pub style: Style,
}

impl<'a> Draw<'a> {
    /// One copy of a mesh, where it is.
    pub fn new(mesh: Mesh<'a>, style: Style) -> Self {
        Self { mesh, instances: &[Instance::IDENTITY], levels: &[], lights: &[], style }
    }

    fn counts(&self) -> Counts {
        let Mesh { positions, normals, colors, uvs, triangles } = self.mesh;
        Counts {
            vertices: positions.len(),
            attributes: [normals.len(), colors.len(), uvs.len()],
            list: if let crate::mesh::Triangles::List(list) = triangles {
                Some(list.len())
            } else {
                None
            },
            instances: self.instances.len(),
            levels: self.levels.len(),
            lights: self.lights.len(),
        }
    }
}

/// The depth buffer and working memory, which grow to the largest frame and are then reused.
#[derive(Default)]
pub struct Rasterizer {
    tiles: Vec<Tile>,
    /// Where one is 0, its tile holds an earlier frame.
    marks: Vec<u8>,
    tiles_across: usize,
    batches: [Vec<Batch>; 2],
    settings: Vec<DrawSettings>,
    /// For each draw; see [`screen::project`].
    screens: Vec<Vec<glam::Vec3>>,
}

enum Job<'a> {
    Fill(Band<'a>),
    SetUp(&'a mut Batch),
}

impl Rasterizer {
    /// Draws one frame into `pixels`, which must hold exactly the picture.
    pub fn render(
        &mut self,
        cpu: Cpu<'_>,
        stage: &Stage,
        draws: &[Draw<'_>],
        pixels: &mut [u32],
    ) -> Result<(), Error> {
        Error::require_len("pixels", pixels.len(), stage.size.pixels())?;
        draws.iter().try_for_each(|draw| draw.mesh.check())?;
        DrawSettings::of_frame(
            stage,
            draws.iter().map(|draw| (&draw.style, draw.counts())),
            &mut self.settings,
        )?;
        let (width, height, threads) = (
            stage.size.width() as usize,
            stage.size.height() as usize,
            cpu.executor.threads().max(1),
        );
        self.tiles_across = width.div_ceil(4);
        self.tiles.resize(self.tiles_across * height.div_ceil(4), Tile::EMPTY);
        for batches in &mut self.batches {
            batches.resize_with(if threads > 1 { 8 * threads } else { 1 }, Batch::default);
        }
        let band_rows =
            height.div_ceil(if threads > 1 { 3 * threads } else { 1 }).next_multiple_of(4);
        let band_tiles = band_rows / 4 * self.tiles_across;
        self.marks.clear();
        self.marks.resize(self.tiles.len(), 0);

        // In each round, threads fill bands from the last round's batches and set up the next ones.
        // Neighbouring triangles fall in few bands, so filling alone would leave threads idle.
        for ((draw, settings), mark) in draws.iter().zip(&self.settings).zip((0..).map(fill::mark))
        {
            let (mut spans, mut ready) = (Spans::new(draw, settings), 0);
            loop {
                let [last, next] = &mut self.batches;
                let count =
                    next.iter_mut().zip(&mut spans).map(|(batch, span)| batch.span = span).count();
                if ready + count == 0 {
                    break;
                }
                let bands =
                    self.tiles.chunks_mut(band_tiles).zip(self.marks.chunks_mut(band_tiles));
                // Unlike a filter, `take` shows how few jobs there are, so no thread wakes in vain.
                let to_fill = if ready > 0 { bands.len() } else { 0 };
                let fills = bands.zip((0..).step_by(band_rows)).take(to_fill).map(
                    |((tiles, marks), top)| Job::Fill(Band { tiles, marks, mark, top, settings }),
                );
                let jobs = fills.chain(next[..count].iter_mut().map(Job::SetUp));
                for_each(cpu.executor, jobs, |job| match job {
                    Job::Fill(mut band) => {
                        for batch in &last[..ready] {
                            dispatch!(cpu.level.0, simd => band.fill_batch(simd, draw, batch));
                        }
                    }
                    Job::SetUp(batch) => {
                        dispatch!(cpu.level.0, simd => batch.set_up(simd, draw, settings))
                    }
                });
                self.batches.swap(0, 1);
                ready = count;
            }
        }

        self.screens.resize_with(self.screens.len().max(draws.len()), Vec::new);
        for ((draw, settings), screen) in draws.iter().zip(&self.settings).zip(&mut self.screens) {
            dispatch!(cpu.level.0, simd => screen::project(simd, draw, settings, screen));
        }
        let rows =
            self.tiles.chunks(self.tiles_across).zip(pixels.chunks_mut(4 * width)).enumerate();
        for_each(cpu.executor, rows, |(index, (tiles, pixels))| {
            pixels.fill(stage.background);
            let marks = &self.marks[index * self.tiles_across..];
            for (at, (draw, settings)) in draws.iter().zip(&self.settings).enumerate() {
                let (top, row) = (4 * index, (tiles, marks, fill::mark(at)));
                let screen = &self.screens[at];
                macro_rules! shade {
                    ($lit:literal, $projected:literal) => {
                        dispatch!(cpu.level.0, simd => shade::shade_row::<_, $lit, $projected>(simd, (draw, screen), settings, top, row, pixels))
                    };
                }
                match (draw.style.paint == Paint::Lit, !screen.is_empty()) {
                    (true, true) => shade!(true, true),
                    (true, false) => shade!(true, false),
                    (false, true) => shade!(false, true),
                    (false, false) => shade!(false, false),
                }
            }
        });
        Ok(())
    }

    /// What a pixel of the last frame shows, for picking; `None` for the background.
    pub fn fragment(&self, x: u32, y: u32) -> Option<Fragment> {
        let (x, y) = (x as usize, y as usize);
        let at = y / 4 * self.tiles_across + x / 4;
        let tile =
            self.tiles.get(at).filter(|_| x / 4 < self.tiles_across && self.marks[at] != 0)?;
        let (depth, id) = (tile.depths[y % 4 * 4 + x % 4], tile.ids[y % 4 * 4 + x % 4]);
        let draw = self
            .settings
            .iter()
            .position(|settings| (settings.first_id..settings.end_id).contains(&id))?;
        let (instance, triangle) = self.settings[draw].split_id(id);
        Some(Fragment { draw, instance, triangle, depth })
    }
}

/// The nearest triangle at a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fragment {
    /// The index of its draw.
    pub draw: usize,
    /// The index of its instance.
    pub instance: usize,
    /// Its index within its level.
    pub triangle: usize,
    /// 1 at the near plane and 0 at the far one.
    pub depth: f32,
}

/// The pixel that [`Paint::Lit`] gives for some linear light, such as a background's.
pub fn developed_pixel(light: glam::Vec3) -> u32 {
    use crate::math::{color, vector::Vecs};
    color::pack_pixel(color::develop(Vecs::splat(fearless_simd::Fallback::new(), light))).lane(0)
}
