//! The published tables of the articles that the scenes come from, beside our figures.

use super::{Section, figure, sections::head};
use crate::comparison::Comparison;
use crate::results::FrameTimes;
use ghostlight_scenes::builtin::CIRCLE_STRATEGIES;

const GHOST_MS: [(&str, &str); 3] = [("512x512", "4"), ("768x768", "9"), ("1024x1024", "18")];
const CIRCLE_FPS: [&str; 5] = [
    "5.0 / 3.9 / 4.6",
    "8.6 / 5.9 / 7.5",
    "5.4 / 3.5 / 5.4",
    "10 / 5.4 / 8.5",
    "12.5 / 9.11 / 11.7",
];

fn rows<'a>(
    comparison: &Comparison,
    workload: &str,
    published: impl IntoIterator<Item = (&'a str, &'a str)>,
    ours: fn(FrameTimes) -> String,
) -> Vec<Vec<String>> {
    let row = |(case, theirs): (&str, &str)| {
        let line = comparison
            .lines
            .iter()
            .find(|line| line.any.workload == workload && line.any.case == case)?;
        let frames = line.cells.iter().map(|cell| cell.filter(|row| row.verified)?.measured.frame);
        let cells = frames.map(|frame| frame.map_or(figure(None), ours));
        Some([case.into(), theirs.into()].into_iter().chain(cells).collect())
    };
    published.into_iter().filter_map(row).collect()
}

pub(super) fn tables(comparison: &Comparison) -> [Section; 2] {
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
    ]
}
