//! Wind-blown plants under a moving sky, lit by probes and drawn wholly on the device.

mod daylight;
mod land;
mod leaves;
mod planting;
mod weather;

pub use daylight::Daylight;
pub use land::Land;
pub use weather::Weather;

use crate::backend::{Backend, Batch, Host, MeshData};
use crate::stage::{Content, Progress, Stage};
use crate::{Scene, Slider, View};
use anyhow::Result;
use ghostlight_core::mesh::{Culling, Instance, Lod};
use ghostlight_core::probes::{Binding, ReceiverLight, Updates, bind};
use ghostlight_core::raster::{self, Lights, Paint, Style};
use ghostlight_core::ray::{Bvh, Camera};
use ghostlight_core::{Cpu, Rayon};
use glam::{Vec3, vec3};

pub(super) fn scene() -> Result<Scene> {
    let camera = Camera::new(vec3(0.0, 1.75, 9.0), vec3(0.0, 2.1, 0.0), 44f32.to_radians());
    let sliders = vec![
        Slider::new("time of day", 0.0, 24.0, Weather::MORNING.hour),
        Slider::new("cloud", 0.0, 1.0, Weather::MORNING.cloud),
        Slider::new("plants", 12_000.0, 1_000_000.0, 100_000.0),
        Slider::new("show probes", 0.0, 1.0, 0.0),
    ];
    Ok(Scene { animated: true, samples: 16, sliders, ..Scene::new(Content::Meadow, camera)? })
}

/// What a meadow is made with.
#[derive(Clone, Copy)]
pub struct Setup {
    /// The number of plants.
    pub plants: usize,
    /// The number of probes.
    pub probes: usize,
    /// When they update.
    pub updates: Updates,
    /// Updates them there, while the back end draws.
    pub probe_device: Option<Host>,
}

impl Setup {
    /// What the scene uses for a view, and the view's weather.
    pub fn of(view: &View) -> (Self, Weather) {
        let [hour, cloud, plants, ..] = view.sliders;
        let setup = Self {
            plants: plants as usize,
            probes: 1024,
            updates: Updates::TwoTiers,
            probe_device: None,
        };
        (setup, Weather { hour, cloud })
    }
}

/// A draw that probes light.
struct Lit<B: Backend> {
    batch: Batch<B>,
    bindings: B::Buffer<Binding>,
    sharing_bits: u32,
    lift: f32,
    /// The places that are lit, where they are not the batch's instances.
    vertices: Option<B::Buffer<Instance>>,
    lod: Option<Lod>,
}

/// The meadow on a back end. A frame is the four stages in order.
pub struct Meadow<B: Backend> {
    /// The probes; advancing them is the first stage.
    pub daylight: Daylight<B>,
    /// The plants, the foliage and the land.
    parts: [Lit<B>; 3],
    markers: Batch<B>,
    rasterizer: B::Rasterizer,
}

fn octahedron() -> MeshData {
    let corner = |face: u32, axis: u32| 2 * axis + (face >> axis & 1);
    MeshData {
        positions: Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).collect(),
        colors: [0.8, 0.6, 1.0, 0.4, 0.9, 0.7].map(Vec3::splat).into(),
        triangles: (0..8).map(|face| [0, 1, 2].map(|axis| corner(face, axis))).collect(),
        ..MeshData::default()
    }
}

impl<B: Backend> Meadow<B> {
    /// Grows the plants, places the probes and binds one to the other.
    pub fn new(backend: &B, setup: &Setup) -> Result<Self> {
        let (land, plants) = (Land::generate(), planting::plants(setup.plants));
        let daylight = Daylight::new(backend, setup, &land, &plants)?;
        let occluders = Bvh::build(Cpu::new(&Rayon), land.geometry())?;
        let lit =
            |batch: Batch<B>, receivers: &[Instance], sharing_bits: u32, lift, lod: Option<Lod>| {
                let points: Vec<_> = receivers
                    .iter()
                    .step_by(1 << sharing_bits)
                    .map(|one| planting::aloft(one.position))
                    .collect();
                let mut bindings = vec![Binding([Binding::NONE; 4]); points.len()];
                // A place that no probe can see, such as the heart of a crown, takes those above it.
                for rise in [0.0, 12.0] {
                    let unbound: Vec<_> = (0..points.len())
                        .filter(|&at| bindings[at].0[0] == Binding::NONE)
                        .collect();
                    let raised: Vec<_> =
                        unbound.iter().map(|&at| points[at] + Vec3::Y * rise).collect();
                    let mut found = vec![Binding([Binding::NONE; 4]); raised.len()];
                    bind(&Rayon, &daylight.positions, &occluders, &raised, &mut found)?;
                    unbound.into_iter().zip(found).for_each(|(at, binding)| bindings[at] = binding);
                }
                let levels =
                    backend.adopt(vec![0; if lod.is_some() { receivers.len() } else { 0 }])?;
                let vertices = (batch.style.lights == Lights::ByVertex)
                    .then(|| backend.upload(receivers))
                    .transpose()?;
                let batch = Batch { levels, lights: backend.buffer(receivers.len())?, ..batch };
                anyhow::Ok(Lit {
                    batch,
                    bindings: backend.adopt(bindings)?,
                    sharing_bits,
                    lift,
                    vertices,
                    lod,
                })
            };
        let (mesh, levels) = leaves::plant_mesh();
        let solid = Style { paint: Paint::Lit, lights: Lights::ByVertex, ..Style::default() };
        let leafy = Style { lights: Lights::ByInstance, levels, translucency: 0.42, ..solid };
        let off_surface = |(&position, &normal): (&Vec3, &Vec3)| Instance {
            position: position + normal * (0.1 + position.length() * 0.01),
            ..Instance::IDENTITY
        };
        let vertices: Vec<_> =
            land.mesh.positions.iter().zip(&land.mesh.normals).map(off_surface).collect();
        let size = planting::smallest(setup.plants);
        // Without hysteresis, a frame's levels depend only on its own view.
        let (near, far) =
            (Lod::new(&[0.0, 9.0 * size, 22.0 * size], 0.0)?, Lod::new(&[1e9, 0.0, 75.0], 0.0)?);
        let parts = [
            lit(
                Batch::new(backend, &mesh, &plants, leafy)?,
                &plants,
                planting::PATCH_BITS,
                0.6,
                Some(near),
            )?,
            lit(
                Batch::new(backend, &mesh, &land.foliage, leafy)?,
                &land.foliage,
                2,
                0.0,
                Some(far),
            )?,
            lit(
                Batch::new(backend, &land.mesh, &[Instance::IDENTITY], solid)?,
                &vertices,
                0,
                0.0,
                None,
            )?,
        ];
        let markers = Batch::new(backend, &octahedron(), &[], Style::default())?;
        Ok(Self { daylight, parts, markers, rasterizer: backend.rasterizer()? })
    }

    /// Culls the plants, chooses their levels, and lights those in view.
    pub fn light(&mut self, backend: &B, moment: &Moment) -> Result<()> {
        let Daylight { field, occluders, .. } = &self.daylight;
        let (stage, sky, full_sky) = (&moment.stage, moment.sky, moment.sky.most_ambient());
        for Lit { batch, bindings, sharing_bits, lift, vertices, lod } in &mut self.parts {
            if let Some(lod) = *lod {
                backend.choose_levels(
                    &Culling::new(&stage.to_clip, stage.eye, 1.5, lod)?,
                    &batch.instances,
                    &mut batch.levels,
                )?;
            }
            let light = ReceiverLight { sky, full_sky, lift: *lift, sharing_bits: *sharing_bits };
            let receivers =
                (vertices.as_ref().unwrap_or(&batch.instances), &batch.levels, &*bindings);
            backend.light_receivers(field, occluders, &light, receivers, &mut batch.lights)?;
        }
        Ok(())
    }

    /// Draws everything but the sky.
    pub fn draw(
        &mut self,
        backend: &B,
        moment: &Moment,
        pixels: &mut B::Buffer<u32>,
    ) -> Result<()> {
        let [plants, foliage, land] = self.parts.each_mut().map(|part| &mut part.batch);
        (plants.style.wind, foliage.style.wind) =
            (weather::wind(moment.seconds, 0.3), weather::wind(moment.seconds, 0.6));
        backend.rasterize(
            &mut self.rasterizer,
            &moment.stage,
            [plants, foliage, land, &self.markers],
            pixels,
        )
    }

    /// Shows each probe in its own light, or in magenta if the last step updated it.
    fn mark_probes(&mut self, backend: &B, moment: &Moment, shown: bool) -> Result<()> {
        if !shown {
            return backend.resize(&mut self.markers.instances, 0);
        }
        let (packed, updated) = (self.daylight.packed()?, self.daylight.updated()?);
        let marker = |(index, &position): (usize, &Vec3)| {
            let light = (packed[index].energy() * (0.5 * moment.exposure)).min(Vec3::ONE);
            let color = if updated[index / 32] >> (index % 32) & 1 == 1 {
                vec3(1.0, 0.1, 0.9)
            } else {
                light
            };
            Instance {
                position,
                scale: 0.04 + 0.004 * position.distance(moment.stage.eye),
                ..Instance::IDENTITY
            }
            .tinted(color)
        };
        self.markers.instances =
            backend.adopt(self.daylight.positions.iter().enumerate().map(marker).collect())?;
        Ok(())
    }

    /// Queues all four stages.
    pub fn frame(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<()> {
        let moment = Moment::of(view)?;
        self.daylight.advance(backend, Setup::of(view).1, view.time)?;
        self.mark_probes(backend, &moment, view.sliders[3] > 0.5)?;
        self.light(backend, &moment)?;
        self.draw(backend, &moment, pixels)?;
        backend.paint_sky(&moment.backdrop, pixels)
    }
}

/// What the stages of one frame share.
pub struct Moment {
    /// Painting this is the last stage.
    pub backdrop: ghostlight_core::sky::SkyFrame,
    sky: ghostlight_core::sky::SkyLight,
    stage: raster::Stage,
    exposure: f32,
    seconds: f64,
}

impl Moment {
    /// The moment of a view.
    pub fn of(view: &View) -> Result<Self> {
        let (weather, eye) = (Setup::of(view).1, view.camera.position);
        let ground = land::height(eye.x.clamp(-1e4, 1e4), eye.z.clamp(-1e4, 1e4));
        let camera = Camera { position: eye.with_y(eye.y.max(ground + 0.9)), ..view.camera };
        let sky = weather.sky(view.time)?;
        let exposure = weather::exposure(&sky, weather.cloud);
        let stage = raster::Stage {
            background: 0,
            lighting: weather::lighting(&sky, exposure),
            ..raster::Stage::perspective(&camera, 0.1, view.size)?
        };
        Ok(Self {
            backdrop: sky.frame(&camera, view.size, exposure)?,
            sky,
            stage,
            exposure,
            seconds: view.time,
        })
    }
}

/// Grows the meadow anew when the number of plants changes.
pub(crate) struct MeadowStage<B: Backend>(pub Option<(usize, Meadow<B>)>);

impl<B: Backend> Stage<B> for MeadowStage<B> {
    fn draw(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<Progress> {
        let (setup, _) = Setup::of(view);
        let kept = self.0.take().filter(|(plants, _)| *plants == setup.plants);
        let grown = || Meadow::new(backend, &setup).map(|meadow| (setup.plants, meadow));
        self.0.insert(kept.map_or_else(grown, Ok)?).1.frame(backend, view, pixels)?;
        Ok(Progress::ONE_SAMPLE)
    }
}
