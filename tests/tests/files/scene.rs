use ghostlight_scenes::Device;
use ghostlight_tests::command::Scratch;
use ghostlight_tests::{project_file, refusal, render, size};

fn picture(text: &str) -> Vec<u32> {
    let scratch = Scratch::default();
    render(scratch.write("scene.TOML", text), Device::cpu(), size(80, 60), 0.0, 1).unwrap()
}

fn example(name: &str) -> String {
    std::fs::read_to_string(project_file(name)).unwrap()
}

#[test]
fn a_file_can_say_what_the_built_in_whitted_scene_does() {
    let text = example("examples/whitted-article.toml")
        .replace("position = [0.0, 0.0, 1.0]", "position = [0, 0.1, 2.8]")
        .replace("target = [0.0, 0.0, 0.0]", "target = [0, 0.1, 0]")
        .replace("fov = 90", "fov = 45")
        .replace("[1.0, 1.0, -1.0]", "[2, 3, 3]");
    assert!(picture(&text) == render("whitted", Device::cpu(), size(80, 60), 0.0, 1).unwrap());
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let text = example("examples/materials.toml");
    let expected = picture(&text);
    let variants = [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace(" = ", "\t=").replace('\n', " \n\n"),
        text.replace("\"ghost\"", "\"Ghost\""),
    ];
    assert!(variants.iter().all(|variant| picture(variant) == expected));
}

#[test]
fn an_empty_scene_shows_its_sky_and_a_bare_one_is_framed_and_lit() {
    assert!(
        picture("version = 1\n[sky]\ncolor = [1, 0, 0]").iter().all(|&pixel| pixel == 0xffff_0000)
    );
    for (center, radius) in [(0.0, 1e-3), (1e6, 1e4), (-40.0, 1.0)] {
        let pixels = picture(&format!(
            "version = 1\n[sky]\ncolor = 0\n[[spheres]]\ncenter = [{center:?}, 0, 0]\nradius = {radius:?}"
        ));
        let lit = pixels.iter().filter(|&&pixel| pixel & 255 > 30).count();
        assert!((1500..2800).contains(&lit) && pixels[0] == 0xff00_0000, "{lit} pixels are lit");
    }
}

#[test]
fn errors_give_the_file_the_line_and_the_field() {
    let sphere = "[[spheres]]\ncenter = [0, 0, 0]\n";
    let cases = [
        (format!("{sphere}radius = -1"), "4: spheres[0].radius: must be above 0"),
        (format!("{sphere}radius = nan"), "4: spheres[0].radius: must be above 0"),
        (format!("{sphere}radius = 1\nradios = 2"), "5: spheres[0].radios: unknown field"),
        (
            format!("{sphere}radius = 1\nmaterial = 'gold'"),
            "5: spheres[0].material: there is no [materials.gold]",
        ),
        (sphere.into(), "2: spheres[0]: missing field `radius`"),
        ("[camera]\nposition = [0, inf, 0]".into(), "3: camera.position: must be three finite"),
        ("[camera]\nposition = [0, 1, 0, 4]".into(), "3: camera.position: must be three finite"),
        ("[camera]\nposition = [0, 0, 0]".into(), "2: camera: the camera's target must be apart"),
        ("[[models]]\n\nfile = 'gone.glb'".into(), "4: models[0].file: cannot read"),
        ("[[lights]]\ntype = 'point'".into(), "2: lights[0]: a point light needs `position`"),
        ("[materials.a]\ntype = 'glass'".into(), "3: materials.a.type: must be one of"),
        ("[materials.a]\ncolor = [1, nan, 0]".into(), "3: materials.a.color: must be one or three"),
        (
            "[[meshes]]\npositions = [[0, 0, 0]]\ntriangles = [\n[0, 0, 1]]".into(),
            "5: meshes[0].triangles: [0, 0, 1] goes past",
        ),
        ("[render]\nsize = [40000, 1]".into(), "3: render.size: must be two sides"),
        ("[sky\n".into(), "2: not valid TOML"),
    ];
    let scratch = Scratch::default();
    let versions = [
        ("version = 2\nnew = 1", "1: version: this Ghostlight reads version 1, not 2"),
        ("", "1: version: missing"),
    ];
    let texts = cases.iter().map(|(text, error)| (format!("version = 1\n{text}"), *error));
    for (text, expected) in texts.chain(versions.map(|(text, error)| (text.into(), error))) {
        let error = refusal(&scratch.write("bad.toml", text));
        assert!(error.contains(&format!("bad.toml:{expected}")), "{error}");
    }
}
