//! The published tables of the articles that the scenes come from, beside our figures.

use super::{Section, figure, sections::head};
use crate::comparison::Comparison;
use crate::python::AREAS;
use crate::results::{FrameTimes, Measured, Row};
use crate::workloads::meadow::{BUSY, CONFIGURATIONS, MEMORY, STAGES, UPDATED};
use crate::workloads::probes::{CHECKS, CHECKS_CASE};
use ghostlight_scenes::builtin::CIRCLE_STRATEGIES;

const GHOST_MS: [(&str, &str); 3] = [("512x512", "4"), ("768x768", "9"), ("1024x1024", "18")];
const CIRCLE_FPS: [&str; 5] = [
    "5.0 / 3.9 / 4.6",
    "8.6 / 5.9 / 7.5",
    "5.4 / 3.5 / 5.4",
    "10 / 5.4 / 8.5",
    "12.5 / 9.11 / 11.7",
];

/// Each configuration's milliseconds a frame, GPU use and megabytes.
const PROBE_TABLE: [[&str; 3]; 4] =
    [["4.1", "42", "128"], ["6.8", "78", "84"], ["5.3", "11 and 65", "112"], ["4.7", "73", "76"]];

/// A case's row on each device, where it gave the right answer.
fn verified<'a>(
    comparison: &'a Comparison,
    workload: &str,
    case: &str,
) -> Option<impl Iterator<Item = Option<&'a Row>> + use<'a>> {
    let line = comparison
        .lines
        .iter()
        .find(|line| line.any.workload == workload && line.any.case == case)?;
    Some(line.cells.iter().map(|cell| cell.filter(|row| row.verified)))
}

/// A table's row: some labels, then a cell for each device.
fn meadow_row(
    comparison: &Comparison,
    case: &str,
    labels: [&str; 2],
    cell: impl Fn(&Measured) -> Option<String>,
) -> Option<Vec<String>> {
    let cells = verified(comparison, "meadow", case)?
        .map(|row| row.and_then(|row| cell(&row.measured)).unwrap_or(figure(None)));
    Some(labels.map(String::from).into_iter().chain(cells).collect())
}

fn probe_rows(comparison: &Comparison) -> impl Iterator<Item = Vec<String>> {
    CONFIGURATIONS.into_iter().zip(PROBE_TABLE).flat_map(
        move |((case, ..), [time, busy, memory])| {
            let frame =
                meadow_row(comparison, case, [&format!("{case}: frame, ms"), time], |ours| {
                    Some(figure(ours.frame?.whole_ms))
                });
            let updated = if case == CONFIGURATIONS[0].0 { "512" } else { "87" };
            let figures = STAGES.map(|stage| (stage, "–")).into_iter().chain([
                (UPDATED, updated),
                (BUSY, busy),
                (MEMORY, memory),
            ]);
            let row = move |(name, theirs): (&str, &str)| {
                meadow_row(comparison, case, [&format!("{case}: {name}"), theirs], |ours| {
                    Some(figure(*ours.figures.get(name)?))
                })
            };
            frame.into_iter().chain(figures.filter_map(row))
        },
    )
}

fn check_rows(comparison: &Comparison) -> impl Iterator<Item = Vec<String>> {
    CHECKS.into_iter().filter_map(|(name, most)| {
        let verdict = |&value: &f64| {
            format!("{} {}", figure(value), if value < most { "passes" } else { "FAILS" })
        };
        meadow_row(comparison, CHECKS_CASE, [name, &most.to_string()], |ours| {
            ours.figures.get(name).map(verdict)
        })
    })
}

fn python_rows(comparison: &Comparison) -> impl Iterator<Item = Vec<String>> {
    AREAS.into_iter().filter_map(|[area, theirs, workload, case]| {
        let columns = verified(comparison, workload, case)?.zip(&comparison.columns);
        let speeds: Vec<_> = columns
            .map(|(row, column)| Some(column.run.python.get(area)? / row?.trusted_ms()?))
            .collect();
        speeds.iter().any(Option::is_some).then(|| {
            [format!("{area}: {case}"), theirs.into()]
                .into_iter()
                .chain(speeds.into_iter().map(figure))
                .collect()
        })
    })
}

fn rows<'a>(
    comparison: &Comparison,
    workload: &str,
    published: impl IntoIterator<Item = (&'a str, &'a str)>,
    ours: fn(FrameTimes) -> String,
) -> Vec<Vec<String>> {
    let row = |(case, theirs): (&str, &str)| {
        let frames = verified(comparison, workload, case)?.map(|row| row?.measured.frame);
        let cells = frames.map(|frame| frame.map_or(figure(None), ours));
        Some([case.into(), theirs.into()].into_iter().chain(cells).collect())
    };
    published.into_iter().filter_map(row).collect()
}

pub(super) fn tables(comparison: &Comparison) -> [Section; 5] {
    let rates = |frame: FrameTimes| {
        let [least, mean, most] = frame.whole_range_ms;
        [least, most, mean].map(|time| figure(1e3 / time)).join(" / ")
    };
    [
        Section::new(
            "The ghost sphere article",
            "Milliseconds a frame, with read-back. The article used a GTX-class card, so its \
             column is context, not a like-for-like comparison.",
            &head(&["Size", "Article"], comparison),
            rows(comparison, "ghost", GHOST_MS, |frame| figure(frame.whole_ms)),
        ),
        Section::new(
            "The circle article",
            "Frames a second at 3,000,000 segments: max / min / mean. The article used OpenGL on \
             unstated hardware.",
            &head(&["Strategy", "Article"], comparison),
            rows(comparison, "circle", CIRCLE_STRATEGIES.into_iter().zip(CIRCLE_FPS), rates),
        ),
        Section::new(
            "The light probe article",
            "Ours has 12,000 plants at 1920x1080, with read-back; on two devices, the CPU updates \
             the probes. The article used an RTX 4060 Laptop, and another scene.",
            &head(&["Configuration", "Article"], comparison),
            probe_rows(comparison),
        ),
        Section::new(
            "The light probe article's checks",
            "",
            &head(&["Check", "Limit"], comparison),
            check_rows(comparison),
        ),
        Section::new(
            "The game routines article",
            "Times as fast as plain Python on the same machine. The article gives Cython's \
             speed-up, on unstated hardware. These jobs are too small to keep a GPU busy.",
            &head(&["Area", "Article"], comparison),
            python_rows(comparison),
        ),
    ]
}
