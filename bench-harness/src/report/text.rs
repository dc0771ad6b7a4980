//! The report as Markdown and CSV.

use super::Section;
use crate::comparison::Comparison;
use anyhow::Result;

fn markdown_text(text: &str) -> String {
    let escaped = |character: char| match character {
        _ if character.is_control() => " ".into(),
        _ if r"\`*_[]<>|&~$@".contains(character) => format!("\\{character}"),
        _ => character.to_string(),
    };
    text.chars().map(escaped).collect()
}

pub(super) fn markdown(sections: &[Section]) -> String {
    let mut text = String::new();
    for Section { title, note, table, .. } in sections {
        text += &format!("## {title}\n\n");
        if !note.is_empty() {
            text += &format!("{note}\n\n");
        }
        for (index, row) in table.iter().enumerate() {
            let cells: Vec<_> = row.iter().map(|cell| markdown_text(cell)).collect();
            text += &format!("| {} |\n", cells.join(" | "));
            if index == 0 {
                text += &format!("|---|{}\n", "--:|".repeat(row.len() - 1));
            }
        }
        text.push('\n');
    }
    text
}

/// A spreadsheet would run a cell that starts like a formula.
fn spreadsheet_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

pub(super) fn csv(comparison: &Comparison) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(
        "label cpu device workload case checksum problem revision verified noisy median_ms \
         interquartile_ms p99_ms read_back_ms frame_ms streamed_ms"
            .split(' '),
    )?;
    for (index, column) in comparison.columns.iter().enumerate() {
        for row in comparison.lines.iter().filter_map(|line| line.cells[index]) {
            let measured = &row.measured;
            let texts = [
                column.run.label.as_deref().unwrap_or_default(),
                &column.run.machine.cpu,
                &column.device.name,
                &row.workload,
                &row.case,
                measured.checksum.as_deref().unwrap_or_default(),
                measured.problem.as_deref().unwrap_or_default(),
            ];
            let times = [
                measured.median_ms,
                measured.spread.map(|spread| spread.interquartile_ms),
                measured.spread.map(|spread| spread.p99_ms),
                measured.frame.map(|frame| frame.read_back_ms),
                measured.frame.map(|frame| frame.whole_ms),
                measured.frame.map(|frame| frame.streamed_ms),
            ];
            let facts = (row.revision, row.verified, row.is_noisy());
            writer.serialize((texts.map(spreadsheet_text), facts, times))?;
        }
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
