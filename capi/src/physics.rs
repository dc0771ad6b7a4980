//! The broad phase and bodies.

use crate::call::{call, call_for, given};
use crate::{Input, Jobs, Output, Status, jobs::cpu};
use ghostlight_core::glam::Vec2;
use ghostlight_core::physics::{self, Aabb2, Body, Event, Handle, Settings};
use std::mem::MaybeUninit;

/// Finds overlaps among boxes, which are known by their index.
pub struct Overlaps(physics::BroadPhase);

/// Bodies that collide.
pub struct PhysicsWorld(physics::World, Vec<Event>);

/// All that a world's future depends on.
pub struct WorldState(physics::Snapshot);

/// A broad phase without boxes.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_overlaps_new(result: Option<&mut MaybeUninit<Box<Overlaps>>>) -> Status {
    call_for(result, || Ok(Box::new(Overlaps(Default::default()))))
}

/// Takes the `GhlAabb2`s as they are now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_overlaps_update(
    jobs: Option<&Jobs>,
    overlaps: Option<&mut Overlaps>,
    boxes: Input,
) -> Status {
    call(|| given!(overlaps).0.update(cpu(jobs), &boxes.read("boxes")?))
}

/// Writes a `uint32_t[2]` for each overlapping pair, in rising order, and gives their number.
/// Touching is not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_overlaps_pairs(
    jobs: Option<&Jobs>,
    overlaps: Option<&mut Overlaps>,
    room: Output,
    result: Option<&mut MaybeUninit<usize>>,
) -> Status {
    call_for(result, || {
        room.write("room", |room| given!(overlaps).0.pairs(cpu(jobs), room).map(<[_]>::len))
    })
}

/// Writes a `uint32_t` for each box that overlaps a region, in rising order, and gives their
/// number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_overlaps_query(
    overlaps: Option<&Overlaps>,
    region: Aabb2,
    room: Output,
    result: Option<&mut MaybeUninit<usize>>,
) -> Status {
    call_for(result, || {
        room.write("room", |room| {
            given!(overlaps).0.query(cpu(None).level, &region, room).map(<[_]>::len)
        })
    })
}

/// Frees a broad phase; null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_overlaps_free(overlaps: Option<Box<Overlaps>>) {
    drop(overlaps);
}

/// Room for a dense, fast crowd of this many, under gravity, at 60 steps a second.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_world_settings(max_bodies: usize) -> Settings {
    Settings::for_bodies(max_bodies)
}

/// A circle at rest. A mass of `INFINITY` makes it static.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_circle(position: Vec2, radius: f32, mass: f32) -> Body {
    Body::circle(position, radius, mass)
}

/// A rectangle at rest. A mass of `INFINITY` makes it static.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_rectangle(position: Vec2, half_size: Vec2, mass: f32) -> Body {
    Body::rectangle(position, half_size, mass)
}

/// An empty world.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_world_new(
    settings: Option<&Settings>,
    result: Option<&mut MaybeUninit<Box<PhysicsWorld>>>,
) -> Status {
    call_for(result, || {
        Ok(Box::new(PhysicsWorld(physics::World::new(*given!(settings))?, Vec::new())))
    })
}

/// Adds a body.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_world_add(
    world: Option<&mut PhysicsWorld>,
    body: Body,
    result: Option<&mut MaybeUninit<Handle>>,
) -> Status {
    call_for(result, || given!(world).0.add(body))
}

/// Removes a body.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_world_remove(world: Option<&mut PhysicsWorld>, handle: Handle) -> Status {
    call(|| given!(world).0.remove(handle))
}

/// Reads a body.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_world_body(
    world: Option<&PhysicsWorld>,
    handle: Handle,
    result: Option<&mut MaybeUninit<Body>>,
) -> Status {
    call_for(result, || given!(world).0.body(handle))
}

/// Lends every slot as a `GhlBody`, by its handle's index, until the world next changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_world_bodies(
    world: Option<&PhysicsWorld>,
    result: Option<&mut MaybeUninit<Input>>,
) -> Status {
    call_for(result, || Ok(Input::lending(given!(world).0.bodies())))
}

/// Changes anything about a body. Its contacts start anew.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_world_replace(
    world: Option<&mut PhysicsWorld>,
    handle: Handle,
    body: Body,
) -> Status {
    call(|| given!(world).0.replace(handle, body))
}

/// Adds a force for the next step, and an impulse now.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_world_push(
    world: Option<&mut PhysicsWorld>,
    handle: Handle,
    force: Vec2,
    impulse: Vec2,
) -> Status {
    call(|| given!(world).0.push(handle, force, impulse))
}

/// Advances by one step. With more than `max_pairs` near pairs it fails and changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_world_step(
    jobs: Option<&Jobs>,
    world: Option<&mut PhysicsWorld>,
) -> Status {
    call(|| given!(world).0.step(cpu(jobs)))
}

/// Lends a `GhlEvent` for each contact that began or ended since the last call, until the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_world_events(
    world: Option<&mut PhysicsWorld>,
    result: Option<&mut MaybeUninit<Input>>,
) -> Status {
    call_for(result, || {
        let PhysicsWorld(world, events) = given!(world);
        world.events(events);
        Ok(Input::lending(events))
    })
}

/// Frees a world; null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_world_free(world: Option<Box<PhysicsWorld>>) {
    drop(world);
}

/// The state of an empty world, to save into.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_state_new(result: Option<&mut MaybeUninit<Box<WorldState>>>) -> Status {
    call_for(result, || Ok(Box::new(WorldState(Default::default()))))
}

/// Saves a world, reusing the state's memory.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_world_save(
    world: Option<&mut PhysicsWorld>,
    state: Option<&mut WorldState>,
) -> Status {
    call(|| {
        given!(world).0.save(&mut given!(state).0);
        Ok(())
    })
}

/// Goes to a saved state, and from there runs as the saved world did.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_world_restore(
    world: Option<&mut PhysicsWorld>,
    state: Option<&WorldState>,
) -> Status {
    call(|| given!(world).0.restore(&given!(state).0))
}

/// Frees a state; null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_state_free(state: Option<Box<WorldState>>) {
    drop(state);
}
