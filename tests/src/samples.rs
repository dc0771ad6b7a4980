//! A small, valid file of each kind that the commands read.

use crate::{command::Scratch, project_file};

/// Writes them, and returns each one's name and a command line that reads `FILE` in its place.
pub fn write_samples(scratch: &Scratch) -> Vec<(String, &'static str)> {
    const RENDER: &str = "ghostlight render FILE --size 8x8 --spp 1 -o out.png";
    scratch.write("a.map", "type octile\nheight 3\nwidth 4\nmap\n..@.\nG.T.\nS..@\n");
    scratch.write(
        "a.scen",
        "version 1\n0\ta.map\t4\t3\t0\t0\t1\t2\t2.41421\n1\ta.map\t4\t3\t1\t1\t0\t1\t1\n",
    );
    for (name, source) in [
        ("a.toml", "examples/materials.toml"),
        ("a.cl", "examples/fractal.cl"),
        ("a.json", "tests/samples/results-0.1.0.json"),
        ("a.gltf", "tests/samples/triangle.gltf"),
    ] {
        scratch.write(name, std::fs::read(project_file(source)).expect("the project has it"));
    }
    image::RgbImage::from_fn(16, 8, |x, y| [x as u8 * 16, y as u8 * 32, 99].into())
        .save(scratch.path("a.png"))
        .expect("it is writable");
    let picture = |extension| {
        scratch.run(&format!("ghostlight filter a.png invert -o a.{extension}")).succeeds();
        (extension, "ghostlight filter FILE box=3 -o out.png")
    };
    let texts = [
        ("map", "ghostlight path FILE --from 0,0 --to 1,1"),
        ("scen", "ghostlight path a.map --scen FILE"),
        ("gltf", "ghostlight pose FILE --time 0.5 -o out.obj"),
        ("toml", RENDER),
        ("cl", "ghostlight render FILE --device cpu -o out.png"),
        ("json", "ghostlight-bench compare FILE --out report"),
    ];
    let pictures = ["png", "jpg", "exr", "hdr", "tif", "webp", "bmp", "tga", "qoi"].map(picture);
    texts
        .into_iter()
        .chain(pictures)
        .map(|(extension, line)| (format!("a.{extension}"), line))
        .collect()
}
