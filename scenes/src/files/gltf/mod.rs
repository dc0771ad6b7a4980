//! glTF and GLB models, and their place in a traced world.

mod accessor;
mod file;
mod materials;
mod model;
mod primitive;
mod rig;

pub use model::{Model, Posed};

use super::framing::{bounding_sphere, framing_camera, sphere_around, studio_lights, studio_look};
use crate::stage::{Content, Traced};
use crate::{Scene, Slider};
use anyhow::{Context, Result, ensure};
use ghostlight_core::mesh::{Vertices, VerticesMut, transform_vertices};
use ghostlight_core::ray::trace::{Attributes, Light, World};
use ghostlight_core::ray::{Camera, MAX_PRIMITIVES, Sphere, in_range};
use ghostlight_core::{Cpu, Rayon};
use glam::{Affine3, Vec3};
use gltf::khr_lights_punctual::Kind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A model at rest whose materials are in a world, ready to be placed there any number of times.
pub(super) struct Prop {
    model: Model,
    rest: Posed,
    /// One for each part.
    materials: Vec<u32>,
}

pub(super) fn open(path: &Path) -> Result<Scene> {
    let mut world = World { look: studio_look(), ..World::default() };
    let prop = Prop::load(path, &mut world)?;
    prop.place(&mut world, &Affine3::IDENTITY, None)?;
    let bounds = prop
        .moving_bounds()
        .with_context(|| path.display().to_string())?
        .unwrap_or_else(|| bounding_sphere(&world));
    let camera = prop.camera(bounds).unwrap_or_else(|| framing_camera(bounds));
    world.lights = prop.lights(bounds);
    if world.lights.is_empty() {
        world.lights = studio_lights(&camera)?;
    }
    let (sources, animations) = (prop.sources(), prop.model.rig.animations.len());
    let sliders = (animations > 1)
        .then(|| Slider::new("animation", 0.0, animations as f32 - 1.0, 0.0))
        .into_iter()
        .collect();
    let content = Content::Traced(Box::new(Traced {
        world,
        motions: Vec::new(),
        model: (animations > 0).then(|| Arc::new(prop.model)),
    }));
    Ok(Scene {
        sources,
        sliders,
        samples: 16,
        animated: animations > 0,
        ..Scene::new(content, camera)?
    })
}

impl Model {
    /// [`pose`](Self::pose), with the animation on a loop.
    pub(crate) fn play(&self, animation: usize, seconds: f64, posed: &mut Posed) -> Result<()> {
        let duration = self
            .rig
            .animations
            .get(animation)
            .map_or(0.0, |animation| f64::from(animation.duration));
        self.pose(
            Some(animation),
            if duration > 0.0 { seconds.rem_euclid(duration) as f32 } else { 0.0 },
            posed,
        )
    }
}

impl Prop {
    pub fn load(path: &Path, world: &mut World) -> Result<Self> {
        let model = Model::open(path)?;
        let (mut known, document) = (materials::Materials::default(), &model.file.document);
        let sources = model
            .parts
            .iter()
            .filter_map(|part| document.meshes().nth(part.mesh)?.primitives().nth(part.primitive));
        let materials = sources
            .map(|source| known.index_of(&model.file, &source.material(), world))
            .collect::<Result<_>>();
        let (materials, rest) = materials
            .and_then(|materials| Ok((materials, model.at_rest()?)))
            .with_context(|| path.display().to_string())?;
        Ok(Self { model, rest, materials })
    }

    /// The other files that the model refers to.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.model.file.sources()
    }

    /// Adds a copy of the model, with `material` in place of its own if one is given.
    pub fn place(
        &self,
        world: &mut World,
        placement: &Affine3,
        material: Option<u32>,
    ) -> Result<()> {
        let Posed { positions, normals, .. } = &self.rest;
        let triangles: usize = self.model.parts().map(|part| part.2.len()).sum();
        ensure!(
            world.primitive_count() + triangles.max(positions.len() / 3) <= MAX_PRIMITIVES,
            "the scene has more than 50 million primitives"
        );
        let (mut moved, mut turned) = (positions.clone(), normals.clone());
        transform_vertices(
            Cpu::new(&Rayon),
            placement,
            Vertices { positions, normals },
            VerticesMut { positions: &mut moved, normals: &mut turned },
        )?;
        ensure!(moved.iter().all(|&point| in_range(point)), "a vertex lies beyond 1e12");
        let mut placed = moved.into_iter().zip(turned);
        for (part, own_material) in self.model.parts.iter().zip(&self.materials) {
            let primitive = self.model.primitive(part);
            let vertices =
                primitive.attributes.iter().zip(&mut placed).map(|(vertex, (position, normal))| {
                    (position, Attributes { normal, ..*vertex })
                });
            world.add_mesh(
                vertices,
                primitive.triangles.iter().copied(),
                material.unwrap_or(*own_material),
            );
        }
        Ok(())
    }

    /// A sphere around the model throughout its first animation, if it has one.
    fn moving_bounds(&self) -> Result<Option<Sphere>> {
        let Some(animation) = self.model.rig.animations.first() else { return Ok(None) };
        let (mut posed, mut spheres) = (self.model.at_rest()?, Vec::new());
        for step in 0..=8 {
            self.model.pose(Some(0), animation.duration * step as f32 / 8.0, &mut posed)?;
            spheres.push(sphere_around(|| {
                posed.positions.iter().map(|&point| Sphere::new(point, 0.0))
            }));
        }
        Ok(Some(sphere_around(|| spheres.iter().copied())))
    }

    fn placed_nodes(&self) -> impl Iterator<Item = (gltf::Node<'_>, Affine3)> {
        let nodes = self
            .model
            .nodes
            .iter()
            .filter_map(|&index| self.model.file.document.nodes().nth(index));
        nodes.map(|node| (node.clone(), self.rest.pose.to_world[node.index()]))
    }

    /// The first usable perspective camera, aimed at the depth of the content for orbiting.
    fn camera(&self, bounds: Sphere) -> Option<Camera> {
        self.placed_nodes().find_map(|(node, Affine3 { matrix3, translation: position })| {
            let source = node.camera()?;
            let gltf::camera::Projection::Perspective(lens) = source.projection() else {
                return None;
            };
            let forward = -matrix3.z_axis.try_normalize()?;
            let target = position
                + forward * (bounds.center - position).dot(forward).max(bounds.radius * 0.5);
            let camera = Camera {
                position,
                target,
                up: matrix3.y_axis.try_normalize()?,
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
            let vector = if far { transform.matrix3.z_axis } else { transform.translation };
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
