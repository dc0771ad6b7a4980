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
