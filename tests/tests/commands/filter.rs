use crate::opencl::check_under_oclgrind;
use ghostlight_core::{SimdLevel, image::Filter, sampling::random_bits};
use ghostlight_scenes::{
    files::{PictureFile, stream_jpeg},
    filtering::Chain,
};
use ghostlight_tests::command::Scratch;
use ghostlight_tests::data_file;
use ghostlight_tests::screen::Viewer;
use image::{
    DynamicImage, GrayImage, ImageDecoder, ImageEncoder, ImageReader, Luma, Rgb, RgbImage, Rgba,
    RgbaImage,
};
use libjpeg_turbo_rs::{Encoder, PixelFormat, Subsampling};

fn open(scratch: &Scratch, name: &str) -> DynamicImage {
    image::open(scratch.path(name)).unwrap()
}

fn gradient(alpha: u8) -> RgbaImage {
    RgbaImage::from_fn(37, 21, |x, y| {
        Rgba([x as u8 * 6, y as u8 * 12, 90, if x < 20 { 255 } else { alpha }])
    })
}

#[test]
fn steps_run_in_order_over_the_input_and_keep_its_depth_and_profile() {
    let scratch = Scratch::default();
    let mut encoder =
        image::codecs::png::PngEncoder::new(std::fs::File::create(scratch.path("a.png")).unwrap());
    encoder.set_icc_profile(b"a stand-in for a profile".to_vec()).unwrap();
    encoder
        .write_image(
            bytemuck::cast_slice(&[1u16, 2, 3, 40_000, 5, 6]),
            3,
            2,
            image::ExtendedColorType::L16,
        )
        .unwrap();
    scratch.run("ghostlight filter a.png rotate=450 Invert --expand -o a.png").succeeds();
    assert_eq!(
        open(&scratch, "a.png").as_luma16().unwrap().as_raw(),
        &[3, 6, 2, 5, 1, 40_000].map(|value: u16| !value)
    );
    let mut decoder = ImageReader::open(scratch.path("a.png")).unwrap().into_decoder().unwrap();
    assert_eq!(decoder.icc_profile().unwrap().unwrap(), b"a stand-in for a profile");
    assert_eq!(scratch.names(), ["a.png"]);
}

#[test]
fn stored_values_are_filtered_unless_linear_is_given() {
    let scratch = Scratch::default();
    GrayImage::from_fn(2, 1, |x, _| Luma([x as u8 * 255])).save(scratch.path("a.png")).unwrap();
    for (option, expected) in [("", 128), ("--linear", 188)] {
        scratch.run(&format!("ghostlight filter a.png box=3 {option} -o b.png")).succeeds();
        assert_eq!(open(&scratch, "b.png").as_bytes(), [expected; 2]);
    }
}

#[test]
fn pictures_survive_every_format_that_can_hold_them() {
    let scratch = Scratch::default();
    for (alpha, formats, tolerance) in [(40, "exr tif webp bmp tga qoi", 0), (255, "hdr jpg", 14)] {
        gradient(alpha).save(scratch.path("a.png")).unwrap();
        for format in formats.split(' ') {
            scratch.run(&format!("ghostlight filter a.png box=1 -o b.{format}")).succeeds();
            scratch.run(&format!("ghostlight filter b.{format} box=1 -o c.png")).succeeds();
            let back = open(&scratch, "c.png").into_rgba8();
            assert!(
                back.iter().zip(gradient(alpha).iter()).all(|(a, b)| a.abs_diff(*b) <= tolerance),
                "{format}"
            );
        }
    }
}

#[test]
fn a_tall_jpeg_keeps_every_row_and_its_profile_on_any_number_of_threads() {
    let scratch = Scratch::default();
    let source = RgbImage::from_fn(21, 700, |x, y| Rgb([(y / 3) as u8, x as u8 * 4, 90]));
    let mut encoder =
        image::codecs::png::PngEncoder::new(std::fs::File::create(scratch.path("a.png")).unwrap());
    // Holds the markers that the writer looks for.
    let profile = b"\xff\xc0\xff\xda\xff\xd9".to_vec();
    encoder.set_icc_profile(profile.clone()).unwrap();
    source.write_with_encoder(encoder).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        scratch
            .run(&format!("ghostlight filter a.png box=1 -o b.jpg --threads {threads}"))
            .succeeds();
        std::fs::read(scratch.path("b.jpg")).unwrap()
    });
    assert_eq!(one, three);
    let back = open(&scratch, "b.jpg").into_rgb8();
    assert_eq!(back.dimensions(), source.dimensions());
    assert!(back.iter().zip(source.iter()).all(|(a, b)| a.abs_diff(*b) <= 4));
    let mut decoder = ImageReader::open(scratch.path("b.jpg")).unwrap().into_decoder().unwrap();
    assert_eq!(decoder.icc_profile().unwrap(), Some(profile));
}

/// A tall, noisy JPEG with a profile.
fn jpeg(format: PixelFormat, subsampling: Subsampling, progressive: bool) -> Vec<u8> {
    let (width, height) = (45, 1411);
    let samples: Vec<_> = (0..width * height * format.bytes_per_pixel() as u32)
        .map(|at| (at / 700 + random_bits(1, at, 0) % 60) as u8)
        .collect();
    Encoder::new(&samples, width as usize, height as usize, format)
        .subsampling(subsampling)
        .progressive(progressive)
        .icc_profile(b"a stand-in for a profile")
        .encode()
        .unwrap()
}

#[test]
fn a_jpeg_filtered_in_parts_is_the_file_that_the_whole_picture_gives() {
    let scratch = Scratch::default();
    for (file, steps) in [
        (jpeg(PixelFormat::Rgb, Subsampling::S420, false), "gaussian=3 --threads 1"),
        (jpeg(PixelFormat::Rgb, Subsampling::S444, false), "invert --threads 3"),
        (jpeg(PixelFormat::Rgb, Subsampling::S422, true), "box=7 gaussian=4.5 --linear"),
        (jpeg(PixelFormat::Rgb, Subsampling::S440, false), "box=5"),
        (jpeg(PixelFormat::Rgb, Subsampling::S411, false), "box=3"),
        (jpeg(PixelFormat::Grayscale, Subsampling::S444, false), "gaussian=1 box=31"),
    ] {
        scratch.write("a.jpg", &file);
        scratch.run("ghostlight filter a.jpg box=1 -o a.png").succeeds();
        let [parts, whole] = ["a.jpg", "a.png"].map(|name| {
            scratch.run(&format!("ghostlight filter {name} {steps} -o b.jpg")).succeeds();
            scratch.read("b.jpg")
        });
        assert!(parts == whole, "{steps}");

        let [input, output] = ["a.jpg", "c.jpg"].map(|name| scratch.path(name));
        let streams = |filter: Option<Filter>| {
            let chain_for = |layout| {
                let mut chain = Chain::new(layout);
                filter.into_iter().for_each(|filter| chain.push(filter, layout));
                Ok(chain)
            };
            stream_jpeg(SimdLevel::best(), &PictureFile::read(&input).unwrap(), &output, chain_for)
                .unwrap()
        };
        assert!(streams(Some(Filter::Invert)) && !streams(None));

        scratch.write("a.jpg", &file[..file.len() / 2]);
        scratch.run(&format!("ghostlight filter a.jpg {steps} -o b.jpg")).fails(1, "truncated");
        assert!(scratch.read("b.jpg") == whole);
    }
}

#[test]
fn faults_are_named_and_nothing_is_written() {
    let scratch = Scratch::default();
    gradient(0).save(scratch.path("a.png")).unwrap();
    DynamicImage::from(gradient(255)).into_rgb8().save(scratch.path("a.jpg")).unwrap();
    for name in ["a.png", "a.jpg"] {
        let whole = scratch.read(name);
        scratch.write("cut", &whole[..whole.len() - 40]);
        scratch.run("ghostlight filter cut invert -o b.png").fails(1, "truncated");
    }
    scratch.write("cut", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 30000 +X 30000\n");
    scratch.run("ghostlight filter cut invert -o b.png").fails(1, "2^28");
    scratch.run("ghostlight filter a.png invert -o b.jpg").fails(1, "cannot hold alpha");
    scratch.run("ghostlight filter a.png invert -o b.doc").fails(1, ".exr");
    for (step, cause) in [
        ("box=4", "odd"),
        ("gaussian=-1", "negative"),
        ("rotate=inf", "degrees"),
        ("sharpen", "expected invert"),
    ] {
        scratch.run(&format!("ghostlight filter a.png {step} -o b.png")).fails(2, cause);
    }
    assert_eq!(scratch.names(), ["a.jpg", "a.png", "cut"]);
}

#[test]
fn the_kernels_run_clean_under_oclgrind() {
    let scratch = Scratch::default();
    gradient(9).save(scratch.path("clear.png")).unwrap();
    gradient(255).save(scratch.path("opaque.png")).unwrap();
    DynamicImage::from(gradient(255)).into_rgb16().save(scratch.path("deep.png")).unwrap();
    check_under_oclgrind(&scratch, "filter opaque.png box=5 box=31 gaussian=1 gaussian=3");
    for input in ["clear.png", "clear.png --linear", "deep.png"] {
        check_under_oclgrind(
            &scratch,
            &format!("filter {input} invert box=7 gaussian=1 gaussian=5 rotate=20 --expand"),
        );
    }
}

#[test]
fn the_window_shows_a_picture_and_its_sliders_filter_it() {
    let scratch = Scratch::default();
    GrayImage::from_pixel(1600, 900, Luma([200])).save(scratch.path("a.png")).unwrap();
    let viewer = Viewer::start(&scratch, "ghostlight a.png --size 640x360");
    viewer.expect_screen("the picture", (640, 360), |screen| screen[(600, 20)].0 == [200; 3]);
    viewer.act("mousemove 270 207 mousedown 1");
    viewer.expect_screen("its inverse", (640, 360), |screen| screen[(600, 20)].0 == [55; 3]);
    viewer.quit();
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GHOSTLIGHT_TEST_DATA")]
fn public_jpegs_come_out_upright() {
    let scratch = Scratch::default();
    let upright = |orientation: u8| {
        std::fs::copy(
            data_file(&format!("jpeg/Landscape_{orientation}.jpg")),
            scratch.path(&format!("{orientation}.jpg")),
        )
        .unwrap();
        scratch.run(&format!("ghostlight filter {orientation}.jpg gaussian=9 -o a.png")).succeeds();
        open(&scratch, "a.png").into_rgb8()
    };
    let expected = upright(1);
    for other in [3, 6].map(upright) {
        // The pictures differ only in the digit that they show.
        let differing =
            other.iter().zip(expected.iter()).filter(|(a, b)| a.abs_diff(**b) > 8).count();
        assert!(other.dimensions() == expected.dimensions() && differing < expected.len() / 20);
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GHOSTLIGHT_TEST_DATA")]
fn public_pngs_have_their_published_pixels() {
    let scratch = Scratch::default();
    let files: Vec<_> =
        data_file("png/expected").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        scratch.write(
            "a.png",
            std::fs::read(data_file("png").join(file.with_extension("png").file_name().unwrap()))
                .unwrap(),
        );
        scratch.run("ghostlight filter a.png invert invert -o b.png").succeeds();
        let (found, expected): (_, Vec<u16>) = (
            open(&scratch, "b.png"),
            serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap(),
        );
        let deep = found.color().bytes_per_pixel() > found.color().channel_count();
        let found = if deep {
            found.into_rgba16().into_raw()
        } else {
            found.into_rgba8().iter().map(|&byte| byte.into()).collect()
        };
        assert!(found == expected, "{}", file.display());
    }
}
