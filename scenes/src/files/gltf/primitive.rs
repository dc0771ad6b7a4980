//! The vertices and triangles of one glTF primitive.

use super::file::File;
use anyhow::{Result, ensure};
use ghostlight_core::math::sin_cos;
use ghostlight_core::ray::trace::Attributes;
use glam::{Vec2, Vec3};
use gltf::mesh::{Mode, Semantic};

pub(super) struct Primitive {
    pub positions: Vec<Vec3>,
    pub attributes: Vec<Attributes>,
    pub triangles: Vec<[u32; 3]>,
}

impl File {
    /// One value for each of `count` vertices, if there is an accessor.
    pub fn per_vertex<const N: usize>(
        &self,
        accessor: Option<gltf::Accessor<'_>>,
        count: usize,
    ) -> Result<Vec<[f32; N]>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        ensure!(
            accessor.count() == count,
            "accessors[{}] has {} elements for {count} vertices",
            accessor.index(),
            accessor.count()
        );
        self.floats(&accessor)
    }

    pub fn primitive(&self, source: &gltf::Primitive<'_>) -> Result<Primitive> {
        let count = source.get(&Semantic::Positions).map_or(0, |accessor| accessor.count());
        let positions: Vec<Vec3> =
            bytemuck::cast_vec(self.per_vertex::<3>(source.get(&Semantic::Positions), count)?);
        let mut attributes = vec![Attributes::default(); count];
        for (vertex, normal) in
            attributes.iter_mut().zip(self.per_vertex::<3>(source.get(&Semantic::Normals), count)?)
        {
            vertex.normal = Vec3::from(normal).normalize_or_zero();
        }
        let colors = match source.get(&Semantic::Colors(0)) {
            Some(rgba) if rgba.dimensions().multiplicity() == 4 => self
                .per_vertex::<4>(Some(rgba), count)?
                .into_iter()
                .map(|[r, g, b, _]| [r, g, b])
                .collect(),
            rgb => self.per_vertex::<3>(rgb, count)?,
        };
        for (vertex, color) in attributes.iter_mut().zip(colors) {
            vertex.color = Vec3::from(color).clamp(Vec3::ZERO, Vec3::ONE);
        }
        if let Some(info) = source.material().pbr_metallic_roughness().base_color_texture() {
            let transform = info.texture_transform();
            let set = transform
                .as_ref()
                .and_then(|transform| transform.tex_coord())
                .unwrap_or(info.tex_coord());
            let (offset, angle, scale) = transform
                .map_or(([0.0; 2], 0.0, [1.0; 2]), |t| (t.offset(), t.rotation(), t.scale()));
            let (sin, cos) = sin_cos(angle);
            for (vertex, uv) in attributes
                .iter_mut()
                .zip(self.per_vertex::<2>(source.get(&Semantic::TexCoords(set)), count)?)
            {
                let Vec2 { x, y } = Vec2::from(uv) * Vec2::from(scale);
                vertex.uv = Vec2::new(cos * x + sin * y, cos * y - sin * x) + Vec2::from(offset);
            }
        }
        let indices = match source.indices() {
            Some(accessor) => self.indices::<1>(&accessor, count)?.into_flattened(),
            None => (0..count as u32).collect(),
        };
        Ok(Primitive { positions, attributes, triangles: triangles(source.mode(), &indices) })
    }
}

/// Points and lines have no area, so they give no triangles.
fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let windows = indices.windows(3).enumerate();
    match mode {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => windows.map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]).collect(),
        Mode::TriangleFan => windows.map(|(_, w)| [w[1], w[2], indices[0]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}
