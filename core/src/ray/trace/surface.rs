//! From a hit to the surface there.

use super::{Attributes, Material, Shapes, Tracer};
use crate::math::lanes::{Distinct, Floats, Mask, Simd, Uints, take_lane};
use crate::math::vector::Vecs;
use crate::ray::primitive::{Hits, Rays, TRIANGLE_MARGIN};
use glam::{Vec2, Vec3};

/// Where a ray landed. Normals face the ray.
#[derive(Clone, Copy)]
pub(super) struct Surface<S: Simd> {
    /// Lifted clear of the surface by more than the error of the next ray's test.
    pub position: Vecs<S>,
    /// Where shadow rays start: on a smooth mesh, the curved surface that its normals imply.
    pub shadow_position: Vecs<S>,
    pub face_normal: Vecs<S>,
    pub normal: Vecs<S>,
    /// The vertex colour times the texture.
    pub tint: Vecs<S>,
    pub material: Uints<S>,
}

/// [`Material`] across lanes.
#[derive(Clone, Copy)]
pub(super) struct Materials<S: Simd> {
    pub color: Vecs<S>,
    pub mirror: Vecs<S>,
    pub emission: Vecs<S>,
    pub roughness: Floats<S>,
    pub gloss: Floats<S>,
    pub toon: Mask<S>,
}

#[inline(always)]
fn interpolate<S: Simd>([a, b, c]: [Vecs<S>; 3], hits: &Hits<S>) -> Vecs<S> {
    a + (b - a) * hits.u + (c - a) * hits.v
}

/// How far a point must move along a corner's normal to reach that corner's tangent plane.
#[inline(always)]
fn rise_to_tangent<S: Simd>(point: Vecs<S>, corner: Vecs<S>, normal: Vecs<S>) -> Vecs<S> {
    normal * (corner - point).dot(normal).max(0.0)
}

#[inline(always)]
fn facing<S: Simd>(normal: Vecs<S>, direction: Vecs<S>) -> Vecs<S> {
    (-normal).only(normal.dot(direction).gt(0.0), normal)
}

impl<S: Simd> Surface<S> {
    #[inline(always)]
    fn set_sphere_surface(
        &mut self,
        shapes: &Shapes,
        rays: &Rays<S>,
        hits: &Hits<S>,
        mask: Mask<S>,
    ) {
        let simd = hits.t.simd();
        let (mut center, mut radius) = (Vecs::zero(simd), Floats::splat(simd, 1.0));
        let mut distinct = Distinct::new(hits.primitive, mask);
        while let Some((id, same)) = distinct.take() {
            center.set(same, shapes.spheres[id].center);
            radius = Floats::splat(simd, shapes.spheres[id].radius).only(same, radius);
            self.material =
                Uints::splat(simd, shapes.sphere_materials[id]).only(same, self.material);
        }
        let outward =
            (rays.origin - center + rays.direction * hits.t).normalize_or(-rays.direction);
        let normal = facing(outward, rays.direction);
        // Rebuilding the point from the centre leaves out the error that grows along the ray.
        let lift = (center.abs().max_element() + radius) * TRIANGLE_MARGIN;
        let position = center + outward * radius + normal * lift;
        self.position.set(mask, position);
        self.shadow_position.set(mask, position);
        self.face_normal.set(mask, normal);
        self.normal.set(mask, normal);
    }

    #[inline(always)]
    fn set_triangle_surface(
        &mut self,
        tracer: &Tracer,
        shapes: &Shapes,
        rays: &Rays<S>,
        hits: &Hits<S>,
        mask: Mask<S>,
    ) {
        let simd = hits.t.simd();
        let zeros = [Vecs::zero(simd); 3];
        let (mut corners, mut normals, mut colors, mut uvs) = (zeros, zeros, zeros, zeros);
        let mut distinct = Distinct::new(hits.primitive - shapes.spheres.len() as u32, mask);
        while let Some((triangle, same)) = distinct.take() {
            for (corner, &vertex) in shapes.triangles[triangle].iter().enumerate() {
                let Attributes { normal, color, uv } = shapes.attributes[vertex as usize];
                corners[corner].set(same, shapes.positions[vertex as usize]);
                normals[corner].set(same, normal);
                colors[corner].set(same, color);
                uvs[corner].set(same, uv.extend(0.0));
            }
            self.material =
                Uints::splat(simd, shapes.triangle_materials[triangle]).only(same, self.material);
        }

        let [a, b, c] = corners;
        let face_normal =
            facing((b - a).cross(c - a).normalize_or(-rays.direction), rays.direction);
        let lift = a.abs().max(b.abs()).max(c.abs()).max_element() * (2.0 * TRIANGLE_MARGIN);
        let point = interpolate(corners, hits);
        let position = point + face_normal * lift;
        let flipped = interpolate(normals, hits).dot(face_normal).lt(0.0);
        for normal in &mut normals {
            normal.set(flipped, -*normal);
        }
        // Hanika's cure for the jagged edge of the shadow on a coarse mesh.
        let rises = [
            rise_to_tangent(point, a, normals[0]),
            rise_to_tangent(point, b, normals[1]),
            rise_to_tangent(point, c, normals[2]),
        ];
        self.position.set(mask, position);
        self.shadow_position.set(mask, position + interpolate(rises, hits));
        self.face_normal.set(mask, face_normal);
        self.normal.set(mask, interpolate(normals, hits).normalize_or(face_normal));
        self.tint.set(mask, interpolate(colors, hits));

        let mut textured = if tracer.world.textures.is_empty() { 0 } else { mask.bits() };
        let (uv, mut texel) = (interpolate(uvs, hits), Vecs::splat(simd, Vec3::ONE));
        while textured != 0 {
            let lane = take_lane(&mut textured);
            let color = tracer.texture_color(self.material.lane(lane), uv.lane(lane).truncate());
            texel.set(Mask::from_bits(simd, 1 << lane), color);
        }
        self.tint = self.tint * texel;
    }
}

impl Tracer {
    #[inline(never)]
    fn texture_color(&self, material: u32, uv: Vec2) -> Vec3 {
        let Material { texture, .. } = self.world.materials[material as usize];
        let texture = self.world.textures.get(texture as usize);
        texture.map_or(Vec3::ONE, |texture| {
            texture.sample_texture(&self.world.texels, &self.srgb_table, uv)
        })
    }

    /// The surfaces under the hits in `mask`, of rays with unit directions.
    #[inline(always)]
    pub(super) fn surface<S: Simd>(
        &self,
        shapes: &Shapes,
        rays: &Rays<S>,
        hits: &Hits<S>,
        mask: Mask<S>,
    ) -> Surface<S> {
        let simd = hits.t.simd();
        let mut surface = Surface {
            position: rays.origin,
            shadow_position: rays.origin,
            face_normal: rays.direction,
            normal: rays.direction,
            tint: Vecs::splat(simd, Vec3::ONE),
            material: Uints::splat(simd, 0),
        };
        let on_spheres = mask & hits.primitive.lt(shapes.spheres.len() as u32);
        if on_spheres.any() {
            surface.set_sphere_surface(shapes, rays, hits, on_spheres);
        }
        if (mask & !on_spheres).any() {
            // Copies keep the callers' own values in registers across this rarer, larger call.
            let (mut copy, rays, hits) = (surface, *rays, *hits);
            triangle_surface(&mut copy, self, shapes, &rays, &hits, mask & !on_spheres);
            surface = copy;
        }
        surface
    }

    #[inline(always)]
    pub(super) fn materials<S: Simd>(&self, indices: Uints<S>, mask: Mask<S>) -> Materials<S> {
        let simd = indices.simd();
        let (black, zero) = (Vecs::zero(simd), Floats::splat(simd, 0.0));
        let toon = Mask::from_bits(simd, 0);
        let mut all = Materials {
            color: black,
            mirror: black,
            emission: black,
            roughness: zero,
            gloss: zero,
            toon,
        };
        let mut distinct = Distinct::new(indices, mask);
        while let Some((index, same)) = distinct.take() {
            let material = &self.world.materials[index];
            all.color.set(same, material.color);
            all.mirror.set(same, material.mirror);
            all.emission.set(same, material.emission);
            all.roughness = Floats::splat(simd, material.roughness).only(same, all.roughness);
            all.gloss = Floats::splat(simd, material.gloss).only(same, all.gloss);
            if material.shading == super::Shading::TOON {
                all.toon = all.toon | same;
            }
        }
        all
    }

    /// The material of each solid hit in `mask`.
    #[inline(always)]
    pub(super) fn solid_material<S: Simd>(&self, hits: &Hits<S>, mask: Mask<S>) -> Uints<S> {
        let Shapes { sphere_materials, triangle_materials, .. } = &self.world.solids;
        let mut indices = Uints::splat(hits.t.simd(), 0);
        let mut distinct = Distinct::new(hits.primitive, mask);
        while let Some((id, same)) = distinct.take() {
            let index = match sphere_materials.get(id) {
                Some(&index) => index,
                None => triangle_materials[id - sphere_materials.len()],
            };
            indices = Uints::splat(hits.t.simd(), index).only(same, indices);
        }
        indices
    }
}

/// One copy of the triangle code for each SIMD level, rather than one for each caller.
#[inline(never)]
fn triangle_surface<S: Simd>(
    surface: &mut Surface<S>,
    tracer: &Tracer,
    shapes: &Shapes,
    rays: &Rays<S>,
    hits: &Hits<S>,
    mask: Mask<S>,
) {
    hits.t.simd().vectorize(
        #[inline(always)]
        || surface.set_triangle_surface(tracer, shapes, rays, hits, mask),
    );
}
