//! A hierarchy of named bones.

use crate::Error;
use alloc::{string::String, vec, vec::Vec};
use glam::Affine3;

/// One bone.
#[derive(Clone, Debug, PartialEq)]
pub struct Bone {
    /// Its name, which need not be unique.
    pub name: String,
    /// Its parent's index, before or after its own.
    pub parent: Option<usize>,
}

/// Bones in any order. Arrays of transforms keep that order.
#[derive(Clone, Debug)]
pub struct Skeleton {
    bones: Vec<Bone>,
    parents_first: Vec<usize>,
}

impl Skeleton {
    /// Refuses a parent that does not exist, and a cycle.
    pub fn new(bones: Vec<Bone>) -> Result<Self, Error> {
        Error::require_each(&bones, "bone", "have a parent that exists", |bone| {
            bone.parent.is_none_or(|parent| parent < bones.len())
        })?;
        let (mut reached_from, mut parents_first) =
            (vec![None; bones.len()], Vec::with_capacity(bones.len()));
        for start in 0..bones.len() {
            let (placed, mut next) = (parents_first.len(), Some(start));
            while let Some(index) = next.filter(|&index| reached_from[index].is_none()) {
                reached_from[index] = Some(start);
                parents_first.push(index);
                next = bones[index].parent;
            }
            if let Some(index) = next.filter(|&index| reached_from[index] == Some(start)) {
                return Err(Error::InvalidItem {
                    name: "bone",
                    index,
                    rule: "not be in a cycle of parents",
                });
            }
            parents_first[placed..].reverse();
        }
        Ok(Self { bones, parents_first })
    }

    /// The bones.
    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }

    /// The index of the first bone with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.bones.iter().position(|bone| bone.name == name)
    }

    /// Turns each bone's transform relative to its parent into one relative to the world.
    ///
    /// A joint's matrix for [`Skin::apply`](super::Skin::apply) is this times its inverse bind
    /// matrix.
    pub fn to_world(&self, transforms: &mut [Affine3]) -> Result<(), Error> {
        Error::require_len("transforms", transforms.len(), self.bones.len())?;
        for &index in &self.parents_first {
            if let Some(parent) = self.bones[index].parent {
                transforms[index] = transforms[parent] * transforms[index];
            }
        }
        Ok(())
    }
}
