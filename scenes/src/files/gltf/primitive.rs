//! The vertices and triangles of one glTF primitive.

use super::file::File;
use anyhow::{Result, ensure};
use ghostlight_core::math::sin_cos;
use ghostlight_core::mesh::{Influence, Skin, SkinBuf};
use ghostlight_core::ray::trace::Attributes;
use glam::{Vec2, Vec3};
use gltf::mesh::{Mode, Semantic};

pub(super) struct Primitive {
    pub positions: Vec<Vec3>,
    /// One for each position, or none.
    pub normals: Vec<Vec3>,
    /// The colours and UVs.
    pub attributes: Vec<Attributes>,
    /// Each target's offsets of the positions and of the normals; either may be empty.
    pub morph_targets: Vec<[Vec<Vec3>; 2]>,
    pub skin: Option<SkinBuf>,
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
        let vectors =
            |accessor| self.per_vertex::<3>(accessor, count).map(bytemuck::cast_vec::<_, Vec3>);
        let (positions, normals) =
            (vectors(source.get(&Semantic::Positions))?, vectors(source.get(&Semantic::Normals))?);
        let morph_targets = source
            .morph_targets()
            .map(|target| Ok([vectors(target.positions())?, vectors(target.normals())?]));
        let morph_targets = morph_targets.collect::<Result<_>>()?;
        let mut attributes = vec![Attributes::default(); count];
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
        let (skin, triangles) =
            (self.influences(source, count)?, triangles(source.mode(), &indices));
        Ok(Primitive { positions, normals, attributes, morph_targets, skin, triangles })
    }

    /// Every set of joints and weights, vertex by vertex.
    fn influences(&self, source: &gltf::Primitive<'_>, count: usize) -> Result<Option<SkinBuf>> {
        let pairs = (0..).map_while(|set| {
            source.get(&Semantic::Joints(set)).zip(source.get(&Semantic::Weights(set)))
        });
        let read = |(joints, weights): (gltf::Accessor<'_>, _)| {
            ensure!(
                joints.count() == count,
                "accessors[{}] has {} elements for {count} vertices",
                joints.index(),
                joints.count()
            );
            Ok((self.indices::<4>(&joints, 1 << 16)?, self.per_vertex::<4>(Some(weights), count)?))
        };
        let sets: Vec<_> = pairs.map(read).collect::<Result<_>>()?;
        let influences = (0..count).flat_map(|vertex| {
            sets.iter().map(move |(joints, weights)| {
                // Exporters leave any number in a joint that has no weight.
                let joints = std::array::from_fn(|slot| {
                    if weights[vertex][slot] > 0.0 { joints[vertex][slot] as u16 } else { 0 }
                });
                Influence { joints, weights: weights[vertex] }
            })
        });
        let influences: Vec<_> = influences.collect();
        Ok(if sets.is_empty() { None } else { Some(Skin::new(&influences, sets.len())?.into()) })
    }
}

/// Points and lines have no area, so they give no triangles.
fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let windows = indices.windows(3);
    match mode {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => {
            windows.enumerate().map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]).collect()
        }
        Mode::TriangleFan => windows.map(|w| [w[1], w[2], indices[0]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}
