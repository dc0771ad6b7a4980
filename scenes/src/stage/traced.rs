//! The stage of ray-traced worlds.

use super::{Progress, Stage};
use crate::files::{Model, Posed};
use crate::{Quality, View, backend::Backend};
use anyhow::Result;
use ghostlight_core::ray::Sphere;
use ghostlight_core::ray::trace::{Attributes, Group, Look, Samples, World};
use glam::Vec3;
use std::sync::Arc;

/// Past this many samples the eye sees no change, and the viewer can rest.
const REFINED: u32 = 256;

/// Moves the spheres of one group: from their places in the world, and the time, to new places.
pub(crate) type Motion = (Group, fn(&[Sphere], f64, &mut [Sphere]));

pub(crate) struct Traced {
    pub world: World,
    pub motions: Vec<Motion>,
    /// An animated model, whose vertices are all those of the solids.
    pub model: Option<Arc<Model>>,
}

struct Mover {
    motion: Motion,
    rest: Vec<Sphere>,
    moved: Vec<Sphere>,
}

pub(super) struct TracedStage<B: Backend> {
    tracer: B::Tracer,
    look: Look,
    movers: Vec<Mover>,
    actor: Option<(Arc<Model>, Posed, Vec<Attributes>)>,
    /// The time, and the model's animation.
    moved_to: Option<(f64, usize)>,
    sums: B::Buffer<Vec3>,
    /// The view that `sums` holds, and its samples.
    refining: Option<(View, u32)>,
}

impl<B: Backend> TracedStage<B> {
    pub fn new(backend: &B, Traced { world, motions, model }: &Traced) -> Result<Self> {
        let movers = motions.iter().map(|&motion| {
            let rest = world.geometry(motion.0).spheres.to_vec();
            Mover { motion, moved: rest.clone(), rest }
        });
        Ok(Self {
            tracer: backend.tracer(world)?,
            look: world.look,
            movers: movers.collect(),
            actor: model
                .clone()
                .map(|model| {
                    model.at_rest().map(|posed| (model, posed, world.solids.attributes.clone()))
                })
                .transpose()?,
            moved_to: None,
            sums: backend.buffer(0)?,
            refining: None,
        })
    }
}

impl<B: Backend> Stage<B> for TracedStage<B> {
    fn draw(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<Progress> {
        let moment = (view.time, view.sliders[0].round() as usize);
        if self.moved_to.replace(moment) != Some(moment) {
            if let Some((model, posed, attributes)) = &mut self.actor {
                model.play(moment.1, view.time, posed)?;
                attributes
                    .iter_mut()
                    .zip(&posed.normals)
                    .for_each(|(vertex, &normal)| vertex.normal = normal);
                backend.move_vertices(&mut self.tracer, &posed.positions, attributes)?;
            }
            for Mover { motion: (group, place), rest, moved } in &mut self.movers {
                place(rest, view.time, moved);
                backend.move_spheres(&mut self.tracer, *group, moved)?;
            }
        }
        let (samples, sums) = match view.quality {
            Quality::Draft => (Samples { draft: true, ..Samples::all(1) }, None),
            Quality::Samples(count) => (Samples::all(count), None),
            Quality::Refine => {
                let done =
                    self.refining.filter(|(last, _)| last == view).map_or(0, |(_, done)| done);
                self.refining = Some((*view, done + 1));
                backend.resize(&mut self.sums, view.size.pixels())?;
                (Samples { done, ..Samples::all(1) }, Some(&mut self.sums))
            }
        };
        let look = Look { glow: self.look.glow * view.glow, ..self.look };
        backend.trace(
            &mut self.tracer,
            &look.frame(&view.camera, view.size, samples)?,
            sums,
            pixels,
        )?;
        let samples = samples.done + samples.count;
        Ok(Progress {
            samples,
            finished: samples >= REFINED || matches!(view.quality, Quality::Samples(_)),
        })
    }
}
