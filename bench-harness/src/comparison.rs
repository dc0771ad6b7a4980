//! Sets the devices of several runs side by side.

use crate::results::{Results, Row};
use anyhow::{Result, ensure};
use ghostlight_scenes::DeviceDescription;
use std::collections::HashMap;

/// One device of one run.
pub(crate) struct Column<'a> {
    /// A short name for tables: A, B, C and so on.
    pub key: String,
    pub run: &'a Results,
    pub device: &'a DeviceDescription,
}

impl Column<'_> {
    pub fn title(&self) -> String {
        let name = match &self.device.platform {
            None => format!("{}: {}", self.run.machine.cpu, self.device.name),
            Some(platform) => format!("{} ({platform})", self.device.name),
        };
        self.run.label.as_ref().map_or(name.clone(), |label| format!("{name} [{label}]"))
    }

    fn sentence(&self, row: &Row, cause: &str) -> String {
        format!("{} {} on {}: {cause}", row.workload, row.case, self.title())
    }

    pub fn ceiling(&self, name: &str) -> Option<&Row> {
        self.run.ceilings.iter().find(|row| row.device == self.device.id && row.case == name)
    }
}

/// One revision of one case, in every column.
pub(crate) struct Line<'a> {
    pub any: &'a Row,
    pub cells: Vec<Option<&'a Row>>,
}

impl Line<'_> {
    /// How many times faster a column is than another, and whether that is within the noise.
    pub fn speed(&self, column: usize, baseline: usize) -> Option<(f64, bool)> {
        let (row, base) = (self.cells[column]?, self.cells[baseline]?);
        let (time, base_time) = (row.trusted_ms()?, base.trusted_ms()?);
        Some((base_time / time, (time - base_time).abs() <= row.noise_ms() + base.noise_ms()))
    }

    fn is_shared(&self) -> bool {
        self.cells.iter().all(|cell| cell.and_then(Row::trusted_ms).is_some())
    }
}

/// Every case of every device of some runs. The first device is the baseline.
pub struct Comparison<'a> {
    pub(crate) runs: &'a [Results],
    pub(crate) columns: Vec<Column<'a>>,
    pub(crate) lines: Vec<Line<'a>>,
}

impl<'a> Comparison<'a> {
    /// Matches rows by workload, case and revision.
    pub fn new(runs: &'a [Results]) -> Self {
        let key = |index: usize| match index {
            0..26 => char::from(b'A' + index as u8).into(),
            _ => format!("#{}", index + 1),
        };
        let devices =
            runs.iter().flat_map(|run| run.machine.devices.iter().map(move |device| (run, device)));
        let columns: Vec<_> = devices
            .enumerate()
            .map(|(index, (run, device))| Column { key: key(index), run, device })
            .collect();
        let (mut lines, mut places) = (Vec::new(), HashMap::new());
        for (index, column) in columns.iter().enumerate() {
            for row in column.run.results.iter().filter(|row| row.device == column.device.id) {
                let place =
                    *places.entry((&row.workload, &row.case, row.revision)).or_insert_with(|| {
                        lines.push(Line { any: row, cells: vec![None; columns.len()] });
                        lines.len() - 1
                    });
                lines[place].cells[index] = Some(row);
            }
        }
        Self { runs, columns, lines }
    }

    pub(crate) fn shared_cases(&self) -> usize {
        self.lines.iter().filter(|line| line.is_shared()).count()
    }

    /// The geometric mean of a column's speed over the cases that every column answered rightly,
    /// in one workload or in all.
    pub(crate) fn mean_speed(&self, column: usize, workload: Option<&str>) -> Option<f64> {
        let counts = |line: &&Line| {
            line.is_shared() && workload.is_none_or(|name| name == line.any.workload)
        };
        let speeds = self.lines.iter().filter(counts).filter_map(|line| line.speed(column, 0));
        let logs: Vec<_> = speeds.map(|(speed, _)| speed.ln()).collect();
        (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }

    /// A sentence for each row that failed, or that an exact device answered wrongly.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            let ceilings = column.run.ceilings.iter().filter(|row| row.device == column.device.id);
            for row in self.lines.iter().filter_map(|line| line.cells[index]).chain(ceilings) {
                let wrong = (column.device.exact && !row.verified)
                    .then_some("differs from the CPU's answer");
                let cause = row.measured.problem.as_deref().or(wrong);
                faults.extend(cause.map(|cause| column.sentence(row, cause)));
            }
        }
        faults
    }

    /// A sentence for each case that, against the device with the same id in the first run, no
    /// longer verifies or takes over `percent` longer, beyond the noise.
    pub fn regressions(&self, percent: f64) -> Result<Vec<String>> {
        let in_first = self.runs.first().map_or(0, |run| run.machine.devices.len());
        let (mut found, mut compared) = (Vec::new(), 0);
        for (index, column) in self.columns.iter().enumerate().skip(in_first) {
            let same_id = |base: &Column| base.device.id == column.device.id;
            let Some(baseline) = self.columns[..in_first].iter().position(same_id) else {
                continue;
            };
            for line in &self.lines {
                if line.cells[index].and(line.cells[baseline]).and_then(Row::trusted_ms).is_none() {
                    continue;
                }
                compared += 1;
                let cause = match line.speed(index, baseline) {
                    None => "no verified answer".into(),
                    Some((speed, false)) if 100.0 / speed > 100.0 + percent => {
                        format!("{:.0}% slower", 100.0 / speed - 100.0)
                    }
                    Some(_) => continue,
                };
                found.push(column.sentence(line.any, &cause));
            }
        }
        ensure!(
            compared > 0,
            "--fail-above: no later file shares a device and a case with the first"
        );
        Ok(found)
    }
}
