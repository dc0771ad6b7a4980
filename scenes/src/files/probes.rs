//! Probes as CSV.

use super::write_whole;
use anyhow::Result;
use ghostlight_core::probes::Packed36;
use glam::Vec3;
use std::{io::Write, path::Path};

/// Writes a row for each probe: its position, then the red, green and blue of nine coefficients.
pub fn save_probes(path: &Path, positions: &[Vec3], packed: &[Packed36]) -> Result<()> {
    write_whole(path, |out| {
        let names: Vec<_> =
            (0..9).map(|index| format!("c{index}_r,c{index}_g,c{index}_b")).collect();
        writeln!(out, "x,y,z,{}", names.join(","))?;
        for (position, probe) in positions.iter().zip(packed) {
            let sh = probe.unpack();
            let vectors = std::iter::once(position).chain(sh.coefficients());
            let cells: Vec<_> =
                vectors.flat_map(Vec3::to_array).map(|value| value.to_string()).collect();
            writeln!(out, "{}", cells.join(","))?;
        }
        Ok(())
    })
}
