use ghostlight_scenes::builtin;
use ghostlight_tests::command::{Outcome, Scratch};
use ghostlight_tests::{LIGHT_SETTINGS, project_file};
use std::process::Command;

/// Builds `mock_loader.c` as the folder's `libOpenCL.so.1`.
pub fn mock_loader(scratch: &Scratch, flags: &str) {
    let real = scratch.run("cc -print-file-name=libOpenCL.so.1").succeeds().out;
    let line =
        format!("cc -shared -fPIC -o libOpenCL.so.1 -DREAL_LOADER=\"{}\" {flags}", real.trim());
    Outcome::of(scratch.command(&line).arg(project_file("tests/mock_loader.c"))).succeeds();
}

pub fn with_mock<'a>(command: &'a mut Command, scratch: &Scratch) -> &'a mut Command {
    command.env("LD_LIBRARY_PATH", scratch.path("")).env("XDG_CACHE_HOME", scratch.path("cache"))
}

#[test]
fn without_a_loader_or_a_platform_the_cpu_renders() {
    let scratch = Scratch::default();
    assert!(!scratch.run("ldd ghostlight").succeeds().out.contains("OpenCL"));
    std::fs::create_dir(scratch.path("empty")).unwrap();
    scratch.write("libOpenCL.so.1", "not a library");
    for (name, value) in
        [("OCL_ICD_VENDORS", scratch.path("empty")), ("LD_LIBRARY_PATH", scratch.path(""))]
    {
        let run = |line| Outcome::of(scratch.command(line).env(name, &value));
        let devices = run("ghostlight devices --json").json();
        assert!(devices[0]["id"] == "cpu" && devices[1].is_null(), "{devices}");
        assert!(
            run("ghostlight render ghost -o a.png --size 64x64").succeeds().err.contains("CPU")
        );
        run("ghostlight render ghost -o a.png --device opencl").fails(1, "no such OpenCL device");
    }
}

#[test]
fn under_auto_the_cpu_takes_over_from_a_failing_gpu_but_a_named_one_is_not_replaced() {
    // Long enough, on any CPU, for `auto` to want the GPU.
    let line = "ghostlight render spheres -o a.png --size 64x64 --spp 2400 --threads 1";
    let expected = Scratch::default();
    expected.run(&format!("{line} --device cpu")).succeeds();
    for (fault, cause) in [
        ("-DFAIL_BUILD", "mock build log"),
        ("-DFAIL_LAUNCH_AFTER=30", "CL_OUT_OF_RESOURCES"),
        ("-DFAIL_WAIT", "CL_OUT_OF_RESOURCES"),
    ] {
        let scratch = Scratch::default();
        mock_loader(&scratch, fault);
        let message = Outcome::of(with_mock(&mut scratch.command(line), &scratch)).succeeds().err;
        assert!(message.contains("CPU takes over") && message.contains(cause), "{message}");
        assert!(scratch.read("a.png") == expected.read("a.png"));
        Outcome::of(with_mock(&mut scratch.command(&format!("{line} --device opencl")), &scratch))
            .fails(1, cause);
    }
}

#[test]
fn an_effect_runs_and_its_build_error_gives_its_own_line() {
    let scratch = Scratch::default();
    scratch.write("a.cl", "\u{feff}// Slider: red 0 2 1\r\nfloat3 effect(gl_pixel p) { return (float3)(p.sliders[0], p.uv.y > 0, p.time); }");
    scratch.run("ghostlight render a.cl -o a.png --size 1x2 --time 1").succeeds();
    assert_eq!(
        image::open(scratch.path("a.png")).unwrap().into_rgb8().into_raw(),
        [255, 255, 255, 255, 0, 255]
    );
    scratch.run("ghostlight render a.cl -o a.png --device cpu").fails(1, "needs an OpenCL device");
    scratch.write("b.cl", "\n\nfloat3 effect(gl_pixel p) { return oops; }");
    scratch.run("ghostlight render b.cl -o b.png").fails(1, "effect.cl:3");
    scratch.write("c.cl", "\n// slider: size 3 1 2");
    scratch.run("ghostlight render c.cl -o b.png").fails(1, "c.cl:2");
    Outcome::of(
        scratch
            .command("ghostlight render -o f.png --size 32x18")
            .arg(project_file("examples/fractal.cl")),
    )
    .succeeds();
}

/// Runs a command under Oclgrind and on the CPU, and checks that the first finds no fault and
/// that both write the same `a.png`.
pub fn check_under_oclgrind(scratch: &Scratch, arguments: &str) {
    let line = format!("ghostlight {arguments} -o a.png");
    scratch.run(&format!("{line} --device cpu")).succeeds();
    let expected = scratch.read("a.png");
    let mut checked = scratch.command(&format!("{line} --device oclgrind"));
    // Its own launcher preloads a library, which a loader opened at run time would pass by.
    checked
        .env("OCL_ICD_VENDORS", "/usr/lib/oclgrind/liboclgrind-rt-icd.so")
        .env("XDG_CACHE_HOME", scratch.path("cache"));
    Outcome::of(checked.envs([
        ("OCLGRIND_DATA_RACES", "1"),
        ("OCLGRIND_CHECK_API", "1"),
        ("OCLGRIND_LOG", "faults.txt"),
    ]))
    .succeeds();
    assert_eq!(String::from_utf8_lossy(&scratch.read("faults.txt")), "", "{arguments}");
    assert!(scratch.read("a.png") == expected, "{arguments}");
}

#[test]
fn scenes_run_clean_under_oclgrind() {
    let scratch = Scratch::default();
    // These two take the simulator many minutes, so `simulated.rs` runs their kernels on less.
    for scene in builtin::names().filter(|name| !["meadow", "crowd"].contains(name)) {
        let own = LIGHT_SETTINGS.iter().filter(|setting| setting.0 == scene);
        let settings: String =
            own.map(|(_, slider, value)| format!(" --set {slider}={value}")).collect();
        check_under_oclgrind(&scratch, &format!("render {scene} --size 23x13 --spp 2{settings}"));
    }
}
