//! A validated glTF document with its buffers.

use crate::files::read;
use anyhow::{Context, Result, bail, ensure};
use gltf::{Document, Gltf, buffer, json};
use std::path::{Path, PathBuf};

const SUPPORTED_EXTENSIONS: [&str; 4] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];
/// GLB counts bytes in 32 bits.
const LIMIT_MB: u64 = 4096;

pub(super) struct File {
    pub document: Document,
    buffers: Vec<Vec<u8>>,
    folder: PathBuf,
}

impl File {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = read(path, LIMIT_MB)?;
        Self::parse(&bytes, path.parent().unwrap_or(Path::new("")))
            .with_context(|| path.display().to_string())
    }

    fn parse(bytes: &[u8], folder: &Path) -> Result<Self> {
        if let [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] = *bytes {
            let length = u32::from_le_bytes([a, b, c, d]) as usize;
            ensure!(
                (20..=bytes.len()).contains(&length),
                "its header gives {length} bytes, but it has {}",
                bytes.len()
            );
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let Gltf { document, mut blob } = Gltf::from_slice_without_validation(bytes)
            .map_err(flatten)
            .context("not valid glTF")?;
        let mut root = document.into_json();
        ensure!(
            root.asset.version.starts_with("2."),
            "glTF version {} is not supported, only 2",
            root.asset.version
        );
        for name in root.extensions_required.drain(..) {
            ensure!(
                SUPPORTED_EXTENSIONS.contains(&name.as_str()),
                "it requires the extension {name}, which is not supported"
            );
        }
        check_what_validation_assumes(&mut root)?;
        let document = Document::from_json(root).map_err(flatten)?;

        let mut file = Self { document, buffers: Vec::new(), folder: folder.to_owned() };
        for buffer in file.document.buffers() {
            let data = match buffer.source() {
                buffer::Source::Bin => {
                    blob.take().context("it has no URI, and there is no binary chunk")
                }
                buffer::Source::Uri(uri) => file.fetch(uri),
            };
            file.buffers.push(data.with_context(|| format!("buffers[{}]", buffer.index()))?);
        }
        Ok(file)
    }

    /// The file that a URI names, or `None` for embedded data.
    fn path_of(&self, uri: &str) -> Option<PathBuf> {
        let decoded =
            || String::from_utf8_lossy(&urlencoding::decode_binary(uri.as_bytes())).into_owned();
        (!uri.starts_with("data:")).then(|| self.folder.join(decoded()))
    }

    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        match self.path_of(uri) {
            Some(path) => read(&path, LIMIT_MB),
            None => {
                Ok(buffer::Data::from_source(buffer::Source::Uri(uri), None).map_err(flatten)?.0)
            }
        }
    }

    /// The other files that the document refers to.
    pub fn sources(&self) -> Vec<PathBuf> {
        let root = self.document.as_json();
        let uris = root
            .buffers
            .iter()
            .map(|buffer| &buffer.uri)
            .chain(root.images.iter().map(|image| &image.uri));
        uris.flatten().filter_map(|uri| self.path_of(uri)).collect()
    }

    pub fn view(&self, view: &buffer::View<'_>) -> Result<&[u8]> {
        let bytes = self.buffers[view.buffer().index()]
            .get(view.offset()..)
            .and_then(|rest| rest.get(..view.length()));
        bytes.with_context(|| {
            format!("bufferViews[{}] goes past the end of its buffer", view.index())
        })
    }
}

/// The crate's errors repeat their cause in their own text.
fn flatten(error: gltf::Error) -> anyhow::Error {
    anyhow::anyhow!("{error}")
}

/// The `gltf` crate panics on these faults rather than reporting them.
fn check_what_validation_assumes(root: &mut json::Root) -> Result<()> {
    let positions = json::validation::Checked::Valid(json::mesh::Semantic::Positions);
    for (index, mesh) in root.meshes.iter_mut().enumerate() {
        // The specification says to skip a primitive without positions.
        mesh.primitives.retain(|primitive| primitive.attributes.contains_key(&positions));
        if mesh
            .primitives
            .iter()
            .any(|primitive| primitive.attributes[&positions].value() >= root.accessors.len())
        {
            bail!("meshes[{index}]: the POSITION accessor's index is out of range");
        }
    }
    for (index, animation) in root.animations.iter().enumerate() {
        let usable = |channel: &json::animation::Channel| {
            channel.target.node.value() < root.nodes.len()
                && matches!(channel.target.path, json::validation::Checked::Valid(_))
        };
        ensure!(
            animation.channels.iter().all(usable),
            "animations[{index}] has a target whose node is out of range or whose path is unknown"
        );
    }
    for (index, camera) in root.cameras.iter().enumerate() {
        let perspective =
            camera.type_ == json::validation::Checked::Valid(json::camera::Type::Perspective);
        let described =
            if perspective { camera.perspective.is_some() } else { camera.orthographic.is_some() };
        ensure!(described, "cameras[{index}] lacks the projection that its type names");
    }
    Ok(())
}
