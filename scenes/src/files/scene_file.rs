//! From a TOML scene file to a scene.

use super::framing::{bounding_sphere, framing_camera, studio_lights, studio_look};
use super::gltf::Prop;
use super::scene_schema::{
    CameraTable, Encoding, LightTable, LightType, MaterialTable, MaterialType, MeshTable,
    ModelTable, SceneTable, SkyTable,
};
use crate::{Scene, builtin};
use anyhow::{Result, anyhow, bail, ensure};
use ghostlight_core::ray::ghost::GHOST_TINT;
use ghostlight_core::ray::trace::{Attributes, Light, Look, Material, Sky, World};
use ghostlight_core::ray::{Camera, Sphere};
use ghostlight_core::{math::sin_cos, mesh::Transform};
use glam::{Affine3, Quat, Vec3};
use std::collections::{BTreeMap, btree_map::Entry};
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

const VERSION: &str = "1";
const PLAIN_GREY: Vec3 = Vec3::splat(0.7);

struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    /// An error as `file:line: field: message`.
    fn error(
        &self,
        span: Range<usize>,
        field: impl Display,
        message: impl Display,
    ) -> anyhow::Error {
        let line = 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        anyhow!("{}:{line}: {field}: {message:#}", self.path.display())
    }

    fn beside(&self, file: &Path) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(file)
    }

    fn parse(&self) -> Result<SceneTable> {
        let mut table = DeTable::parse(self.text).map_err(|error| {
            self.error(error.span().unwrap_or_default(), "not valid TOML", error.message())
        })?;
        // Checked first, since a newer file is likely to have keys that this version lacks.
        let Some(version) = table.get_mut().remove("version") else {
            return Err(self.error(
                0..0,
                "version",
                format!("missing; begin the file with `version = {VERSION}`"),
            ));
        };
        if version.get_ref().as_integer().is_none_or(|number| number.as_str() != VERSION) {
            let message = format!(
                "this Ghostlight reads version {VERSION}, not {}",
                &self.text[version.span()]
            );
            return Err(self.error(version.span(), "version", message));
        }
        serde_path_to_error::deserialize(Deserializer::from(table)).map_err(|error| {
            // Spans travel through private keys, which mean nothing to the reader.
            let field = error.path().to_string().replace(".$__serde_spanned_private_value", "");
            self.error(error.inner().span().unwrap_or_default(), field, error.inner().message())
        })
    }
}

struct Builder<'a> {
    source: Source<'a>,
    world: World,
    materials: BTreeMap<&'a str, u32>,
    models: BTreeMap<PathBuf, Prop>,
}

pub(super) fn open(path: &Path) -> Result<Scene> {
    let text = super::read_text(path, 64)?;
    let source = Source { path, text: &text };
    let table = source.parse()?;
    let mut builder = Builder {
        source,
        world: World::default(),
        materials: BTreeMap::new(),
        models: BTreeMap::new(),
    };
    builder.add_content(&table)?;
    let Builder { source, mut world, models, .. } = builder;

    let camera = match &table.camera {
        Some(table) => {
            camera(table.get_ref()).map_err(|error| source.error(table.span(), "camera", error))?
        }
        None => framing_camera(bounding_sphere(&world)),
    };
    world.lights = match &table.lights {
        Some(lights) if lights.get_ref().len() > World::MAX_LIGHTS => {
            return Err(source.error(lights.span(), "lights", "a scene has at most 256 lights"));
        }
        Some(lights) => {
            let read = |(index, table): (usize, &Spanned<LightTable>)| {
                light(table.get_ref())
                    .map_err(|error| source.error(table.span(), format!("lights[{index}]"), error))
            };
            lights.get_ref().iter().enumerate().map(read).collect::<Result<_>>()?
        }
        None if table.environment.is_some() => Vec::new(),
        None => studio_lights(&camera)?,
    };
    world.look = table.sky.as_ref().map_or_else(studio_look, look);
    let mut map_path = None;
    if let Some(table) = &table.environment {
        let path = map_path.insert(source.beside(table.file.get_ref()));
        let map = super::Environment::open(path)
            .and_then(|map| map.surroundings(table.intensity.map_or(1.0, |x| x.0)));
        world.environment =
            Some(map.map_err(|error| source.error(table.file.span(), "environment.file", error))?);
    }
    let render = table.render.as_ref();
    world.look.bounces =
        render.and_then(|render| render.bounces).map_or(world.look.bounces, |bounces| bounces.0);
    world.look.srgb = render.and_then(|render| render.encoding) != Some(Encoding::Linear);

    let samples = render.and_then(|render| render.samples).map_or(16, |samples| samples.0);
    let mut scene = builtin::traced(world, Vec::new(), camera, samples)?;
    scene.size = render.and_then(|render| render.size).map_or(scene.size, |size| size.0);
    scene.sources = models
        .into_iter()
        .flat_map(|(path, model)| model.sources().into_iter().chain([path]))
        .chain(map_path)
        .collect();
    Ok(scene)
}

impl<'a> Builder<'a> {
    fn add_content(&mut self, table: &'a SceneTable) -> Result<()> {
        self.world.add_material(Material::diffuse(PLAIN_GREY));
        for (name, table) in &table.materials {
            let material = material(table.get_ref()).map_err(|error| {
                self.source.error(table.span(), format!("materials.{name}"), error)
            })?;
            self.materials.insert(name, self.world.add_material(material));
        }
        for (index, sphere) in table.spheres.iter().enumerate() {
            let material = self.material("spheres", index, sphere.material.as_ref())?;
            self.world
                .add_sphere(Sphere::new(sphere.center.0, sphere.radius.0), material.unwrap_or(0));
        }
        for sprite in &table.sprites {
            let color = sprite.color.map_or(Vec3::ONE, |color| color.0);
            self.world.add_sprite(Sphere::new(sprite.center.0, sprite.radius.0), color);
        }
        table.meshes.iter().enumerate().try_for_each(|(index, mesh)| self.add_mesh(index, mesh))?;
        table.models.iter().enumerate().try_for_each(|(index, model)| self.add_model(index, model))
    }

    fn material(
        &self,
        list: &str,
        index: usize,
        name: Option<&Spanned<String>>,
    ) -> Result<Option<u32>> {
        let Some(name) = name else { return Ok(None) };
        self.materials.get(name.get_ref().as_str()).map(|&found| Some(found)).ok_or_else(|| {
            let message = format!("there is no [materials.{}] table", name.get_ref());
            self.source.error(name.span(), format!("{list}[{index}].material"), message)
        })
    }

    fn add_mesh(&mut self, index: usize, mesh: &MeshTable) -> Result<()> {
        let count = mesh.positions.len();
        if let Some(bad) = mesh
            .triangles
            .iter()
            .find(|corners| corners.get_ref().0.iter().any(|&i| i as usize >= count))
        {
            let message = format!(
                "{:?} goes past the mesh's {count} positions, which count from 0",
                bad.get_ref().0
            );
            return Err(self.source.error(
                bad.span(),
                format!("meshes[{index}].triangles"),
                message,
            ));
        }
        let material = self.material("meshes", index, mesh.material.as_ref())?.unwrap_or(0);
        let vertices = mesh.positions.iter().map(|point| (point.0, Attributes::default()));
        self.world.add_mesh(
            vertices,
            mesh.triangles.iter().map(|corners| corners.get_ref().0),
            material,
        );
        Ok(())
    }

    fn add_model(&mut self, index: usize, table: &ModelTable) -> Result<()> {
        let material = self.material("models", index, table.material.as_ref())?;
        let failed =
            |error| self.source.error(table.file.span(), format!("models[{index}].file"), error);
        let path = self.source.beside(table.file.get_ref());
        let model = match self.models.entry(path) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let model = Prop::load(new.key(), &mut self.world).map_err(failed)?;
                new.insert(model)
            }
        };
        model.place(&mut self.world, &placement(table), material).map_err(failed)
    }
}

/// Scales, then turns about X, Y and Z, then moves.
fn placement(table: &ModelTable) -> Affine3 {
    let degrees = table.rotate.map_or(Vec3::ZERO, |angles| angles.0);
    let scaled = Affine3::from_scale(table.scale.map_or(Vec3::ONE, |scale| scale.0));
    let turned = (0..3).fold(scaled, |so_far, axis| {
        // Our own sine rather than the platform's, so that every machine builds the same world.
        let (sin, cos) = sin_cos((degrees[axis] % 360.0).to_radians() * 0.5);
        Transform {
            rotation: Quat::from_vec4((Vec3::AXES[axis] * sin).extend(cos)),
            ..Transform::IDENTITY
        }
        .to_affine()
            * so_far
    });
    Affine3 { translation: table.translate.map_or(Vec3::ZERO, |offset| offset.0), ..turned }
}

fn camera(table: &CameraTable) -> Result<Camera> {
    let camera = Camera {
        position: table.position.0,
        target: table.target.map_or(Vec3::ZERO, |target| target.0),
        up: table.up.map_or(Vec3::Y, |up| up.0),
        fov_y: table.fov.map_or(45f32.to_radians(), |fov| fov.0),
    };
    camera.axes()?;
    Ok(camera)
}

fn look(table: &SkyTable) -> Look {
    let base = table.color.map_or(studio_look().sky, |color| Sky::uniform(color.0));
    let sky = Sky {
        zenith: table.zenith.map_or(base.zenith, |color| color.0),
        ground: table.ground.map_or(base.ground, |color| color.0),
        ..base
    };
    Look {
        sky,
        ambient: table.ambient.map_or(1.0, |x| x.0),
        fog: table.fog.map_or(0.0, |x| x.0),
        ..Look::default()
    }
}

fn light(table: &LightTable) -> Result<Light> {
    let color =
        table.color.map_or(Vec3::ONE, |color| color.0) * table.intensity.map_or(1.0, |x| x.0);
    let radius = table.radius.map_or(0.0, |radius| radius.0);
    let light = match (table.r#type, table.position, table.toward, table.falloff) {
        (LightType::Point, Some(position), None, Some(true)) => Light::lamp(position.0, color),
        (LightType::Point, Some(position), None, _) => Light::point(position.0, color),
        (LightType::Point, ..) => bail!("a point light needs `position`, and has no `toward`"),
        (LightType::Directional, None, Some(toward), None) => {
            ensure!(radius <= 0.9, "a directional light's `radius` is at most 0.9");
            Light::directional(toward.0, color)
        }
        (LightType::Directional, ..) => {
            bail!("a directional light needs `toward`, and has no `position` or `falloff`")
        }
    };
    Ok(light.with_radius(radius))
}

fn material(table: &MaterialTable) -> Result<Material> {
    let color = |default| table.color.map_or(default, |color| color.0);
    let base = match table.r#type.unwrap_or(MaterialType::Diffuse) {
        MaterialType::Diffuse => Material::diffuse(color(PLAIN_GREY)),
        MaterialType::Toon => Material::toon(color(PLAIN_GREY)),
        MaterialType::Emissive => {
            ensure!(
                table.emission.is_none(),
                "an emissive material's light is its `color`, so it has no `emission`"
            );
            Material::emissive(color(Vec3::ONE))
        }
        MaterialType::Mirror => {
            ensure!(
                table.mirror.is_none(),
                "a mirror's tint is its `color`, so it has no `mirror`"
            );
            ensure!(color(Vec3::ONE).max_element() <= 1.0, "a mirror's `color` is at most 1");
            Material::mirror(color(Vec3::splat(0.9)), 0.0)
        }
        MaterialType::Ghost => {
            let plain = table.mirror.is_none()
                && table.emission.is_none()
                && table.roughness.or(table.gloss).is_none();
            ensure!(plain, "a ghost has only a `color`");
            Material::ghost(color(GHOST_TINT))
        }
    };
    Ok(Material {
        mirror: table.mirror.map_or(base.mirror, |mirror| mirror.0),
        emission: table.emission.map_or(base.emission, |emission| emission.0),
        roughness: table.roughness.map_or(0.0, |x| x.0),
        gloss: table.gloss.map_or(0.0, |x| x.0),
        ..base
    })
}
