//! What a report says, in order.

use super::{Section, articles, chart, figure};
use crate::comparison::{Column, Comparison, Line};
use crate::results::Row;
use crate::workloads::{NAMES, ceilings};
use anyhow::Result;
use indicatif::BinaryBytes;

pub(super) fn of(comparison: &Comparison) -> Result<Vec<Section>> {
    let mut sections = vec![summary(comparison)];
    let stopped = comparison.runs.iter().filter(|run| !run.complete);
    let stopped = stopped.map(|run| format!("The run on {} was stopped early.", run.machine.cpu));
    let faults = stopped.chain(comparison.faults()).map(|fault| vec![fault]);
    sections.push(Section::new("Problems", "", &["What happened"], faults));
    sections.push(by_workload(comparison)?);
    sections.extend(articles::tables(comparison));
    sections.extend(NAMES.map(|name| workload(comparison, name)));
    sections.extend([limits(comparison), scaling(comparison), machines(comparison)]);
    sections.extend((0..comparison.columns.len()).map(|index| details(comparison, index)));
    sections.retain(|section| section.table.len() > 1);
    Ok(sections)
}

/// Some headings, then one for each device.
pub(super) fn head<'a>(first: &[&'a str], comparison: &'a Comparison) -> Vec<&'a str> {
    first.iter().copied().chain(comparison.columns.iter().map(|column| &*column.key)).collect()
}

fn summary(comparison: &Comparison) -> Section {
    let note = format!(
        "Speed is relative to A: the geometric mean over the {} cases that every device answered \
         rightly. A right answer has the same bits as the scalar CPU path on that machine.",
        comparison.shared_cases()
    );
    let rows = comparison.columns.iter().enumerate().map(|(index, column)| {
        let rows: Vec<_> = comparison.lines.iter().filter_map(|line| line.cells[index]).collect();
        let right = rows.iter().filter(|row| row.verified).count();
        vec![
            format!("{} · {}", column.key, column.title()),
            figure(comparison.mean_speed(index, None)),
            format!("{right} of {}", rows.len()),
        ]
    });
    Section::new("Summary", &note, &["Device", "Speed", "Right"], rows)
}

fn by_workload(comparison: &Comparison) -> Result<Section> {
    let speeds_in = |name| {
        let columns = 0..comparison.columns.len();
        let speeds: Vec<_> =
            columns.filter_map(|index| comparison.mean_speed(index, Some(name))).collect();
        (!speeds.is_empty()).then_some((name, speeds))
    };
    let groups: Vec<_> = NAMES.into_iter().filter_map(speeds_in).collect();
    let rows = groups.iter().map(|(name, speeds)| {
        [name.to_string()].into_iter().chain(speeds.iter().map(|&speed| figure(speed))).collect()
    });
    let head = head(&["Workload"], comparison);
    let note = "Times as fast as A. The chart's scale is logarithmic.";
    let section = Section::new("Speed by workload", note, &head, rows);
    Ok(Section { chart: Some(chart::bars(&groups, &head[1..])?), ..section })
}

fn time_cell(line: &Line, index: usize) -> String {
    let Some(row) = line.cells[index] else { return figure(None) };
    let Some(time) = row.measured.median_ms else { return "failed".into() };
    let flag = if row.is_noisy() { "†" } else { "" };
    let remark = match line.speed(index, 0) {
        _ if !row.verified => " (differs)".into(),
        Some((speed, close)) if index > 0 => {
            format!(" ({}{}×)", if close { "≈" } else { "" }, figure(speed))
        }
        _ => String::new(),
    };
    format!("{}{flag}{remark}", figure(time))
}

fn workload(comparison: &Comparison, name: &str) -> Section {
    let lines = comparison.lines.iter().filter(|line| line.any.workload == name);
    let rows = lines.map(|line| {
        let case = match line.any.revision {
            1 => line.any.case.clone(),
            revision => format!("{} (revision {revision})", line.any.case),
        };
        [case]
            .into_iter()
            .chain((0..line.cells.len()).map(|index| time_cell(line, index)))
            .collect()
    });
    let note = "Median ms without read-back, and speed against A. † is a noisy row; ≈ is a \
                difference within the noise.";
    Section::new(&format!("Workload: {name}"), note, &head(&["Case"], comparison), rows)
}

fn gigabytes_a_second(row: &Row) -> Option<f64> {
    Some(row.bytes as f64 / row.trusted_ms()? / 1e6).filter(|&rate| rate > 0.0)
}

fn gigaflops(row: &Row) -> Option<f64> {
    Some(row.flops as f64 / row.trusted_ms()? / 1e6).filter(|&rate| rate > 0.0)
}

fn limits(comparison: &Comparison) -> Section {
    let row = |title: &str, name: &str, value: fn(&Row) -> Option<f64>| {
        let cells =
            comparison.columns.iter().map(|column| figure(column.ceiling(name).and_then(value)));
        [title.into()].into_iter().chain(cells).collect()
    };
    let rows = [
        row("Copy within the device, GB/s read and written", ceilings::COPY, gigabytes_a_second),
        row("Transfer to unpinned host memory, GB/s", ceilings::TRANSFER, gigabytes_a_second),
        row("FP32 without fusing, GFLOP/s", ceilings::FP32, gigaflops),
        row("Shortest command, µs", ceilings::LATENCY, |row| Some(row.trusted_ms()? * 1e3)),
    ];
    Section::new("Ceilings", "", &head(&["Limit"], comparison), rows)
}

fn scaling(comparison: &Comparison) -> Section {
    let rows = comparison.runs.iter().flat_map(|run| {
        run.scaling.iter().map(|row| {
            let case = format!("{} {}", row.workload, row.case);
            vec![run.machine.cpu.clone(), case, row.device.clone(), figure(row.trusted_ms())]
        })
    });
    Section::new("CPU scaling", "", &["CPU", "Case", "SIMD x threads", "ms"], rows)
}

fn machines(comparison: &Comparison) -> Section {
    let rows = comparison.columns.iter().map(|Column { key, run, device }| {
        let driver = [&device.platform, &device.driver, &device.simd].into_iter().flatten();
        vec![
            format!("{key} · {}", device.name),
            driver.cloned().collect::<Vec<_>>().join(" "),
            device.compute_units.to_string(),
            BinaryBytes(device.memory_bytes.unwrap_or(run.machine.memory_bytes)).to_string(),
            format!("{}; {}", run.machine.cpu, run.machine.os),
            run.version.clone(),
        ]
    });
    let head = ["Device", "Driver or SIMD", "Units", "Memory", "Host", "Ghostlight"];
    Section::new("Hardware", "", &head, rows)
}

fn details(comparison: &Comparison, index: usize) -> Section {
    let column = &comparison.columns[index];
    let share = |row: &Row, ceiling: &str, rate: fn(&Row) -> Option<f64>| {
        Some(100.0 * rate(row)? / rate(column.ceiling(ceiling)?)?)
    };
    let rows = comparison.lines.iter().filter_map(|line| line.cells[index]).map(|row| {
        let (spread, frame) = (row.measured.spread, row.measured.frame);
        let figures = [
            row.measured.median_ms,
            spread.map(|spread| spread.interquartile_ms),
            spread.map(|spread| spread.p99_ms),
            frame.map(|frame| frame.read_back_ms),
            frame.map(|frame| frame.whole_ms),
            frame.map(|frame| frame.streamed_ms),
            share(row, ceilings::COPY, gigabytes_a_second),
            share(row, ceilings::FP32, gigaflops),
        ];
        let name = format!("{} {}", row.workload, row.case);
        [name]
            .into_iter()
            .chain(figures.map(figure))
            .chain([row.measured.checksum.clone().unwrap_or_default()])
            .collect()
    });
    let head = [
        "Case",
        "Kernel",
        "Spread",
        "1% low",
        "Read-back",
        "Frame",
        "Streamed",
        "% of copy",
        "% of FP32",
        "Checksum",
    ];
    let note = "Times are in ms. A case that fits in a cache can pass the rate of the large copy. \
                Operations are counted only where the input has no bearing on them.";
    Section {
        folded: true,
        ..Section::new(&format!("Every figure of {}", column.key), note, &head, rows)
    }
}
