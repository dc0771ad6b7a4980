//! A model's nodes, skins and animations, and the poses that they give.

use super::file::File;
use anyhow::{Context, Result, bail, ensure};
use ghostlight_core::mesh::{Bone, Interpolation, Skeleton, Track, Transform};
use glam::{Affine3, Mat4, Quat};
use gltf::animation::{Interpolation as Source, Property};

/// A node when nothing animates it.
#[derive(Clone)]
struct Rest {
    transform: Transform,
    /// A node may give a matrix instead, which no animation can then change.
    matrix: Option<Affine3>,
    morph_weights: Vec<f32>,
}

struct Channel {
    node: usize,
    property: Property,
    times: Vec<f32>,
    values: Vec<f32>,
    width: usize,
    interpolation: Interpolation,
}

impl Channel {
    fn track(&self) -> Result<Track<'_>> {
        Ok(Track::new(&self.times, &self.values, self.width, self.interpolation)?)
    }
}

pub(super) struct Animation {
    pub name: String,
    pub duration: f32,
    channels: Vec<Channel>,
}

pub(super) struct Rig {
    skeleton: Skeleton,
    rest: Vec<Rest>,
    /// Each skin's joints, with their inverse bind matrices.
    pub skins: Vec<Vec<(usize, Affine3)>>,
    pub animations: Vec<Animation>,
}

/// Every node at one moment.
pub(super) struct Pose {
    nodes: Vec<Rest>,
    pub to_world: Vec<Affine3>,
}

impl Pose {
    pub fn morph_weights(&self, node: usize) -> &[f32] {
        &self.nodes[node].morph_weights
    }
}

fn affine(columns: [f32; 16]) -> Affine3 {
    Affine3::from_mat4(Mat4::from_cols_array(&columns))
}

fn rest(node: &gltf::Node<'_>) -> Rest {
    let (transform, matrix) = match node.transform() {
        gltf::scene::Transform::Matrix { matrix } => {
            let (translation, rotation, scale) = node.transform().decomposed();
            ((translation, rotation, scale), Some(affine(bytemuck::cast(matrix))))
        }
        gltf::scene::Transform::Decomposed { translation, rotation, scale } => {
            ((translation, rotation, scale), None)
        }
    };
    let mesh = node.mesh();
    let targets = mesh
        .iter()
        .flat_map(gltf::Mesh::primitives)
        .map(|primitive| primitive.morph_targets().len())
        .max()
        .unwrap_or(0);
    let mut morph_weights = node.weights().or_else(|| mesh?.weights()).unwrap_or_default().to_vec();
    morph_weights.resize(targets, 0.0);
    let transform = Transform {
        translation: transform.0.into(),
        rotation: Quat::from_array(transform.1),
        scale: transform.2.into(),
    };
    Rest { transform, matrix, morph_weights }
}

impl Rig {
    pub fn read(file: &File) -> Result<Self> {
        let document = &file.document;
        let mut bones: Vec<_> = document
            .nodes()
            .map(|node| Bone { name: node.name().unwrap_or_default().into(), parent: None })
            .collect();
        for (parent, child) in document
            .nodes()
            .flat_map(|node| node.children().map(move |child| (node.index(), child.index())))
        {
            ensure!(
                bones[child].parent.replace(parent).is_none(),
                "nodes[{child}] is in a cycle or has two parents"
            );
        }
        let skeleton = match Skeleton::new(bones) {
            Err(ghostlight_core::Error::InvalidItem { index, .. }) => {
                bail!("nodes[{index}] is in a cycle")
            }
            other => other?,
        };
        let rest: Vec<_> = document.nodes().map(|node| rest(&node)).collect();
        let skin = |skin: gltf::Skin<'_>| {
            let binds = match skin.inverse_bind_matrices() {
                Some(accessor) => file.floats::<16>(&accessor)?.into_iter().map(affine).collect(),
                None => vec![Affine3::IDENTITY; skin.joints().count()],
            };
            ensure!(
                binds.len() >= skin.joints().count(),
                "skins[{}] has fewer inverse bind matrices than joints",
                skin.index()
            );
            Ok(skin.joints().map(|joint| joint.index()).zip(binds).collect())
        };
        let animation = |source: gltf::Animation<'_>| {
            let channels = source.channels().map(|channel| read_channel(file, &channel, &rest));
            let channels: Vec<_> = channels
                .collect::<Result<_>>()
                .with_context(|| format!("animations[{}]", source.index()))?;
            let duration = channels
                .iter()
                .filter_map(|channel| channel.times.last().copied())
                .fold(0.0, f32::max);
            Ok(Animation { name: source.name().unwrap_or_default().into(), duration, channels })
        };
        let (skins, animations) = (
            document.skins().map(skin).collect::<Result<_>>()?,
            document.animations().map(animation).collect::<Result<_>>()?,
        );
        Ok(Self { skeleton, rest, skins, animations })
    }

    pub fn bones(&self) -> &[Bone] {
        self.skeleton.bones()
    }

    /// Room for [`set_pose`](Self::set_pose), holding the rest pose.
    pub fn rest_pose(&self) -> Result<Pose> {
        let mut pose =
            Pose { nodes: self.rest.clone(), to_world: vec![Affine3::IDENTITY; self.rest.len()] };
        self.set_pose(None, 0.0, &mut pose).map(|()| pose)
    }

    pub fn set_pose(&self, animation: Option<usize>, time: f32, pose: &mut Pose) -> Result<()> {
        for (node, rest) in pose.nodes.iter_mut().zip(&self.rest) {
            (node.transform, node.matrix) = (rest.transform, rest.matrix);
            node.morph_weights.copy_from_slice(&rest.morph_weights);
        }
        for channel in animation
            .and_then(|index| self.animations.get(index))
            .iter()
            .flat_map(|animation| &animation.channels)
        {
            let (node, track) = (&mut pose.nodes[channel.node], channel.track()?);
            match channel.property {
                Property::Translation => node.transform.translation = track.sample_vector(time)?,
                Property::Rotation => node.transform.rotation = track.sample_rotation(time)?,
                Property::Scale => node.transform.scale = track.sample_vector(time)?,
                Property::MorphTargetWeights => track.sample(time, &mut node.morph_weights)?,
            }
            node.matrix = node.matrix.filter(|_| channel.property == Property::MorphTargetWeights);
        }
        for (transform, node) in pose.to_world.iter_mut().zip(&pose.nodes) {
            *transform = node.matrix.unwrap_or_else(|| node.transform.to_affine());
        }
        Ok(self.skeleton.to_world(&mut pose.to_world)?)
    }
}

fn read_channel(
    file: &File,
    source: &gltf::animation::Channel<'_>,
    rest: &[Rest],
) -> Result<Channel> {
    let (node, property, sampler) =
        (source.target().node().index(), source.target().property(), source.sampler());
    let (values, width) = match property {
        Property::Translation | Property::Scale => {
            (file.floats::<3>(&sampler.output())?.into_flattened(), 3)
        }
        Property::Rotation => (file.floats::<4>(&sampler.output())?.into_flattened(), 4),
        Property::MorphTargetWeights => {
            (file.floats::<1>(&sampler.output())?.into_flattened(), rest[node].morph_weights.len())
        }
    };
    let interpolation = match sampler.interpolation() {
        Source::Step => Interpolation::Step,
        Source::Linear => Interpolation::Linear,
        Source::CubicSpline => Interpolation::CubicSpline,
    };
    let channel = Channel {
        node,
        property,
        times: file.floats::<1>(&sampler.input())?.into_flattened(),
        values,
        width,
        interpolation,
    };
    channel.track()?;
    Ok(channel)
}
