//! The real window.

use ghostlight_tests::command::Scratch;
use ghostlight_tests::screen::{Viewer, eventually};
use image::RgbImage;

const AREA: (u32, u32) = (640, 360);

/// The width and height of the box around the bright pixels.
fn bright_extent(screen: &RgbImage) -> (u32, u32) {
    let bright: Vec<_> =
        screen.enumerate_pixels().filter(|(.., pixel)| pixel[2] > 240 && pixel[1] > 200).collect();
    let span = |values: Vec<u32>| {
        values.iter().max().zip(values.iter().min()).map_or(0, |(high, low)| high - low)
    };
    (
        span(bright.iter().map(|pixel| pixel.0).collect()),
        span(bright.iter().map(|pixel| pixel.1).collect()),
    )
}

/// Waits for a picture that stays the same for half a second.
fn settled(viewer: &Viewer<'_>) -> RgbImage {
    eventually("a still picture", || {
        let before = viewer.screen(AREA.0, AREA.1);
        std::thread::sleep(std::time::Duration::from_millis(500));
        Some(viewer.screen(AREA.0, AREA.1)).filter(|after| *after == before)
    })
}

#[test]
fn it_animates_pauses_saves_and_shows_the_same_bits_on_another_device() {
    let scratch = Scratch::default();
    let viewer = Viewer::start(&scratch, "ghostlight --size 640x360 --device cpu");
    viewer.act("key h");
    let first = viewer
        .expect_screen("the ghost", AREA, |screen| (120..220).contains(&bright_extent(screen).0));
    viewer.expect_screen("motion", AREA, |screen| *screen != first);
    viewer.act("key space");
    viewer.expect_title("ghost (paused) on CPU");
    let still = settled(&viewer);
    viewer.act("key s");
    viewer.expect_message("saved ghostlight-1.png");
    assert!(image::open(scratch.path("ghostlight-1.png")).unwrap().into_rgb8() == still);
    viewer.act("key d");
    viewer.expect_title(&format!("on {}", ghostlight_tests::opencl_devices()[0]));
    viewer.expect_screen("the same picture", AREA, |screen| *screen == still);
    viewer.act("key Tab");
    viewer.expect_title("whitted");
    viewer.expect_screen("the sky", AREA, |screen| screen[(5, 5)].0 == [51, 179, 204]);
    viewer.quit();
}

#[test]
fn the_mouse_zooms_orbits_and_drags_the_glow_slider() {
    let scratch = Scratch::default();
    let viewer = Viewer::start(&scratch, "ghostlight --size 640x360");
    viewer.act("key space key r key h");
    let start = settled(&viewer);
    viewer.act("mousemove 500 200 click --repeat 3 --delay 150 4");
    viewer.expect_screen("a larger ghost", AREA, |screen| {
        bright_extent(screen).1 > bright_extent(&start).1 + 5
    });
    let zoomed = settled(&viewer);
    viewer.act("mousedown 1 sleep 0.5 mousemove 400 200 sleep 0.5 mouseup 1");
    viewer.expect_screen("another side", AREA, |screen| *screen != zoomed);
    viewer.act("key r");
    viewer.expect_screen("the first view", AREA, |screen| *screen == start);
    viewer.act(
        "key h mousemove 200 119 mousedown 1 sleep 0.5 mousemove 20 119 sleep 0.5 mouseup 1 key h",
    );
    viewer.expect_screen("no glow", AREA, |screen| bright_extent(screen) == (0, 0));
    viewer.quit();
}

#[test]
fn forced_to_another_size_it_keeps_drawing_undistorted() {
    let scratch = Scratch::default();
    let viewer = Viewer::start(&scratch, "ghostlight --size 256x128");
    viewer.act("key h windowsize WINDOW 1 1 sleep 0.2 windowsize WINDOW 1916 525");
    viewer.expect_screen("a round ghost on a full background", (1916, 525), |screen| {
        let (width, height) = bright_extent(screen);
        height > 180 && width.abs_diff(height) < 12 && screen[(1915, 524)][2] > 0
    });
    viewer.quit();
}

#[test]
fn files_reload_on_save_and_the_last_good_one_stays_after_an_error() {
    let effect = |color: &str| format!("float3 effect(gl_pixel p) {{ return (float3)({color}); }}");
    let scene = |color: &str| format!("version = 1\n[sky]\ncolor = [{color}]");
    for (name, text) in [("a.cl", &effect as &dyn Fn(&str) -> String), ("a.toml", &scene)] {
        let scratch = Scratch::default();
        scratch.write(name, text("1, 0, 0"));
        let viewer = Viewer::start(&scratch, &format!("ghostlight {name} --size 640x360"));
        viewer.expect_screen("red", AREA, |screen| screen[(630, 10)].0 == [255, 0, 0]);
        scratch.write(name, text("1, 0, oops"));
        viewer.expect_message("error: a.");
        viewer.expect_screen("the error over red", AREA, |screen| {
            screen[(630, 10)].0 == [255, 0, 0] && screen[(18, 296)][0] < 100
        });
        scratch.write(name, text("0, 1, 0"));
        viewer.expect_screen("green, without the error", AREA, |screen| {
            screen[(18, 296)].0 == [0, 255, 0]
        });
        viewer.quit();
    }
}

#[test]
fn clicks_set_a_start_and_a_goal_on_a_map() {
    let scratch = Scratch::default();
    scratch.write("a.map", "type octile\nheight 3\nwidth 4\nmap\n....\n.@@.\n@@@@\n");
    let viewer = Viewer::start(&scratch, "ghostlight a.map --size 640x360");
    let click = |x: u32| format!("mousemove {x} 180 mousedown 1 sleep 0.5 mouseup 1 sleep 0.5");
    viewer.act(&format!("key h {} {}", click(140), click(500)));
    viewer.expect_screen("a path over the wall", AREA, |screen| {
        screen[(320, 60)].0 == [0xf2, 0x6b, 0x21]
    });
    viewer.quit();
}

#[test]
fn the_mouse_draws_and_erases_walls_in_a_paused_crowd() {
    let scratch = Scratch::default();
    let viewer = Viewer::start(&scratch, "ghostlight crowd --size 640x360");
    let is_wall = |screen: &RgbImage| {
        (22..38).all(|x| (60..110).contains(&screen[(x, 340)][0]) && screen[(x, 340)][2] > 85)
    };
    let stroke = |button: u32| {
        format!(
            "mousemove 12 340 mousedown {button} sleep 0.7 mousemove 50 340 sleep 0.7 mouseup {button}"
        )
    };
    viewer.act(&format!("key h key space {}", stroke(1)));
    viewer.expect_screen("a wall", AREA, is_wall);
    viewer.act(&stroke(3));
    viewer.expect_screen("no wall", AREA, |screen| !is_wall(screen));
    viewer.quit();
}
