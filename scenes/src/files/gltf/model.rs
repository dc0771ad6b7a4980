//! The geometry of a glTF scene, in any pose.

use super::file::File;
use super::primitive::Primitive;
use super::rig::{Pose, Rig};
use crate::backend::{AnyBackend, Backend};
use crate::{Device, with_backend};
use anyhow::{Context, Result, ensure};
use ghostlight_core::mesh::{Skin, Vertices, VerticesMut, transform_vertices};
use ghostlight_core::ray::{MAX_PRIMITIVES, in_range};
use ghostlight_core::{Cpu, Rayon};
use glam::{Affine3, Mat4, Vec3};
use std::path::Path;

/// One primitive of one node.
pub(super) struct Part {
    pub node: usize,
    pub mesh: usize,
    pub primitive: usize,
    skin: Option<usize>,
}

/// A glTF model.
pub struct Model {
    pub(super) file: File,
    pub(super) rig: Rig,
    /// Each mesh's primitives; empty if the scene does not use it.
    meshes: Vec<Vec<Primitive>>,
    /// The nodes of the scene, by index.
    pub(super) nodes: Vec<usize>,
    /// By node, and then by primitive.
    pub(super) parts: Vec<Part>,
}

/// A model's vertices in world space, part after part.
pub struct Posed {
    /// The positions.
    pub positions: Vec<Vec3>,
    /// Unit normals, or zero where the model has none.
    pub normals: Vec<Vec3>,
    pub(super) pose: Pose,
    morphed: [Vec<Vec3>; 2],
    palette: Vec<Mat4>,
}

/// The nodes of the default scene, or else of the first, or else all of them.
fn scene_nodes(document: &gltf::Document) -> Vec<usize> {
    let Some(scene) = document.default_scene().or_else(|| document.scenes().next()) else {
        return (0..document.nodes().len()).collect();
    };
    let (mut seen, mut stack) =
        (vec![false; document.nodes().len()], scene.nodes().collect::<Vec<_>>());
    while let Some(node) = stack.pop() {
        if !std::mem::replace(&mut seen[node.index()], true) {
            stack.extend(node.children());
        }
    }
    (0..seen.len()).filter(|&index| seen[index]).collect()
}

impl Model {
    /// Reads a `.gltf` or `.glb` file, without its pictures.
    pub fn open(path: &Path) -> Result<Self> {
        Self::from_file(File::open(path)?).with_context(|| path.display().to_string())
    }

    fn from_file(file: File) -> Result<Self> {
        let (rig, nodes) = (Rig::read(&file)?, scene_nodes(&file.document));
        let mut meshes: Vec<Vec<_>> = file.document.meshes().map(|_| Vec::new()).collect();
        let (mut parts, mut size) = (Vec::new(), 0);
        for node in nodes.iter().filter_map(|&index| file.document.nodes().nth(index)) {
            let Some(mesh) = node.mesh() else { continue };
            for (index, source) in mesh.primitives().enumerate() {
                if index == meshes[mesh.index()].len() {
                    meshes[mesh.index()].push(
                        file.primitive(&source)
                            .with_context(|| format!("meshes[{}]", mesh.index()))?,
                    );
                }
                let primitive: &Primitive = &meshes[mesh.index()][index];
                let skin =
                    node.skin().map(|skin| skin.index()).filter(|_| primitive.skin.is_some());
                if let Some((skin, influences)) = skin.zip(primitive.skin.as_ref()) {
                    let (needed, joints) = (influences.as_skin().joints(), rig.skins[skin].len());
                    ensure!(
                        needed <= joints,
                        "meshes[{}]: joint {} is out of range, since skins[{skin}] has {joints}",
                        mesh.index(),
                        needed - 1
                    );
                }
                size += primitive.triangles.len().max(primitive.positions.len() / 3).max(1);
                ensure!(size <= MAX_PRIMITIVES, "the scene has more than 50 million primitives");
                parts.push(Part { node: node.index(), mesh: mesh.index(), primitive: index, skin });
            }
        }
        Ok(Self { file, rig, meshes, nodes, parts })
    }

    pub(super) fn primitive(&self, part: &Part) -> &Primitive {
        &self.meshes[part.mesh][part.primitive]
    }

    /// Each part's node name, number of vertices and triangles, in the order of [`Posed`].
    pub fn parts(&self) -> impl Iterator<Item = (&str, usize, &[[u32; 3]])> {
        let describe = |part: &Part| {
            (
                &*self.rig.bones()[part.node].name,
                self.primitive(part).positions.len(),
                &self.primitive(part).triangles[..],
            )
        };
        self.parts.iter().map(describe)
    }

    /// The animation with a name, or else with that number, counted from 0.
    pub fn find_animation(&self, name: &str) -> Result<usize> {
        let animations = &self.rig.animations;
        let found = animations.iter().position(|animation| animation.name == name);
        found.or_else(|| name.parse().ok().filter(|&index| index < animations.len())).with_context(
            || {
                let list: Vec<_> = animations
                    .iter()
                    .enumerate()
                    .map(|(index, animation)| format!("{index} {:?}", animation.name))
                    .collect();
                format!(
                    "no animation is called {name:?}; the model has {}",
                    if list.is_empty() { "none".into() } else { list.join(", ") }
                )
            },
        )
    }

    /// The vertices with no animation applied.
    pub fn at_rest(&self) -> Result<Posed> {
        let zeros = vec![Vec3::ZERO; self.parts().map(|part| part.1).sum()];
        let mut posed = Posed {
            positions: zeros.clone(),
            normals: zeros,
            pose: self.rig.rest_pose()?,
            morphed: Default::default(),
            palette: Vec::new(),
        };
        self.pose(None, 0.0, &mut posed).map(|()| posed)
    }

    /// Moves `posed` to a moment of an animation, on the CPU and without allocating.
    pub fn pose(&self, animation: Option<usize>, time: f32, posed: &mut Posed) -> Result<()> {
        let cpu = Cpu::new(&Rayon);
        self.pose_with(animation, time, posed, |deformation, rest, result| {
            Ok(match deformation {
                Deformation::Rigid(transform) => transform_vertices(cpu, transform, rest, result),
                Deformation::Skinned(skin, palette) => skin.apply(cpu, palette, rest, result),
            }?)
        })
    }

    /// The vertices at a moment of an animation, computed on any device.
    pub fn pose_on(&self, device: Device, animation: usize, time: f32) -> Result<Posed> {
        let (mut posed, any) = (self.at_rest()?, AnyBackend::open(device)?);
        self.pose_with(Some(animation), time, &mut posed, |deformation, rest, result| {
            with_backend!(&any, backend => deform_on(backend, deformation, rest, result))
        })?;
        Ok(posed)
    }

    /// Applies morph targets, then the skin or else the node's transform.
    fn pose_with(
        &self,
        animation: Option<usize>,
        time: f32,
        posed: &mut Posed,
        deform: impl Fn(Deformation<'_>, Vertices<'_>, VerticesMut<'_>) -> Result<()>,
    ) -> Result<()> {
        let Posed { positions, normals, pose, morphed, palette } = posed;
        self.rig.set_pose(animation, time, pose)?;
        let mut first = 0;
        for part in &self.parts {
            let primitive = self.primitive(part);
            let range = first..first + primitive.positions.len();
            let rest = morph(primitive, pose.morph_weights(part.node), morphed);
            let result = VerticesMut {
                positions: &mut positions[range.clone()],
                normals: &mut normals[range.start..][..rest.normals.len()],
            };
            if let Some((skin, influences)) = part.skin.zip(primitive.skin.as_ref()) {
                // As the specification says, a skinned node's own transform plays no part.
                palette.clear();
                palette.extend(
                    self.rig.skins[skin]
                        .iter()
                        .map(|&(joint, bind)| Mat4::from(pose.to_world[joint] * bind)),
                );
                deform(Deformation::Skinned(influences.as_skin(), palette), rest, result)?;
            } else {
                deform(Deformation::Rigid(&pose.to_world[part.node]), rest, result)?;
            }
            first = range.end;
        }
        ensure!(positions.iter().all(|&point| in_range(point)), "a vertex lies beyond 1e12");
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Deformation<'a> {
    Rigid(&'a Affine3),
    Skinned(Skin<'a>, &'a [Mat4]),
}

fn deform_on<B: Backend>(
    backend: &B,
    deformation: Deformation<'_>,
    rest: Vertices<'_>,
    result: VerticesMut<'_>,
) -> Result<()> {
    let from = [backend.upload(rest.positions)?, backend.upload(rest.normals)?];
    let mut to = [backend.buffer(rest.positions.len())?, backend.buffer(rest.normals.len())?];
    match deformation {
        Deformation::Rigid(transform) => {
            backend.transform(transform, from.each_ref(), to.each_mut())?
        }
        Deformation::Skinned(skin, palette) => {
            backend.pose(
                &backend.skin(skin.influences(), skin.sets())?,
                &backend.upload(palette)?,
                from.each_ref(),
                to.each_mut(),
            )?;
        }
    }
    result.positions.copy_from_slice(&backend.download(&to[0])?);
    result.normals.copy_from_slice(&backend.download(&to[1])?);
    Ok(())
}

fn morph<'a>(
    primitive: &'a Primitive,
    weights: &[f32],
    morphed: &'a mut [Vec<Vec3>; 2],
) -> Vertices<'a> {
    if primitive.morph_targets.is_empty() {
        return Vertices { positions: &primitive.positions, normals: &primitive.normals };
    }
    for (which, (morphed, rest)) in
        morphed.iter_mut().zip([&primitive.positions, &primitive.normals]).enumerate()
    {
        morphed.clone_from(rest);
        for (target, &weight) in
            primitive.morph_targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0)
        {
            morphed
                .iter_mut()
                .zip(&target[which])
                .for_each(|(value, offset)| *value += offset * weight);
        }
    }
    Vertices { positions: &morphed[0], normals: &morphed[1] }
}
