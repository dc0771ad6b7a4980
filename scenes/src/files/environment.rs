//! Pictures of the light from every direction.

use super::{Picture, save_frame};
use crate::{Scene, backend::Backend, builtin};
use anyhow::{Context, Result, bail, ensure};
use ghostlight_core::math::{linear_to_srgb, sin_cos, srgb_to_linear};
use ghostlight_core::ray::trace::{self, Look, Material, World};
use ghostlight_core::ray::{Camera, Sphere};
use ghostlight_core::sh::{Bands, Sh, Source};
use ghostlight_core::{Cpu, Rayon, frame::Size, glam::Vec3, image::Depth};
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};
use std::path::Path;

/// The height of each panel of [`Environment::save_comparison`].
const PANEL: u32 = 256;

fn has_map_shape(size: Size) -> bool {
    size.width().abs_diff(2 * size.height()) <= 1
}

/// An equirectangular map of linear radiance.
pub struct Environment {
    size: Size,
    texels: Vec<Vec3>,
}

impl Environment {
    /// Reads a picture that is twice as wide as it is high. Integer samples are decoded from sRGB,
    /// and alpha is ignored.
    pub fn open(path: &Path) -> Result<Self> {
        Self::of(Picture::open(path)?, path)
    }

    /// Whether a picture holds radiance, in the shape of a map.
    pub(super) fn is_likely(picture: &Picture) -> bool {
        picture.layout.depth == Depth::F32 && has_map_shape(picture.layout.size)
    }

    pub(super) fn of(picture: Picture, path: &Path) -> Result<Self> {
        Self::decode(picture)
            .with_context(|| format!("cannot use {} as an environment", path.display()))
    }

    /// The map, times `intensity`, for a world. Negative texels, which lossy files have, are black.
    pub(super) fn surroundings(mut self, intensity: f32) -> Result<trace::Environment> {
        self.texels
            .par_iter_mut()
            .for_each(|texel| *texel = (*texel * intensity).clamp(Vec3::ZERO, Vec3::splat(1e12)));
        Ok(trace::Environment::new(Cpu::new(&Rayon), self.size, self.texels)?)
    }

    /// A matt ball, a mirror and a glossy knot, at an exposure that suits the map.
    pub(super) fn showroom(self) -> Result<Scene> {
        let sh = self.project(&Cpu::new(&Rayon), Bands::L2)?;
        let intensity = 0.45 / (sh.all[0].max_element() / (4.0 * PI).sqrt()).max(1e-12);
        let look = Look { ambient: 1.0, ..Look::default() };
        let mut world =
            World { look, environment: Some(self.surroundings(intensity)?), ..World::default() };
        for (x, material) in [
            (-2.0, Material::diffuse(Vec3::splat(0.8))),
            (2.0, Material::mirror(Vec3::splat(0.9), 0.0)),
        ] {
            let material = world.add_material(material);
            world.add_sphere(Sphere::new(Vec3::X * x, 0.85), material);
        }
        let lacquer = world.add_material(Material {
            gloss: 1.0,
            mirror: Vec3::splat(0.06),
            ..Material::diffuse(Vec3::new(0.7, 0.1, 0.05))
        });
        let (vertices, triangles) = builtin::torus_knot(200, 24);
        world.add_mesh(vertices, triangles, lacquer);
        builtin::traced(
            world,
            Vec::new(),
            Camera::new(Vec3::new(0.0, 0.3, 4.6), Vec3::ZERO, 50f32.to_radians()),
            16,
        )
    }

    fn decode(picture: Picture) -> Result<Self> {
        let (size, encoded) = (picture.layout.size, picture.layout.depth != Depth::F32);
        ensure!(
            has_map_shape(size),
            "it is {size}, and an equirectangular map is twice as wide as it is high"
        );
        let mut texels: Vec<Vec3> = bytemuck::cast_slice(&picture.into_rgb32f()?).to_vec();
        if let Some(at) = texels.iter().position(|texel| !texel.is_finite()) {
            let width = size.width() as usize;
            bail!("the texel at ({}, {}) is NaN or infinite", at % width, at / width);
        }
        if encoded {
            texels.par_iter_mut().for_each(|texel| *texel = texel.map(srgb_to_linear));
        }
        Ok(Self { size, texels })
    }

    /// The exact projection.
    pub fn project<B: Backend>(&self, backend: &B, bands: Bands) -> Result<Sh> {
        let (none, texels) = (backend.buffer(0)?, backend.upload(&self.texels)?);
        B::project(
            &mut backend.projector()?,
            bands,
            Source::Equirectangular(self.size),
            &none,
            &texels,
        )
    }

    /// Saves a PNG of the map beside the reconstruction of `sh`, at one exposure.
    pub fn save_comparison(&self, sh: &Sh, path: &Path) -> Result<()> {
        let size = Size::new(4 * PANEL, PANEL)?;
        let mean = sh.all[0].max_element() / (4.0 * PI).sqrt();
        let pixel = |index: u32| {
            let (x, y) = (index % size.width(), index / size.width());
            let (u, v) = (
                ((x % (2 * PANEL)) as f32 + 0.5) / (2 * PANEL) as f32,
                (y as f32 + 0.5) / PANEL as f32,
            );
            let light = if x < 2 * PANEL {
                let (width, height) = (self.size.width(), self.size.height());
                self.texels
                    [((v * height as f32) as u32 * width + (u * width as f32) as u32) as usize]
            } else {
                let ((sin, cos), (ring, up)) = (sin_cos((u - 0.5) * TAU), sin_cos(v * PI));
                sh.radiance(Vec3::new(ring * cos, up, ring * sin))
            };
            let light = light.max(Vec3::ZERO);
            let shown = (light / (light + mean.max(f32::MIN_POSITIVE))).map(linear_to_srgb);
            let [red, green, blue] = shown.to_array().map(|value| (value * 255.0).round() as u8);
            u32::from_be_bytes([255, red, green, blue])
        };
        let pixels: Vec<_> = (0..size.pixels() as u32).into_par_iter().map(pixel).collect();
        save_frame(path, size, &pixels)
    }
}
