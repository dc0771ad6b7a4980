//! Bodies, and the order of a step.

use super::body_lanes::{BODIES_PER_JOB, for_each_vector};
use super::contacts::{Contacts, reserved};
use super::motion::Motion;
use super::solver::{BOUNCE, PREPARE, RELAX, SOLVE, WARM};
use super::{
    Aabb2, Anchor, Blast, Body, BroadPhase, Event, Handle, Roster, Settings, Snapshot, Steering,
    Stepping, anchor,
};
use crate::executor::for_each;
use crate::{Cpu, Error, mesh::Instance};
use alloc::vec::Vec;
use bytemuck::Zeroable;
use glam::Vec2;

/// Bodies that collide. Once the number of bodies stops growing, steps do not allocate.
pub struct World {
    settings: Settings,
    stepping: Stepping,
    roster: Roster,
    bodies: Vec<Body>,
    anchors: Vec<Anchor>,
    next_anchors: Vec<Anchor>,
    boxes: Vec<Aabb2>,
    broad_phase: BroadPhase,
    contacts: Contacts,
    /// Whether the tree and the contacts' blocks are those of the anchors.
    is_laid_out: bool,
    motion: Motion,
}

impl World {
    /// An empty world.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        let (stepping, most) = (settings.stepping()?, settings.max_bodies + 1);
        let allocate = || {
            Some(Self {
                settings,
                stepping,
                roster: Roster::default(),
                bodies: reserved(most)?,
                anchors: reserved(most)?,
                next_anchors: reserved(most)?,
                boxes: reserved(most)?,
                broad_phase: BroadPhase::default(),
                contacts: Contacts::new(most, settings.max_pairs)?,
                is_laid_out: false,
                motion: Motion::new(most)?,
            })
        };
        allocate().ok_or(Error::Invalid {
            name: "max_bodies and max_pairs",
            rule: "small enough for the memory",
        })
    }

    /// Every slot, by [`Handle::index`].
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// One body.
    pub fn body(&self, handle: Handle) -> Result<Body, Error> {
        Ok(self.bodies[self.roster.index(handle)?])
    }

    fn put(&mut self, index: usize, body: Body) {
        self.bodies.resize(self.roster.slots(), body);
        self.anchors.resize(self.roster.slots(), Anchor::FRESH);
        (self.bodies[index], self.anchors[index]) = (body, Anchor::FRESH);
    }

    /// Adds a body.
    pub fn add(&mut self, body: Body) -> Result<Handle, Error> {
        let handle = self.roster.add(&body, self.settings.max_bodies)?;
        self.put(handle.index as usize, body);
        Ok(handle)
    }

    /// Removes a body.
    pub fn remove(&mut self, handle: Handle) -> Result<(), Error> {
        self.roster.remove(handle).map(|index| self.put(index, Body::zeroed()))
    }

    /// Changes anything about a body. Its contacts start anew, so to move it, prefer
    /// [`push`](Self::push).
    pub fn replace(&mut self, handle: Handle, body: Body) -> Result<(), Error> {
        body.check().and(self.roster.index(handle)).map(|index| self.put(index, body))
    }

    /// Adds a force for the next step, and an impulse now.
    pub fn push(&mut self, handle: Handle, force: Vec2, impulse: Vec2) -> Result<(), Error> {
        let body = &mut self.bodies[self.roster.index(handle)?];
        body.pushed(force, impulse).map(|pushed| *body = pushed)
    }

    /// Adds a blast's forces for the next step.
    pub fn blast(&mut self, cpu: Cpu<'_>, blast: &Blast) -> Result<(), Error> {
        blast.check()?;
        let bodies = &mut self.bodies;
        for_each_vector!(cpu, bodies.chunks_mut => |simd| blast.act(simd, bodies));
        Ok(())
    }

    /// Adds the forces that lead bodies down distance fields, for the next step.
    pub fn steer(
        &mut self,
        cpu: Cpu<'_>,
        steering: &Steering,
        lengths: &[u64],
    ) -> Result<(), Error> {
        let (fields, bodies) = (steering.fields(lengths.len())?, &mut self.bodies);
        for_each_vector!(cpu, bodies.chunks_mut => |simd| steering.act(simd, bodies, lengths, fields));
        Ok(())
    }

    /// Writes [`Body::instance`] for every slot.
    pub fn instances(
        &self,
        cpu: Cpu<'_>,
        palette: &[[u8; 4]; 16],
        rectangle_vertex: u32,
        instances: &mut [Instance],
    ) -> Result<(), Error> {
        Error::require_len("instances", instances.len(), self.bodies.len())?;
        for_each(
            cpu.executor,
            self.bodies.chunks(BODIES_PER_JOB).zip(instances.chunks_mut(BODIES_PER_JOB)),
            |(bodies, instances)| {
                instances.iter_mut().zip(bodies).for_each(|(instance, body)| {
                    *instance = body.instance(palette, rectangle_vertex)
                });
            },
        );
        Ok(())
    }

    /// Advances by one step. With more than `max_pairs` near pairs it fails and changes nothing;
    /// a [`Snapshot`] can then carry on in a larger world.
    pub fn step(&mut self, cpu: Cpu<'_>) -> Result<(), Error> {
        let strayed = self.motion.begin(cpu, &self.stepping, &self.bodies, &self.anchors);
        if strayed || !self.is_laid_out {
            self.find_contacts(cpu, strayed)?;
        }
        self.pass::<PREPARE>(cpu);
        self.pass::<WARM>(cpu);
        for index in 0..self.settings.substeps {
            if index > 0 {
                self.motion.accelerate(cpu);
            }
            self.pass::<SOLVE>(cpu);
            self.motion.advance(cpu, self.stepping.substep);
            self.pass::<RELAX>(cpu);
        }
        self.pass::<BOUNCE>(cpu);
        self.motion.finish(cpu, &self.stepping, &self.broad_phase, &mut self.bodies);
        self.roster.step();
        Ok(())
    }

    fn pass<const PASS: u8>(&mut self, cpu: Cpu<'_>) {
        self.contacts.run::<PASS>(
            cpu,
            &self.stepping,
            &mut self.motion.velocities,
            &self.motion.places,
        );
    }

    fn find_contacts(&mut self, cpu: Cpu<'_>, anchor_anew: bool) -> Result<(), Error> {
        self.store_links();
        self.is_laid_out = false;
        self.next_anchors.clone_from(&self.anchors);
        self.boxes.resize(self.bodies.len(), Aabb2::EMPTY);
        let anew = anchor_anew.then_some(&self.stepping);
        anchor::bound(cpu, anew, &self.bodies, &mut self.next_anchors, &mut self.boxes);
        self.broad_phase.update(cpu, &self.boxes)?;
        let count = self.broad_phase.pairs(cpu, &mut self.contacts.next_pairs)?.len();
        self.contacts.renew(count, &self.bodies, &self.anchors, &self.next_anchors);
        core::mem::swap(&mut self.anchors, &mut self.next_anchors);
        self.is_laid_out = true;
        Ok(())
    }

    fn store_links(&mut self) {
        if self.is_laid_out {
            self.contacts.store_links();
        }
    }

    /// Replaces `events` with the contacts that began or ended since the last call, in the order
    /// of their bodies. Call it after every step to miss none; a world that never does pays nothing.
    pub fn events(&mut self, events: &mut Vec<Event>) {
        self.store_links();
        self.roster.events(&self.contacts.pairs, &self.contacts.links, events);
    }

    /// Saves the world, reusing the snapshot's memory.
    pub fn save(&mut self, snapshot: &mut Snapshot) {
        self.store_links();
        snapshot.roster.clone_from(&self.roster);
        snapshot.bodies.clone_from(&self.bodies);
        snapshot.anchors.clone_from(&self.anchors);
        snapshot.links.clone_from(&self.contacts.links);
        snapshot.pairs.clear();
        snapshot.pairs.extend(&self.contacts.pairs[..self.contacts.len]);
    }

    /// Goes back, or forward, to a snapshot, and from there runs as the saved world did.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        snapshot.check(&self.settings)?;
        self.roster.clone_from(&snapshot.roster);
        self.bodies.clone_from(&snapshot.bodies);
        self.anchors.clone_from(&snapshot.anchors);
        self.contacts.links.clone_from(&snapshot.links);
        self.contacts.pairs[..snapshot.pairs.len()].copy_from_slice(&snapshot.pairs);
        (self.contacts.len, self.is_laid_out) = (snapshot.pairs.len(), false);
        Ok(())
    }
}
