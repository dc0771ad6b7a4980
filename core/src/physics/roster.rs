//! Handles, contact events and snapshots: the bookkeeping that every back end does on the host.

use super::{Anchor, Body, Link, Settings};
use crate::Error;
use alloc::vec::Vec;

/// Names a body until it is removed. It never comes to name another, except that a restored
/// world gives out again the handles that it made after the snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct Handle {
    /// Its place among the world's bodies.
    pub index: u32,
    /// Tells apart the bodies that have had that place.
    pub generation: u32,
}

/// Two bodies began or ceased to touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Event {
    /// The bodies, the lower index first. After a removal, one may no longer exist.
    pub bodies: [Handle; 2],
    /// Whether they began.
    pub began: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Slot {
    /// Odd while it holds a body.
    generation: u32,
    /// The number of steps before it last changed hands.
    changed: u64,
}

/// Which slots of a world hold bodies. Only another back end has a use for it.
#[derive(Debug, Default, PartialEq)]
pub struct Roster {
    slots: Vec<Slot>,
    vacant: Vec<u32>,
    touching: Vec<[Handle; 2]>,
    steps: u64,
}

impl Clone for Roster {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Unlike a derived one, this reuses the memory.
    fn clone_from(&mut self, Self { slots, vacant, touching, steps }: &Self) {
        self.slots.clone_from(slots);
        self.vacant.clone_from(vacant);
        self.touching.clone_from(touching);
        self.steps = *steps;
    }
}

impl Roster {
    /// The number of slots that have been used.
    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    /// Finds a slot for a new body.
    pub fn add(&mut self, body: &Body, capacity: usize) -> Result<Handle, Error> {
        body.check()?;
        let index = match self.vacant.pop() {
            Some(index) => index as usize,
            None if self.slots.len() >= capacity => {
                return Err(Error::Full { name: "the world", capacity });
            }
            None => {
                self.slots.push(Slot { generation: 0, changed: 0 });
                self.slots.len() - 1
            }
        };
        Ok(self.hand_over(index))
    }

    fn hand_over(&mut self, index: usize) -> Handle {
        let generation = self.slots[index].generation.wrapping_add(1);
        self.slots[index] = Slot { generation, changed: self.steps };
        Handle { index: index as u32, generation }
    }

    /// The slot of a body that exists.
    pub fn index(&self, Handle { index, generation }: Handle) -> Result<usize, Error> {
        let holds = generation % 2 == 1
            && self.slots.get(index as usize).is_some_and(|slot| slot.generation == generation);
        Error::require(holds, "the handle", "that of a body in the world").map(|()| index as usize)
    }

    /// Frees a body's slot, and returns it.
    pub fn remove(&mut self, handle: Handle) -> Result<usize, Error> {
        let index = self.index(handle)?;
        // A slot whose generations have run out is never used again.
        if self.hand_over(index).generation != 0 {
            self.vacant.push(handle.index);
        }
        Ok(index)
    }

    /// Counts a step.
    pub fn step(&mut self) {
        self.steps += 1;
    }

    /// Replaces `events` with the changes since the last call, given the last step's pairs.
    pub fn events(&mut self, pairs: &[[u32; 2]], links: &[Link], events: &mut Vec<Event>) {
        let handle = |index: u32| {
            let slot = self.slots.get(index as usize).filter(|slot| slot.changed < self.steps)?;
            Some(Handle { index, generation: slot.generation })
        };
        let order = |[a, b]: [Handle; 2]| (a.index, b.index, a.generation, b.generation);
        let touching = pairs.iter().zip(links).filter(|(_, link)| link.touches != 0);
        let now = touching.filter_map(|(&[a, b], _)| Some([handle(a)?, handle(b)?]));
        let mut before = self.touching.iter().copied().peekable();
        events.clear();
        for bodies in now.clone() {
            while let Some(bodies) = before.next_if(|&old| order(old) < order(bodies)) {
                events.push(Event { bodies, began: false });
            }
            if before.next_if_eq(&bodies).is_none() {
                events.push(Event { bodies, began: true });
            }
        }
        events.extend(before.map(|bodies| Event { bodies, began: false }));
        self.touching.clear();
        self.touching.extend(now);
    }
}

/// All that a world's future depends on. Any back end can restore it, into a world with the
/// same settings. Its fields are for back ends to fill; to change a body, restore it and call
/// [`World::replace`](super::World::replace).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// The handles.
    pub roster: Roster,
    /// One for each slot.
    pub bodies: Vec<Body>,
    /// One for each slot.
    pub anchors: Vec<Anchor>,
    /// The bodies that are near each other, in order.
    pub pairs: Vec<[u32; 2]>,
    /// One for each pair.
    pub links: Vec<Link>,
}

impl Snapshot {
    /// Checks that its parts agree, and fit a world.
    pub fn check(&self, settings: &Settings) -> Result<(), Error> {
        Error::require_len("bodies", self.bodies.len(), self.roster.slots())?;
        Error::require_len("anchors", self.anchors.len(), self.bodies.len())?;
        Error::require_len("links", self.links.len(), self.pairs.len())?;
        let mut present = self.bodies.iter().filter(|body| body.mass != 0.0);
        present.try_for_each(|body| Body { force: glam::Vec2::ZERO, ..*body }.check())?;
        let fits =
            self.bodies.len() <= settings.max_bodies && self.pairs.len() <= settings.max_pairs;
        Error::require(fits, "the snapshot", "within the world's max_bodies and max_pairs")
    }
}
