//! Bodies on a device.

use super::{BroadPhase, contacts::Contacts};
use crate::launch::value;
use crate::{Buffer, Gpu, Result};
use bytemuck::Zeroable;
use ghostlight_core::Error as InputError;
use ghostlight_core::glam::{Vec2, Vec4};
use ghostlight_core::mesh::Instance;
use ghostlight_core::physics::{
    Aabb2, Anchor, Blast, Body, Event, Handle, Link, Roster, Settings, Snapshot, Steering, Stepping,
};

/// The twin of [`ghostlight_core::physics::World`], whose methods these mirror. Bodies stay on the
/// device; a step reads back only a few counts.
pub struct World {
    gpu: Gpu,
    settings: Settings,
    stepping: Stepping,
    roster: Roster,
    bodies: Buffer<Body>,
    /// Bodies for the slots from an index on, so that many in a row take one transfer.
    unsent: (usize, Vec<Body>, Vec<Anchor>),
    anchors: Buffer<Anchor>,
    next_anchors: Buffer<Anchor>,
    boxes: Buffer<Aabb2>,
    broad_phase: BroadPhase,
    contacts: Contacts,
    is_laid_out: bool,
    may_bounce: bool,
    velocities: Buffer<Vec4>,
    places: Buffer<Vec4>,
    drives: Buffer<[Vec4; 2]>,
    /// Room on the host, for events.
    read_pairs: (Vec<[u32; 2]>, Vec<Link>),
}

impl World {
    /// An empty world, with all its memory.
    pub fn new(gpu: &Gpu, settings: Settings) -> Result<Self> {
        let (stepping, most) = (settings.stepping()?, settings.max_bodies);
        Ok(Self {
            gpu: gpu.clone(),
            settings,
            stepping,
            roster: Roster::default(),
            bodies: Buffer::new(gpu, most)?,
            unsent: Default::default(),
            anchors: Buffer::new(gpu, most)?,
            next_anchors: Buffer::new(gpu, most)?,
            boxes: Buffer::new(gpu, most)?,
            broad_phase: BroadPhase::new(gpu)?,
            contacts: Contacts::new(gpu, most, settings.max_pairs)?,
            is_laid_out: false,
            may_bounce: false,
            velocities: Buffer::new(gpu, most)?,
            places: Buffer::new(gpu, most)?,
            drives: Buffer::new(gpu, most)?,
            read_pairs: Default::default(),
        })
    }

    /// Brings the device up to date, and returns the number of slots.
    fn send(&mut self) -> Result<u32> {
        let (first, bodies, anchors) = &mut self.unsent;
        self.bodies.resize(self.roster.slots())?;
        anchors.resize(bodies.len(), Anchor::FRESH);
        if !bodies.is_empty() {
            self.bodies.write_at(*first, bodies)?;
            self.anchors.write_at(*first, anchors)?;
            bodies.clear();
        }
        self.bodies.count()
    }

    fn put(&mut self, index: usize, body: Body) -> Result<()> {
        if index != self.unsent.0 + self.unsent.1.len() {
            self.send()?;
        }
        self.unsent.0 = index - self.unsent.1.len();
        self.unsent.1.push(body);
        self.may_bounce |= body.restitution > 0.0;
        Ok(())
    }

    /// The number of slots, vacant ones included.
    pub fn slots(&self) -> usize {
        self.roster.slots()
    }

    /// Every slot, by [`Handle::index`].
    pub fn bodies(&mut self) -> Result<&Buffer<Body>> {
        self.send().map(|_| &self.bodies)
    }

    /// Reads one body back.
    pub fn body(&mut self, handle: Handle) -> Result<Body> {
        let (index, mut body) = (self.roster.index(handle)?, [Body::zeroed()]);
        self.bodies()?.read_at(index, &mut body).map(|()| body[0])
    }

    /// Adds a body.
    pub fn add(&mut self, body: Body) -> Result<Handle> {
        let handle = self.roster.add(&body, self.settings.max_bodies)?;
        self.put(handle.index as usize, body).map(|()| handle)
    }

    /// Removes a body.
    pub fn remove(&mut self, handle: Handle) -> Result<()> {
        let index = self.roster.remove(handle)?;
        self.put(index, Body::zeroed())
    }

    /// Changes anything about a body.
    pub fn replace(&mut self, handle: Handle, body: Body) -> Result<()> {
        self.put(body.check().and(self.roster.index(handle))?, body)
    }

    /// Adds a force for the next step, and an impulse now. It takes a transfer each way.
    pub fn push(&mut self, handle: Handle, force: Vec2, impulse: Vec2) -> Result<()> {
        let pushed = self.body(handle)?.pushed(force, impulse)?;
        self.bodies.write_at(handle.index as usize, &[pushed])
    }

    /// Queues a blast's forces for the next step.
    pub fn blast(&mut self, blast: &Blast) -> Result<()> {
        blast.check()?;
        let count = self.send()?;
        self.gpu.for_each("gl_blast", count, &[value(blast), value(&count), self.bodies.arg()])
    }

    /// Queues the forces that lead bodies down distance fields, for the next step.
    pub fn steer(&mut self, steering: &Steering, lengths: &Buffer<u64>) -> Result<()> {
        let (fields, count) = (steering.fields(lengths.len())?, self.send()?);
        self.gpu.for_each(
            "gl_steer",
            count,
            &[value(steering), value(&count), self.bodies.arg(), lengths.arg(), value(&fields)],
        )
    }

    /// Queues [`Body::instance`] for every slot.
    pub fn instances(
        &mut self,
        palette: &[[u8; 4]; 16],
        rectangle_vertex: u32,
        instances: &mut Buffer<Instance>,
    ) -> Result<()> {
        let count = self.send()?;
        InputError::require_len("instances", instances.len(), self.bodies.len())?;
        self.gpu.for_each(
            "gl_body_instances",
            count,
            &[
                value(palette),
                value(&count),
                self.bodies.arg(),
                value(&rectangle_vertex),
                instances.arg(),
            ],
        )
    }

    /// Queues one step.
    pub fn step(&mut self) -> Result<()> {
        let count = self.send()?;
        self.contacts.status.fill(1, 0)?;
        let arguments = [
            value(&self.stepping),
            value(&count),
            self.bodies.arg(),
            self.anchors.arg(),
            self.velocities.arg(),
            self.places.arg(),
            self.drives.arg(),
            self.contacts.status.arg(),
        ];
        self.gpu.for_each("gl_begin", count, &arguments)?;
        let [strayed] = self.contacts.status.head()?;
        if strayed != 0 || !self.is_laid_out {
            self.find_contacts(count, strayed)?;
        }
        let (stepping, velocities, places, drives) =
            (value(&self.stepping), self.velocities.arg(), self.places.arg(), self.drives.arg());
        let pass = |kernel, by_color| {
            self.contacts.run(kernel, by_color, &self.stepping, [velocities, places])
        };
        pass("gl_prepare", false)?;
        pass("gl_warm", true)?;
        for index in 0..self.settings.substeps {
            if index > 0 {
                self.gpu.for_each(
                    "gl_accelerate_bodies",
                    count,
                    &[value(&count), velocities, drives],
                )?;
            }
            pass("gl_solve", true)?;
            self.gpu.for_each(
                "gl_advance",
                count,
                &[value(&count), velocities, drives, places, stepping],
            )?;
            pass("gl_relax", true)?;
        }
        if self.may_bounce {
            pass("gl_bounce", true)?;
        }
        let BroadPhase { nodes, keys, .. } = &self.broad_phase;
        self.gpu.for_each(
            "gl_finish",
            count,
            &[
                stepping,
                value(&count),
                self.bodies.arg(),
                velocities,
                places,
                drives,
                nodes.arg(),
                keys.arg(),
            ],
        )?;
        self.roster.step();
        Ok(())
    }

    fn find_contacts(&mut self, count: u32, anchor_anew: u32) -> Result<()> {
        self.store_links()?;
        self.is_laid_out = false;
        self.boxes.resize(count as usize)?;
        let arguments = [
            value(&self.stepping),
            value(&count),
            value(&anchor_anew),
            self.bodies.arg(),
            self.anchors.arg(),
            self.next_anchors.arg(),
            self.boxes.arg(),
        ];
        self.gpu.for_each("gl_anchor_bodies", count, &arguments)?;
        self.broad_phase.update(&self.boxes)?;
        let pairs = self.broad_phase.pairs(&mut self.contacts.next_pairs)? as u32;
        self.contacts.renew(
            pairs,
            &self.bodies,
            [&self.anchors, &self.next_anchors],
            &mut self.broad_phase.spare,
        )?;
        std::mem::swap(&mut self.anchors, &mut self.next_anchors);
        self.is_laid_out = true;
        Ok(())
    }

    fn store_links(&mut self) -> Result<()> {
        if self.is_laid_out { self.contacts.store_links() } else { Ok(()) }
    }

    fn read_contacts(
        contacts: &Contacts,
        pairs: &mut Vec<[u32; 2]>,
        links: &mut Vec<Link>,
    ) -> Result<()> {
        contacts.pairs.read_into(contacts.len as usize, pairs)?;
        contacts.links.read_into(contacts.len as usize, links)
    }

    /// Replaces `events` with the contacts that began or ended since the last call. It reads every
    /// near pair back.
    pub fn events(&mut self, events: &mut Vec<Event>) -> Result<()> {
        self.store_links()?;
        let (pairs, links) = &mut self.read_pairs;
        Self::read_contacts(&self.contacts, pairs, links)?;
        self.roster.events(pairs, links, events);
        Ok(())
    }

    /// Saves the world to the host.
    pub fn save(&mut self, snapshot: &mut Snapshot) -> Result<()> {
        let count = self.send()? as usize;
        self.store_links()?;
        snapshot.roster.clone_from(&self.roster);
        self.bodies.read_into(count, &mut snapshot.bodies)?;
        self.anchors.read_into(count, &mut snapshot.anchors)?;
        Self::read_contacts(&self.contacts, &mut snapshot.pairs, &mut snapshot.links)
    }

    /// Goes to a snapshot from any back end.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        snapshot.check(&self.settings)?;
        self.roster.clone_from(&snapshot.roster);
        self.unsent.1.clear();
        self.bodies.replace(&snapshot.bodies)?;
        self.anchors.write_at(0, &snapshot.anchors)?;
        self.contacts.pairs.write_at(0, &snapshot.pairs)?;
        self.contacts.links.write_at(0, &snapshot.links)?;
        (self.contacts.len, self.is_laid_out) = (snapshot.pairs.len() as u32, false);
        self.may_bounce = snapshot.bodies.iter().any(|body| body.restitution > 0.0);
        Ok(())
    }
}
