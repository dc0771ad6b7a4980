use ghostlight_scenes::Device;
use ghostlight_tests::command::Scratch;
use ghostlight_tests::gltf_builder::Gltf;
use ghostlight_tests::{data_file, refusal, render, rgb, same_everywhere, size};
use serde_json::json;

const SQUARE: [[f32; 3]; 4] =
    [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];

/// A white square that exactly fills the view of the file's camera, under a head-on light.
fn square(mode: u32, indices: &[u16]) -> Gltf {
    let mut gltf = Gltf::default();
    let (positions, indices) = (gltf.accessor(&SQUARE), gltf.accessor(indices.as_chunks::<1>().0));
    gltf.json["meshes"] = json!([{"primitives": [{"attributes": {"POSITION": positions}, "indices": indices, "mode": mode, "material": 0}]}]);
    gltf.json["materials"] = json!([{}]);
    gltf.json["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": std::f32::consts::FRAC_PI_2, "znear": 0.1}}]);
    gltf.json["extensions"] =
        json!({"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": 700}]}});
    gltf.json["nodes"] = json!([{"mesh": 0}, {"camera": 0, "translation": [0, 0, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}}]);
    gltf
}

fn plain_square() -> Gltf {
    square(4, &[0, 1, 2, 0, 2, 3])
}

fn picture(mut gltf: Gltf) -> Vec<[u8; 3]> {
    let scratch = Scratch::default();
    let path = gltf.save(&scratch);
    same_everywhere("a model", |device| render(&path, device, size(16, 16), 0.0, 1))
        .into_iter()
        .map(rgb)
        .collect()
}

#[test]
fn lists_strips_and_fans_cover_the_same_square() {
    for gltf in [plain_square(), square(5, &[0, 1, 3, 2]), square(6, &[0, 1, 2, 3])] {
        assert_eq!(picture(gltf), [[255; 3]; 256]);
    }
    assert!(!picture(square(1, &[0, 1, 2, 3])).contains(&[255; 3]));
}

#[test]
fn node_transforms_compose_from_the_root() {
    let mut gltf = plain_square();
    let quarter_turn = [0.0, 0.0, 0.5f32.sqrt(), 0.5f32.sqrt()];
    gltf.json["nodes"][0] =
        json!({"mesh": 0, "matrix": [0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 1, 0, 0.5, 0.5, 0, 1]});
    gltf.json["nodes"]
        .as_array_mut()
        .unwrap()
        .push(json!({"children": [0], "rotation": quarter_turn}));
    let white = picture(gltf).into_iter().map(|color| color == [255; 3]);
    assert!(
        white.eq((0..256).map(|pixel| pixel % 16 < 8 && pixel / 16 < 8)),
        "the top left quarter is covered"
    );
}

#[test]
fn base_vertex_and_texture_colours_multiply() {
    let mut png = std::io::Cursor::new(Vec::new());
    let texels = vec![255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255];
    image::RgbImage::from_raw(2, 2, texels)
        .unwrap()
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    for filter in [9728, 9729] {
        let mut gltf = plain_square();
        let uvs = gltf.accessor(&[[1.0f32, 1.0], [2.0, 1.0], [2.0, 0.0], [1.0, 0.0]]);
        let (colors, image) = (gltf.accessor(&[[255u8, 0, 255, 255]; 4]), gltf.view(png.get_ref()));
        gltf.json["accessors"][colors]["normalized"] = true.into();
        gltf.json["meshes"][0]["primitives"][0]["attributes"] =
            json!({"POSITION": 0, "TEXCOORD_1": uvs, "COLOR_0": colors});
        gltf.json["materials"][0] = json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 0, 1], "baseColorTexture": {"index": 0, "texCoord": 1}}});
        gltf.json["textures"] = json!([{"source": 0, "sampler": 0}]);
        gltf.json["samplers"] = json!([{"magFilter": filter, "wrapS": 33648, "wrapT": 33071}]);
        gltf.json["images"] = json!([{"bufferView": image, "mimeType": "image/png"}]);
        let pixels = picture(gltf);
        // U runs from 1 to 2, so the picture is mirrored, and only red gets through the factors.
        assert_eq!(
            [0, 15, 240, 255].map(|corner| pixels[corner]),
            [[0; 3], [255, 0, 0], [255, 0, 0], [0; 3]]
        );
        assert_eq!(pixels[7][0] > 0, filter == 9729);
    }
}

#[test]
fn smooth_normals_shade_a_flat_face_unevenly() {
    let mut gltf = plain_square();
    let normals =
        gltf.accessor(&[[0.0f32, 0.0, 1.0], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    gltf.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = normals.into();
    let pixels = picture(gltf);
    assert!(pixels[128][0] == 255 && pixels[143][0] < 200);
}

#[test]
fn faults_are_named() {
    let cases = [
        (
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression"]),
            "KHR_draco_mesh_compression",
        ),
        ("/nodes/0", json!({"mesh": 0, "children": [0]}), "cycle"),
        ("/nodes/0/mesh", json!(7), "nodes[0].mesh"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "POSITION"),
        ("/accessors/0/count", json!(3), "out of range"),
        ("/accessors/0/count", json!(40), "past the end"),
        ("/accessors/0/count", json!(4_000_000_000u64), "limit"),
        ("/accessors/0/type", json!("VEC2"), "components"),
        ("/bufferViews/0/byteOffset", json!(1000), "bufferViews[0]"),
        ("/cameras/0/type", json!("orthographic"), "cameras[0]"),
    ];
    let scratch = Scratch::default();
    for (pointer, value, cause) in cases {
        let mut gltf = plain_square();
        (gltf.json["extensionsRequired"], gltf.json["scenes"]) =
            (json!([]), json!([{"nodes": [0, 1]}]));
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        let error = refusal(&gltf.save(&scratch));
        assert!(error.contains("model.gltf") && error.contains(cause), "{error}");
    }
    let path = plain_square().save(&scratch);
    std::fs::remove_file(scratch.path("model data.bin")).unwrap();
    assert!(refusal(&path).contains("model data.bin"));
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GHOSTLIGHT_TEST_DATA")]
fn public_models_are_framed_and_the_same_everywhere() {
    let scratch = Scratch::default();
    let empty =
        render(scratch.write("empty.toml", "version = 1"), Device::cpu(), size(96, 96), 0.0, 1)
            .unwrap();
    for name in [
        "CesiumMan.glb",
        "ClearCoatTest.glb",
        "Fox.glb",
        "RiggedSimple.glb",
        "SimpleSkin.gltf",
        "InterpolationTest/InterpolationTest.gltf",
    ] {
        let pixels = same_everywhere(name, |device| {
            render(data_file("gltf").join(name), device, size(96, 96), 0.0, 1)
        });
        let covered = |index: &usize| {
            rgb(pixels[*index]).iter().zip(rgb(empty[*index])).any(|(a, b)| a.abs_diff(b) > 3)
        };
        assert!((0..96 * 96).filter(covered).count() > 400, "{name} is hardly seen");
        assert!(
            !(0..96)
                .flat_map(|i| [i, i * 96, i * 96 + 95, 95 * 96 + i])
                .any(|index| covered(&index)),
            "{name} is cut off"
        );
    }
    let whole = std::fs::read(data_file("gltf/RiggedSimple.glb")).unwrap();
    for length in [0, 4, 12, 19, 300, whole.len() - 1] {
        assert!(refusal(&scratch.write("cut.glb", &whole[..length])).contains("cut.glb"));
    }
}
