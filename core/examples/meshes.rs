//! Bends a strip with two joints, chooses its level of detail, and draws it as text.

use ghostlight_core::glam::{Mat4, Vec3, vec3};
use ghostlight_core::mesh::{Influence, Lod, Mesh, Skin, Triangles, Vertices, VerticesMut};
use ghostlight_core::raster::{Draw, Rasterizer, Stage, Style};
use ghostlight_core::{Cpu, Error, frame::Size, ray::Camera};

fn main() -> Result<(), Error> {
    let rest =
        [vec3(-1.0, -1.0, 0.0), vec3(0.0, -1.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(-1.0, 1.0, 0.0)];
    let influences =
        [0, 0, 1, 1].map(|joint| Influence { joints: [joint; 4], weights: [1.0, 0.0, 0.0, 0.0] });
    let (palette, mut posed) = ([Mat4::IDENTITY, Mat4::from_translation(Vec3::X)], rest);
    let (from, to) = (
        Vertices { positions: &rest, normals: &[] },
        VerticesMut { positions: &mut posed, normals: &mut [] },
    );
    Skin::new(&influences, 1)?.apply(Cpu::serial(), &palette, from, to)?;
    assert_eq!((posed[2].x, Lod::new(&[0.0, 10.0], 0.1)?.level(3.0, None)), (1.0, 0));

    let stage =
        Stage::perspective(&Camera::new(Vec3::Z * 3.0, Vec3::ZERO, 0.8), 0.1, Size::new(16, 12)?)?;
    let (draw, mut pixels) =
        (Draw::new(Mesh::new(&posed, Triangles::Fan), Style::default()), [0; 16 * 12]);
    Rasterizer::default().render(Cpu::serial(), &stage, &[draw], &mut pixels)?;
    for row in pixels.chunks(16) {
        println!(
            "{}",
            row.iter()
                .map(|&pixel| if pixel == u32::MAX { "##" } else { ". " })
                .collect::<String>()
        );
    }
    Ok(())
}
