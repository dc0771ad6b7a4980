//! Writes a comparison as HTML, Markdown and CSV.

mod articles;
mod chart;
mod html;
mod sections;
mod text;

use crate::{comparison::Comparison, results};
use anyhow::{Context, Result, ensure};
use ghostlight_scenes::files::write_whole;
use std::{io::Write, path::Path};

const FILE_NAMES: [&str; 3] = ["report.html", "report.md", "report.csv"];

/// A part of a report, as plain text that each format escapes.
#[derive(Default)]
struct Section {
    title: String,
    note: String,
    /// The first row is the head.
    table: Vec<Vec<String>>,
    /// SVG, which holds no text of the user's.
    chart: Option<String>,
    /// Whether the page shows it only on request.
    folded: bool,
}

impl Section {
    fn new(
        title: &str,
        note: &str,
        head: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let head = head.iter().map(|&cell| cell.into()).collect();
        let table = std::iter::once(head).chain(rows).collect();
        Self { title: title.into(), note: note.into(), table, ..Self::default() }
    }
}

/// About three significant digits, or a dash.
fn figure(value: impl Into<Option<f64>>) -> String {
    let decimals = |value: f64| (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    let finite = value.into().filter(|value| value.is_finite());
    finite.map_or("–".into(), |value| format!("{value:.*}", decimals(value)))
}

/// Makes the folder, and refuses one that holds results or a report already.
pub fn claim_folder(folder: &Path) -> Result<()> {
    for name in [results::FILE_NAME].into_iter().chain(FILE_NAMES) {
        let path = folder.join(name);
        ensure!(!path.exists(), "{} exists already; choose another --out", path.display());
    }
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// Writes the three files, and prints the summary.
pub fn write(comparison: &Comparison, folder: &Path) -> Result<()> {
    let sections = sections::of(comparison)?;
    let texts = [html::page(&sections)?, text::markdown(&sections), text::csv(comparison)?];
    for (name, text) in FILE_NAMES.into_iter().zip(texts) {
        write_whole(&folder.join(name), |writer| Ok(writer.write_all(text.as_bytes())?))?;
    }
    eprintln!("wrote {}", folder.join(FILE_NAMES[0]).display());
    Ok(write!(std::io::stdout(), "{}", text::markdown(&sections[..1]))?)
}
