//! glTF and GLB models.

mod accessor;
mod file;
mod materials;
mod primitive;

use super::framing::{bounding_sphere, framing_camera, studio_lights, studio_look};
use crate::{Scene, builtin};
use anyhow::{Context, Result, bail, ensure};
use file::File;
use ghostlight_core::ray::trace::{Attributes, Light, World};
use ghostlight_core::ray::{Camera, MAX_PRIMITIVES, Sphere, in_range};
use glam::{DMat3, DMat4, DQuat, DVec3, Vec3};
use gltf::khr_lights_punctual::Kind;
use primitive::Primitive;
use std::path::{Path, PathBuf};

/// A model whose materials are in a world, ready to be placed there any number of times.
pub(super) struct Model {
    file: File,
    /// Each mesh's primitives and their materials; empty if the scene does not use it.
    meshes: Vec<Vec<(Primitive, u32)>>,
    /// The nodes of the scene, and their transforms to its space.
    nodes: Vec<(usize, DMat4)>,
    pub sources: Vec<PathBuf>,
}

pub(super) fn open(path: &Path) -> Result<Scene> {
    let mut world = World { look: studio_look(), ..World::default() };
    let model = Model::load(path, &mut world)?;
    model.place(&mut world, DMat4::IDENTITY, None).with_context(|| path.display().to_string())?;
    let bounds = bounding_sphere(&world);
    let camera = model.camera(bounds).unwrap_or_else(|| framing_camera(bounds));
    world.lights = model.lights(bounds);
    if world.lights.is_empty() {
        world.lights = studio_lights(&camera)?;
    }
    Ok(Scene { sources: model.sources, ..builtin::traced(world, Vec::new(), camera, 16)? })
}

impl Model {
    pub fn load(path: &Path, world: &mut World) -> Result<Self> {
        Self::from_file(File::open(path)?, world).with_context(|| path.display().to_string())
    }

    fn from_file(file: File, world: &mut World) -> Result<Self> {
        let nodes = scene_nodes(&file.document)?;
        let mut meshes: Vec<Vec<_>> = file.document.meshes().map(|_| Vec::new()).collect();
        let mut materials = materials::Materials::default();
        for mesh in nodes.iter().filter_map(|&(node, _)| file.document.nodes().nth(node)?.mesh()) {
            for source in mesh.primitives().skip(meshes[mesh.index()].len()) {
                let primitive =
                    file.primitive(&source).with_context(|| format!("meshes[{}]", mesh.index()))?;
                meshes[mesh.index()]
                    .push((primitive, materials.index_of(&file, &source.material(), world)?));
            }
        }
        Ok(Self { sources: file.sources(), file, meshes, nodes })
    }

    fn placed_nodes(&self) -> impl Iterator<Item = (gltf::Node<'_>, DMat4)> {
        self.nodes.iter().filter_map(|&(index, transform)| {
            Some((self.file.document.nodes().nth(index)?, transform))
        })
    }

    /// Adds a copy of the model, with `material` in place of its own if one is given.
    pub fn place(&self, world: &mut World, placement: DMat4, material: Option<u32>) -> Result<()> {
        let parts = || {
            let meshes = self.placed_nodes().filter_map(|(node, transform)| {
                Some((&self.meshes[node.mesh()?.index()], transform))
            });
            meshes.flat_map(|(mesh, transform)| {
                mesh.iter().map(move |part| (part, placement * transform))
            })
        };
        let size: usize = parts()
            .map(|((primitive, _), _)| primitive.triangles.len().max(primitive.positions.len() / 3))
            .sum();
        ensure!(
            world.primitive_count() + size <= MAX_PRIMITIVES,
            "the scene has more than 50 million primitives"
        );
        for ((primitive, own_material), transform) in parts() {
            let positions: Vec<_> = primitive
                .positions
                .iter()
                .map(|p| transform.transform_point3(p.as_dvec3()).as_vec3())
                .collect();
            ensure!(positions.iter().all(|&point| in_range(point)), "a vertex lies beyond 1e12");
            // The cofactors turn normals as the inverse transpose does, and exist for flat scales too.
            let DMat3 { x_axis: x, y_axis: y, z_axis: z } = DMat3::from_mat4(transform);
            let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
            let attributes = primitive.attributes.iter().map(|vertex| Attributes {
                normal: (cofactors * vertex.normal.as_dvec3()).normalize_or_zero().as_vec3(),
                ..*vertex
            });
            world.add_mesh(
                positions.into_iter().zip(attributes),
                primitive.triangles.iter().copied(),
                material.unwrap_or(*own_material),
            );
        }
        Ok(())
    }

    /// The first usable perspective camera, aimed at the depth of the content for orbiting.
    fn camera(&self, bounds: Sphere) -> Option<Camera> {
        self.placed_nodes().find_map(|(node, transform)| {
            let source = node.camera()?;
            let gltf::camera::Projection::Perspective(lens) = source.projection() else {
                return None;
            };
            let position = transform.w_axis.truncate().as_vec3();
            let forward = -transform.z_axis.truncate().try_normalize()?.as_vec3();
            let target = position
                + forward * (bounds.center - position).dot(forward).max(bounds.radius * 0.5);
            let camera = Camera {
                position,
                target,
                up: transform.y_axis.truncate().try_normalize()?.as_vec3(),
                fov_y: lens.yfov(),
            };
            camera.axes().and(camera.half_height()).ok().map(|_| camera)
        })
    }

    /// The model's lights. Their units are physical, so they are scaled together until they
    /// expose the content well.
    fn lights(&self, bounds: Sphere) -> Vec<Light> {
        let lights = self.placed_nodes().filter_map(|(node, transform)| {
            let light = node.light()?;
            let (color, far) = (
                Vec3::from(light.color()) * light.intensity(),
                matches!(light.kind(), Kind::Directional),
            );
            let vector = if far { transform.z_axis } else { transform.w_axis }.truncate().as_vec3();
            let distance =
                if far { 1.0 } else { vector.distance(bounds.center).max(bounds.radius * 0.5) };
            (color.max_element() > 0.0).then_some((
                far,
                vector,
                color,
                color.max_element() / (distance * distance),
            ))
        });
        let lights: Vec<_> = lights.collect();
        let exposure = 1.0 / lights.iter().map(|light| light.3).sum::<f32>();
        let make = |(far, vector, color, _)| if far { Light::directional } else { Light::lamp }(vector, color * exposure);
        lights.into_iter().map(make).collect()
    }
}

/// The nodes of the default scene, or else the first, or else all of them, with their transforms.
fn scene_nodes(document: &gltf::Document) -> Result<Vec<(usize, DMat4)>> {
    let mut has_parent = vec![false; document.nodes().len()];
    document
        .nodes()
        .flat_map(|node| node.children())
        .for_each(|child| has_parent[child.index()] = true);
    let mut stack: Vec<_> = match document.default_scene().or_else(|| document.scenes().next()) {
        Some(scene) => scene.nodes().map(|node| (node, DMat4::IDENTITY)).collect(),
        None => document
            .nodes()
            .filter(|node| !has_parent[node.index()])
            .map(|node| (node, DMat4::IDENTITY))
            .collect(),
    };
    let mut seen = vec![false; has_parent.len()];
    let mut nodes = Vec::new();
    while let Some((node, parent)) = stack.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            bail!("nodes[{}] is in a cycle or has two parents", node.index());
        }
        let transform = parent
            * match node.transform() {
                gltf::scene::Transform::Matrix { matrix } => {
                    DMat4::from_cols_array_2d(&matrix.map(|column| column.map(f64::from)))
                }
                gltf::scene::Transform::Decomposed { translation, rotation, scale } => {
                    DMat4::from_scale_rotation_translation(
                        DVec3::from(scale.map(f64::from)),
                        DQuat::from_array(rotation.map(f64::from)),
                        DVec3::from(translation.map(f64::from)),
                    )
                }
            };
        nodes.push((node.index(), transform));
        stack.extend(node.children().map(|child| (child, transform)));
    }
    nodes.sort_by_key(|&(index, _)| index);
    Ok(nodes)
}
