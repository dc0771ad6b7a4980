//! glTF materials and base colour textures as the tracer's.

use super::file::File;
use crate::files::Picture;
use anyhow::{Context, Result, ensure};
use ghostlight_core::frame::Size;
use ghostlight_core::ray::trace::{Material, Texture, World, Wrap};
use glam::{Vec3, Vec4};
use gltf::texture::{MagFilter, WrappingMode};
use std::collections::HashMap;

/// Adds each material and picture to the world when it is first used.
#[derive(Default)]
pub(super) struct Materials {
    materials: HashMap<Option<usize>, u32>,
    /// The first texel and the size of each picture.
    pictures: HashMap<usize, (u32, Size)>,
}

impl Materials {
    pub fn index_of(
        &mut self,
        file: &File,
        source: &gltf::Material<'_>,
        world: &mut World,
    ) -> Result<u32> {
        if let Some(&known) = self.materials.get(&source.index()) {
            return Ok(known);
        }
        let pbr = source.pbr_metallic_roughness();
        let base = Vec4::from(pbr.base_color_factor()).truncate().clamp(Vec3::ZERO, Vec3::ONE);
        let mut material =
            Material::diffuse(if source.index().is_some() { base } else { Vec3::splat(0.7) });
        if let Some(info) = pbr.base_color_texture() {
            material.texture = self.add_texture(file, &info.texture(), world)?;
        } else if pbr.metallic_roughness_texture().is_none() {
            // Only polished metal reads as a mirror; rough metal looks right as diffuse.
            let roughness = pbr.roughness_factor().clamp(0.0, 1.0);
            let share = pbr.metallic_factor().clamp(0.0, 1.0) * (1.0 - roughness) * 0.7;
            material.mirror = base * share;
            material.color *= 1.0 - share;
            material.roughness = roughness * roughness;
        }
        // A factor that a texture was meant to mask would light the whole surface.
        if source.emissive_texture().is_none() {
            let emission =
                Vec3::from(source.emissive_factor()) * source.emissive_strength().unwrap_or(1.0);
            material.emission = emission.clamp(Vec3::ZERO, Vec3::splat(1e6));
        }
        Ok(*self.materials.entry(source.index()).or_insert(world.add_material(material)))
    }

    fn add_texture(
        &mut self,
        file: &File,
        texture: &gltf::Texture<'_>,
        world: &mut World,
    ) -> Result<u32> {
        let image = file.document.as_json().textures[texture.index()].source.value();
        let (first, size) = match self.pictures.get(&image) {
            Some(&known) => known,
            None => add_picture(file, image, world).with_context(|| format!("images[{image}]"))?,
        };
        self.pictures.insert(image, (first, size));
        let sampler = texture.sampler();
        let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
        });
        world.textures.push(Texture::new(
            first,
            size,
            wrap,
            sampler.mag_filter() != Some(MagFilter::Nearest),
        ));
        Ok(world.textures.len() as u32 - 1)
    }
}

fn add_picture(file: &File, index: usize, world: &mut World) -> Result<(u32, Size)> {
    let image = file.document.as_json().images.get(index).context("it does not exist")?;
    let view = image.buffer_view.and_then(|view| file.document.views().nth(view.value()));
    let picture = match (view, &image.uri) {
        (Some(view), _) => Picture::decode(file.view(&view)?, None)?,
        (None, uri) => {
            Picture::decode(&file.fetch(uri.as_deref().context("it has no data")?)?, None)?
        }
    };
    let (first, size) = (world.texels.len(), picture.layout.size);
    ensure!(
        (first + size.pixels()) as u64 <= Size::MAX_PIXELS,
        "the textures have more than 2^28 pixels in all"
    );
    world.texels.extend_from_slice(bytemuck::cast_slice(&picture.into_rgba8()?));
    Ok((first as u32, size))
}
