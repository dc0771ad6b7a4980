use ghostlight_scenes::Device;
use ghostlight_tests::command::Scratch;
use ghostlight_tests::{render, rgb, size};

#[test]
fn the_png_holds_the_frame_and_a_sequence_steps_through_time() {
    let scratch = Scratch::default();
    assert_eq!(
        scratch
            .run("ghostlight render ghost -o a.png --size 50x30 --time 2.5 --spp 2 --threads 3")
            .succeeds()
            .out,
        ""
    );
    let expected = render("ghost", Device::cpu(), size(50, 30), 2.5, 2).unwrap();
    assert!(
        image::open(scratch.path("a.png"))
            .unwrap()
            .into_rgb8()
            .pixels()
            .map(|pixel| pixel.0)
            .eq(expected.into_iter().map(rgb))
    );
    scratch.run("ghostlight --device opencl render ghost -o s.png --size 50x30 --time 2 --spp 2 --frames 3 --fps 4").succeeds();
    assert_eq!(scratch.names(), ["a.png", "s-0000.png", "s-0001.png", "s-0002.png"]);
    assert!(scratch.read("s-0002.png") == scratch.read("a.png"));
}

#[test]
fn wrong_usage_gives_2_and_a_failure_1_and_neither_writes() {
    let scratch = Scratch::default();
    for option in [
        "--size 0x5",
        "--size 32769x1",
        "--size 32768x16384",
        "--size wide",
        "--spp 0",
        "--time nan",
        "--threads 0",
        "--frames 0",
    ] {
        scratch
            .run(&format!("ghostlight render ghost -o a.png {option}"))
            .fails(2, option.split(' ').next().unwrap());
    }
    scratch.run("ghostlight render ghost -o a.jpg").fails(2, ".png");
    scratch.run("ghostlight render phantom -o a.png").fails(1, "whitted");
    scratch.run("ghostlight render gone.toml -o a.png").fails(1, "gone.toml");
    scratch.run("ghostlight render ghost -o nowhere/a.png").fails(1, "nowhere/a.png");
    scratch.run("ghostlight render ghost -o a.png --device voodoo").fails(1, "--device voodoo");
    scratch.run("ghostlight render ghost -o a.png --device cpu:mmx").fails(1, "scalar");
    assert!(scratch.names().is_empty());
}

#[test]
fn without_a_display_a_frame_is_saved_under_an_unused_name() {
    let scratch = Scratch::default();
    scratch.write("ghostlight-1.png", "mine");
    assert!(scratch.run("ghostlight --size 64x48").succeeds().err.contains("ghostlight-2.png"));
    assert_eq!(scratch.read("ghostlight-1.png"), b"mine");
    assert_eq!(image::image_dimensions(scratch.path("ghostlight-2.png")).unwrap(), (64, 48));
}
