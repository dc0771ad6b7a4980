//! Reading scenes, and writing results.

mod effect;
mod environment;
mod framing;
mod gltf;
mod jpeg;
mod jpeg_stream;
mod map;
mod output;
mod picture;
mod probes;
mod scene_file;
mod scene_schema;

pub use environment::Environment;
pub use gltf::{Model, Posed};
pub use jpeg_stream::stream_jpeg;
pub use map::{open_grid, open_queries, parse_map, parse_queries};
pub use output::{encode_frame, save_frame, save_frame_as_new, write_whole};
pub use picture::{Picture, PictureFile, PictureFormat};
pub use probes::save_probes;

use crate::Scene;
use anyhow::{Context, Result, bail, ensure};
use std::path::Path;

/// A file's extension, in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn open_scene(path: &Path) -> Result<Scene> {
    let mut scene = match extension(path).as_str() {
        "toml" => scene_file::open(path)?,
        "gltf" | "glb" => gltf::open(path)?,
        "cl" => effect::open(path)?,
        "map" => map::open_scene(path)?,
        _ if image::ImageFormat::from_path(path).is_ok() => match Picture::open(path)? {
            picture if Environment::is_likely(&picture) => {
                Environment::of(picture, path)?.showroom()?
            }
            picture => crate::stage::picture_scene(picture)?,
        },
        _ => bail!(
            "{}: a scene is a .toml, .gltf, .glb, .cl or .map file, or a picture",
            path.display()
        ),
    };
    scene.sources.push(path.to_owned());
    Ok(scene)
}

/// Reads a regular file of at most `limit_mb` megabytes.
pub(crate) fn read(path: &Path, limit_mb: u64) -> Result<Vec<u8>> {
    let checked = || {
        let metadata = path.metadata()?;
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(metadata.len() <= limit_mb << 20, "it is larger than the limit of {limit_mb} MB");
        Ok(std::fs::read(path)?)
    };
    checked().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads UTF-8 text, without its byte order mark.
pub(crate) fn read_text(path: &Path, limit_mb: u64) -> Result<String> {
    let text = String::from_utf8(read(path, limit_mb)?);
    let text = text.with_context(|| format!("{} is not UTF-8 text", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
