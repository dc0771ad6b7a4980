//! `ghostlight pose`.

use crate::options;
use anyhow::Result;
use ghostlight_core::glam::Vec3;
use ghostlight_scenes::DeviceChoice;
use ghostlight_scenes::files::{Model, write_whole};
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A .gltf or .glb file
    model: PathBuf,
    /// The moment to export; outside the animation, its first or last pose holds
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = options::seconds, allow_negative_numbers = true)]
    time: f64,
    /// The animation's name or number [default: the first]
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// The OBJ to write, in world space, with vertices in the file's order
    #[arg(short, long, value_name = "OUT.obj", value_parser = options::ending_in("obj"))]
    output: PathBuf,
}

pub fn run(args: &Args, choice: &DeviceChoice) -> Result<()> {
    let device = choice.named()?.unwrap_or_else(ghostlight_scenes::Device::cpu);
    let model = Model::open(&args.model)?;
    let animation = args.animation.as_deref().map_or(Ok(0), |name| model.find_animation(name))?;
    let posed = model.pose_on(device, animation, args.time as f32)?;
    write_whole(&args.output, |out| {
        let (mut first, mut first_normal) = (0, 0);
        for (name, count, triangles) in model.parts() {
            let name: String =
                name.chars()
                    .map(|c| {
                        if c.is_control() || c.is_whitespace() || "#\\".contains(c) {
                            '_'
                        } else {
                            c
                        }
                    })
                    .collect();
            writeln!(out, "o {}", if name.is_empty() { "mesh" } else { &name })?;
            let normals = Some(&posed.normals[first..first + count])
                .filter(|normals| !normals.contains(&Vec3::ZERO));
            for (key, vectors) in
                [("v", &posed.positions[first..first + count]), ("vn", normals.unwrap_or_default())]
            {
                vectors
                    .iter()
                    .try_for_each(|Vec3 { x, y, z }| writeln!(out, "{key} {x} {y} {z}"))?;
            }
            for corners in triangles {
                let [[a, b, c], [d, e, f]] = [first, first_normal]
                    .map(|first| corners.map(|index| first + index as usize + 1));
                if normals.is_some() {
                    writeln!(out, "f {a}//{d} {b}//{e} {c}//{f}")
                } else {
                    writeln!(out, "f {a} {b} {c}")
                }?;
            }
            (first, first_normal) = (first + count, first_normal + normals.map_or(0, <[_]>::len));
        }
        Ok(())
    })
}
