//! Output files, which appear whole or not at all.

use anyhow::{Context, Result};
use ghostlight_core::frame::Size;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

type Writer<'a> = BufWriter<&'a mut File>;

/// Writes a temporary file beside `path`, so that it can be renamed into place.
fn write_beside(
    path: &Path,
    write: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<NamedTempFile> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made as an ordinary file, since a temporary one would be private to its owner.
    let mut file = tempfile::Builder::new()
        .prefix(".ghostlight-")
        .make_in(folder, |path| File::create_new(path))?;
    let mut writer = BufWriter::new(file.as_file_mut());
    write(&mut writer)?;
    writer.flush()?;
    drop(writer);
    Ok(file)
}

/// Creates or replaces a file with what `write` gives. On any failure the old file stays.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut Writer<'_>) -> Result<()>) -> Result<()> {
    let replace = || {
        // Through a link, the file that it names is the one to replace.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let old = target.metadata().ok();
        anyhow::ensure!(old.as_ref().is_none_or(fs::Metadata::is_file), "it is not a regular file");
        let file = write_beside(&target, write)?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(target).map_err(|failed| failed.error)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// Encodes a frame as PNG.
pub fn encode_frame(writer: impl Write, size: Size, pixels: &[u32]) -> Result<()> {
    let rgb: Vec<[u8; 3]> =
        pixels.iter().map(|pixel| [16, 8, 0].map(|shift| (pixel >> shift) as u8)).collect();
    let encoder = PngEncoder::new_with_quality(writer, CompressionType::Fast, FilterType::Adaptive);
    Ok(encoder.write_image(
        rgb.as_flattened(),
        size.width(),
        size.height(),
        ExtendedColorType::Rgb8,
    )?)
}

/// Saves a frame as PNG.
pub fn save_frame(path: &Path, size: Size, pixels: &[u32]) -> Result<()> {
    write_whole(path, |writer| encode_frame(writer, size, pixels))
}

/// Saves a frame as the first `ghostlight-N.png` that the current folder does not have.
pub fn save_frame_as_new(size: Size, pixels: &[u32]) -> Result<PathBuf> {
    let failed = "cannot save a picture in the current folder";
    let mut file = write_beside(Path::new("."), |writer| encode_frame(writer, size, pixels))
        .context(failed)?;
    let mut number = 1;
    loop {
        let path = PathBuf::from(format!("ghostlight-{number}.png"));
        match file.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => file = taken.file,
            Err(other) => return Err(other.error).context(failed),
        }
        number += 1;
    }
}
