//! The broad phase and bodies on either back end.

use super::{Host, Memory};
use anyhow::Result;
use ghostlight_core::mesh::Instance;
use ghostlight_core::physics::{
    self as core, Aabb2, Blast, Body, Event, Handle, Settings, Snapshot, Steering,
};
use ghostlight_gpu::{Gpu, physics as mirror};
use glam::Vec2;

/// The routines of [`ghostlight_core::physics`].
pub trait Physics: Memory {
    /// A broad phase.
    type BroadPhase: Send;
    /// Bodies.
    type World: Send;

    /// A broad phase without boxes.
    fn broad_phase(&self) -> Result<Self::BroadPhase>;
    /// See [`core::BroadPhase::update`].
    fn update_boxes(
        &self,
        broad_phase: &mut Self::BroadPhase,
        boxes: &Self::Buffer<Aabb2>,
    ) -> Result<()>;
    /// Writes the overlapping pairs, and returns their number.
    fn pairs(
        &self,
        broad_phase: &mut Self::BroadPhase,
        room: &mut Self::Buffer<[u32; 2]>,
    ) -> Result<usize>;
    /// Writes the boxes that overlap a region, and returns their number.
    fn boxes_in(
        &self,
        broad_phase: &mut Self::BroadPhase,
        region: &Aabb2,
        room: &mut Self::Buffer<u32>,
    ) -> Result<usize>;
    /// An empty world.
    fn world(&self, settings: Settings) -> Result<Self::World>;
    /// The number of a world's slots.
    fn slots(world: &Self::World) -> usize;
    /// Adds a body.
    fn add_body(&self, world: &mut Self::World, body: Body) -> Result<Handle>;
    /// Removes a body.
    fn remove_body(&self, world: &mut Self::World, handle: Handle) -> Result<()>;
    /// Changes a body.
    fn replace_body(&self, world: &mut Self::World, handle: Handle, body: Body) -> Result<()>;
    /// Adds a force and an impulse.
    fn push_body(
        &self,
        world: &mut Self::World,
        handle: Handle,
        force: Vec2,
        impulse: Vec2,
    ) -> Result<()>;
    /// Copies every slot out.
    fn bodies(&self, world: &mut Self::World) -> Result<Vec<Body>>;
    /// Adds a blast's forces.
    fn blast(&self, world: &mut Self::World, blast: &Blast) -> Result<()>;
    /// Adds the forces that follow distance fields.
    fn steer(
        &self,
        world: &mut Self::World,
        steering: &Steering,
        lengths: &Self::Buffer<u64>,
    ) -> Result<()>;
    /// See [`core::World::instances`].
    fn body_instances(
        &self,
        world: &mut Self::World,
        palette: &[[u8; 4]; 16],
        rectangle_vertex: u32,
        instances: &mut Self::Buffer<Instance>,
    ) -> Result<()>;
    /// Advances by one step.
    fn step(&self, world: &mut Self::World) -> Result<()>;
    /// See [`core::World::events`].
    fn events(&self, world: &mut Self::World, events: &mut Vec<Event>) -> Result<()>;
    /// Saves a world.
    fn save_world(&self, world: &mut Self::World, snapshot: &mut Snapshot) -> Result<()>;
    /// Goes to a snapshot.
    fn restore_world(&self, world: &mut Self::World, snapshot: &Snapshot) -> Result<()>;
}

impl Physics for Host {
    type BroadPhase = core::BroadPhase;
    type World = core::World;

    fn broad_phase(&self) -> Result<Self::BroadPhase> {
        Ok(core::BroadPhase::default())
    }
    fn update_boxes(
        &self,
        broad_phase: &mut Self::BroadPhase,
        boxes: &Self::Buffer<Aabb2>,
    ) -> Result<()> {
        Ok(broad_phase.update(*self, boxes)?)
    }
    fn pairs(
        &self,
        broad_phase: &mut Self::BroadPhase,
        room: &mut Self::Buffer<[u32; 2]>,
    ) -> Result<usize> {
        Ok(broad_phase.pairs(*self, room)?.len())
    }
    fn boxes_in(
        &self,
        broad_phase: &mut Self::BroadPhase,
        region: &Aabb2,
        room: &mut Self::Buffer<u32>,
    ) -> Result<usize> {
        Ok(broad_phase.query(self.level, region, room)?.len())
    }
    fn world(&self, settings: Settings) -> Result<Self::World> {
        Ok(core::World::new(settings)?)
    }
    fn slots(world: &Self::World) -> usize {
        world.bodies().len()
    }
    fn add_body(&self, world: &mut Self::World, body: Body) -> Result<Handle> {
        Ok(world.add(body)?)
    }
    fn remove_body(&self, world: &mut Self::World, handle: Handle) -> Result<()> {
        Ok(world.remove(handle)?)
    }
    fn replace_body(&self, world: &mut Self::World, handle: Handle, body: Body) -> Result<()> {
        Ok(world.replace(handle, body)?)
    }
    fn push_body(
        &self,
        world: &mut Self::World,
        handle: Handle,
        force: Vec2,
        impulse: Vec2,
    ) -> Result<()> {
        Ok(world.push(handle, force, impulse)?)
    }
    fn bodies(&self, world: &mut Self::World) -> Result<Vec<Body>> {
        Ok(world.bodies().to_vec())
    }
    fn blast(&self, world: &mut Self::World, blast: &Blast) -> Result<()> {
        Ok(world.blast(*self, blast)?)
    }
    fn steer(
        &self,
        world: &mut Self::World,
        steering: &Steering,
        lengths: &Self::Buffer<u64>,
    ) -> Result<()> {
        Ok(world.steer(*self, steering, lengths)?)
    }
    fn body_instances(
        &self,
        world: &mut Self::World,
        palette: &[[u8; 4]; 16],
        rectangle_vertex: u32,
        instances: &mut Self::Buffer<Instance>,
    ) -> Result<()> {
        Ok(world.instances(*self, palette, rectangle_vertex, instances)?)
    }
    fn step(&self, world: &mut Self::World) -> Result<()> {
        Ok(world.step(*self)?)
    }
    fn events(&self, world: &mut Self::World, events: &mut Vec<Event>) -> Result<()> {
        world.events(events);
        Ok(())
    }
    fn save_world(&self, world: &mut Self::World, snapshot: &mut Snapshot) -> Result<()> {
        world.save(snapshot);
        Ok(())
    }
    fn restore_world(&self, world: &mut Self::World, snapshot: &Snapshot) -> Result<()> {
        Ok(world.restore(snapshot)?)
    }
}

impl Physics for Gpu {
    type BroadPhase = mirror::BroadPhase;
    type World = mirror::World;

    fn broad_phase(&self) -> Result<Self::BroadPhase> {
        Ok(mirror::BroadPhase::new(self)?)
    }
    fn update_boxes(
        &self,
        broad_phase: &mut Self::BroadPhase,
        boxes: &Self::Buffer<Aabb2>,
    ) -> Result<()> {
        Ok(broad_phase.update(boxes)?)
    }
    fn pairs(
        &self,
        broad_phase: &mut Self::BroadPhase,
        room: &mut Self::Buffer<[u32; 2]>,
    ) -> Result<usize> {
        Ok(broad_phase.pairs(room)?)
    }
    fn boxes_in(
        &self,
        broad_phase: &mut Self::BroadPhase,
        region: &Aabb2,
        room: &mut Self::Buffer<u32>,
    ) -> Result<usize> {
        Ok(broad_phase.query(region, room)?)
    }
    fn world(&self, settings: Settings) -> Result<Self::World> {
        Ok(mirror::World::new(self, settings)?)
    }
    fn slots(world: &Self::World) -> usize {
        world.slots()
    }
    fn add_body(&self, world: &mut Self::World, body: Body) -> Result<Handle> {
        Ok(world.add(body)?)
    }
    fn remove_body(&self, world: &mut Self::World, handle: Handle) -> Result<()> {
        Ok(world.remove(handle)?)
    }
    fn replace_body(&self, world: &mut Self::World, handle: Handle, body: Body) -> Result<()> {
        Ok(world.replace(handle, body)?)
    }
    fn push_body(
        &self,
        world: &mut Self::World,
        handle: Handle,
        force: Vec2,
        impulse: Vec2,
    ) -> Result<()> {
        Ok(world.push(handle, force, impulse)?)
    }
    fn bodies(&self, world: &mut Self::World) -> Result<Vec<Body>> {
        Ok(world.bodies()?.to_vec()?)
    }
    fn blast(&self, world: &mut Self::World, blast: &Blast) -> Result<()> {
        Ok(world.blast(blast)?)
    }
    fn steer(
        &self,
        world: &mut Self::World,
        steering: &Steering,
        lengths: &Self::Buffer<u64>,
    ) -> Result<()> {
        Ok(world.steer(steering, lengths)?)
    }
    fn body_instances(
        &self,
        world: &mut Self::World,
        palette: &[[u8; 4]; 16],
        rectangle_vertex: u32,
        instances: &mut Self::Buffer<Instance>,
    ) -> Result<()> {
        Ok(world.instances(palette, rectangle_vertex, instances)?)
    }
    fn step(&self, world: &mut Self::World) -> Result<()> {
        Ok(world.step()?)
    }
    fn events(&self, world: &mut Self::World, events: &mut Vec<Event>) -> Result<()> {
        Ok(world.events(events)?)
    }
    fn save_world(&self, world: &mut Self::World, snapshot: &mut Snapshot) -> Result<()> {
        Ok(world.save(snapshot)?)
    }
    fn restore_world(&self, world: &mut Self::World, snapshot: &Snapshot) -> Result<()> {
        Ok(world.restore(snapshot)?)
    }
}
