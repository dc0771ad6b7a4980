use crate::opencl::check_under_oclgrind;
use ghostlight_tests::command::Scratch;
use ghostlight_tests::data_file;
use image::{Rgb, Rgb32FImage, RgbImage};

fn assert_coefficient(scratch: &Scratch, arguments: &str, index: usize, expected: [f64; 3]) {
    let json = scratch.run(&format!("ghostlight sh {arguments} --json")).json();
    let found = &json["coefficients"][index];
    assert!(
        (0..3).all(|channel| (found[channel].as_f64().unwrap() - expected[channel]).abs() < 2e-3),
        "{found}"
    );
}

#[test]
fn srgb_is_decoded_and_bad_maps_are_refused() {
    let scratch = Scratch::default();
    RgbImage::from_pixel(34, 17, Rgb([255, 128, 0])).save(scratch.path("flat.png")).unwrap();
    assert_coefficient(&scratch, "flat.png", 0, [3.5449, 3.5449 * 0.21586, 0.0]);
    check_under_oclgrind(&scratch, "sh flat.png --bands 4");
    RgbImage::new(8, 8).save(scratch.path("square.png")).unwrap();
    scratch.run("ghostlight sh square.png").fails(1, "twice as wide");
    let mut broken = Rgb32FImage::new(8, 4);
    broken.put_pixel(5, 2, Rgb([0.0, f32::NAN, 0.0]));
    broken.save(scratch.path("nan.exr")).unwrap();
    scratch.run("ghostlight sh nan.exr").fails(1, "(5, 2) is NaN");
}

#[test]
fn an_environment_lights_a_scene_file_and_a_showroom_alike_on_each_device() {
    let scratch = Scratch::default();
    // The top half is red, so a white ball is lit from above by half a sphere of it.
    Rgb32FImage::from_fn(16, 8, |_, y| Rgb([if y < 4 { 0.4 } else { 0.0 }, 0.0, 0.1]))
        .save(scratch.path("map.exr"))
        .unwrap();
    let ball = "version = 1\ncamera = { position = [0, 0, 4] }\nmaterials.white.color = 1\nspheres = [{ center = [0, 0, 0], radius = 1, material = 'white' }]";
    scratch.write("a.toml", format!("{ball}\nrender.encoding = 'linear'\nenvironment = {{ file = 'map.exr', intensity = 2 }}"));
    check_under_oclgrind(&scratch, "render a.toml --size 15x15 --spp 1");
    let picture = image::open(scratch.path("a.png")).unwrap().into_rgb8();
    assert_eq!(
        [picture[(7, 7)].0, picture[(0, 0)].0, picture[(0, 14)].0],
        [[102, 0, 51], [204, 0, 51], [0, 0, 51]]
    );

    let [cpu, opencl] = ["cpu", "opencl"].map(|device| {
        scratch
            .run(&format!(
                "ghostlight render map.exr -o b.png --size 99x55 --spp 2 --device {device}"
            ))
            .succeeds();
        scratch.read("b.png")
    });
    assert!(cpu == opencl);
    scratch.write("a.toml", format!("{ball}\nenvironment.file = 'missing.hdr'"));
    scratch.run("ghostlight render a.toml -o a.png").fails(1, "a.toml:5: environment.file");
}

#[test]
fn probes_export_as_a_table_of_numbers() {
    let scratch = Scratch::default();
    scratch.run("ghostlight probes -o a.csv --set time-of-day=12 --set cloud=0").succeeds();
    let text = String::from_utf8(scratch.read("a.csv")).unwrap();
    let rows: Vec<Vec<f32>> = text
        .lines()
        .skip(1)
        .map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect())
        .collect();
    assert!(text.starts_with("x,y,z,c0_r,c0_g,c0_b,c1_r") && rows.len() == 1024);
    // A clear noon is blue, and comes from above.
    assert!(rows.iter().all(|row| row.len() == 30 && row[5] >= row[3] && row[8] >= 0.0));
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GHOSTLIGHT_TEST_DATA")]
fn photographed_maps_have_their_known_coefficients() {
    let scratch = Scratch::default();
    scratch.write("park.hdr", std::fs::read(data_file("hdr/rooitou_park_1k.hdr")).unwrap());
    scratch.write("studio.hdr", std::fs::read(data_file("hdr/studio_small_03_1k.hdr")).unwrap());
    assert_coefficient(&scratch, "park.hdr", 3, [3.016, 2.805, 1.803]);
    assert_coefficient(&scratch, "park.hdr --dering", 0, [2.674, 2.728, 2.207]);
    assert_coefficient(&scratch, "studio.hdr --bands 4", 1, [5.571, 6.406, 7.334]);
    assert_coefficient(&scratch, "studio.hdr --device opencl", 2, [-4.044, -4.700, -5.579]);
}
