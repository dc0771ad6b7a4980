//! Bar charts, as SVG.

use super::figure;
use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const BAR_PIXELS: u32 = 17;
const COLORS: [RGBColor; 6] = [
    RGBColor(72, 149, 239),
    RGBColor(244, 162, 97),
    RGBColor(42, 177, 153),
    RGBColor(181, 110, 230),
    RGBColor(231, 101, 101),
    RGBColor(150, 160, 80),
];

/// Named groups of speeds, one bar for each key, on a logarithmic scale.
pub(super) fn bars(groups: &[(&str, Vec<f64>)], keys: &[&str]) -> Result<String> {
    let logs =
        || groups.iter().flat_map(|group| &group.1).map(|speed| speed.log10().clamp(-9.0, 9.0));
    let (left, most) = (logs().fold(0.0, f64::min) - 0.3, logs().fold(0.0, f64::max));
    let rows = (groups.len() * (keys.len() + 2)).max(1) as f64;
    let font = |size| TextStyle::from(("sans-serif", size)).pos(Pos::new(HPos::Left, VPos::Center));
    let mut svg = String::new();
    {
        let area =
            SVGBackend::with_string(&mut svg, (440, rows as u32 * BAR_PIXELS)).into_drawing_area();
        let mut chart =
            ChartBuilder::on(&area).margin_right(80).build_cartesian_2d(left..most, -rows..0.0)?;
        for (index, (name, speeds)) in groups.iter().enumerate() {
            let top = -((index * (keys.len() + 2)) as f64);
            chart.draw_series([Text::new(name.to_string(), (left, top - 0.9), font(19))])?;
            for (bar, ((speed, key), color)) in
                speeds.iter().zip(keys).zip(COLORS.iter().cycle()).enumerate()
            {
                let (end, middle) = (speed.log10().clamp(left, most), top - bar as f64 - 2.0);
                let corners = [(left, middle + 0.42), (end, middle - 0.42)];
                chart.draw_series([Rectangle::new(corners, color.filled())])?;
                let label = Text::new(format!("{key} {}×", figure(*speed)), (5, 0), font(15));
                chart.draw_series([EmptyElement::at((end, middle)) + label])?;
            }
        }
        area.present()?;
    }
    Ok(svg)
}
