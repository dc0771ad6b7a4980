//! Poses against the glTF specification, worked out in float64 from the `gltf` crate's own readers.

use ghostlight_scenes::files::Model;
use ghostlight_tests::command::Scratch;
use ghostlight_tests::gltf_builder::Gltf;
use ghostlight_tests::{data_file, refusal, same_everywhere};
use glam::{DMat4, DQuat, DVec3, DVec4, Vec3, vec3};
use gltf::animation::{Interpolation, util::ReadOutputs};
use serde_json::{Value, json};
use std::path::Path;

fn sample(
    times: &[f64],
    values: &[DVec4],
    interpolation: Interpolation,
    is_rotation: bool,
    time: f64,
) -> DVec4 {
    let time = time.clamp(times[0], times[times.len() - 1]);
    let key = times.iter().rposition(|&key| key <= time).unwrap();
    let next = (key + 1).min(times.len() - 1);
    let (span, t) = (
        times[next] - times[key],
        if next > key { (time - times[key]) / (times[next] - times[key]) } else { 0.0 },
    );
    match interpolation {
        Interpolation::Step => values[key],
        Interpolation::Linear if is_rotation => DQuat::from_vec4(values[key])
            .normalize()
            .slerp(DQuat::from_vec4(values[next]).normalize(), t)
            .into(),
        Interpolation::Linear => values[key].lerp(values[next], t),
        Interpolation::CubicSpline => {
            let (t2, t3) = (t * t, t * t * t);
            (2.0 * t3 - 3.0 * t2 + 1.0) * values[3 * key + 1]
                + span * (t3 - 2.0 * t2 + t) * values[3 * key + 2]
                + (3.0 * t2 - 2.0 * t3) * values[3 * next + 1]
                + span * (t3 - t2) * values[3 * next]
        }
    }
}

fn reference(path: &Path, animation: usize, time: f64) -> Vec<DVec3> {
    let (document, buffers, _) = gltf::import(path).unwrap();
    let data = |buffer: gltf::Buffer<'_>| Some(&*buffers[buffer.index()].0);
    let wide = |v: [f32; 3]| Vec3::from(v).as_dvec3().extend(0.0);
    let mut parts: Vec<_> = document
        .nodes()
        .map(|node| node.transform().decomposed())
        .map(|(t, r, s)| [wide(t), r.map(f64::from).into(), wide(s)])
        .collect();
    for channel in document.animations().nth(animation).iter().flat_map(gltf::Animation::channels) {
        let reader = channel.reader(data);
        let (part, values): (usize, Vec<_>) = match reader.read_outputs().unwrap() {
            ReadOutputs::Translations(values) => (0, values.map(wide).collect()),
            ReadOutputs::Rotations(values) => {
                (1, values.into_f32().map(|q| q.map(f64::from).into()).collect())
            }
            ReadOutputs::Scales(values) => (2, values.map(wide).collect()),
            ReadOutputs::MorphTargetWeights(_) => unreachable!("no public model has morph targets"),
        };
        let times: Vec<_> = reader.read_inputs().unwrap().map(f64::from).collect();
        parts[channel.target().node().index()][part] =
            sample(&times, &values, channel.sampler().interpolation(), part == 1, time);
    }
    let parent = |child: &usize| {
        document.nodes().position(|node| node.children().any(|other| other.index() == *child))
    };
    let local = |[t, r, s]: [DVec4; 3]| {
        DMat4::from_scale_rotation_translation(
            s.truncate(),
            DQuat::from_vec4(r).normalize(),
            t.truncate(),
        )
    };
    let world: Vec<_> = (0..parts.len())
        .map(|node| {
            std::iter::successors(Some(node), parent)
                .fold(DMat4::IDENTITY, |below, node| local(parts[node]) * below)
        })
        .collect();
    let mut vertices = Vec::new();
    for (node, primitive) in document.nodes().flat_map(|node| {
        node.mesh()
            .into_iter()
            .flat_map(|mesh| mesh.primitives())
            .map(move |primitive| (node.clone(), primitive))
    }) {
        let reader = primitive.reader(data);
        let matrices: Vec<DMat4> = match node.skin() {
            None => vec![world[node.index()]; reader.read_positions().unwrap().count()],
            Some(skin) => {
                let binds = skin
                    .reader(data)
                    .read_inverse_bind_matrices()
                    .unwrap()
                    .map(|m| glam::Mat4::from_cols_array_2d(&m).as_dmat4());
                let palette: Vec<_> = skin
                    .joints()
                    .zip(binds)
                    .map(|(joint, bind)| world[joint.index()] * bind)
                    .collect();
                let influences = reader
                    .read_joints(0)
                    .unwrap()
                    .into_u16()
                    .zip(reader.read_weights(0).unwrap().into_f32());
                influences
                    .map(|(joints, weights)| {
                        (0..4)
                            .map(|slot| {
                                palette[usize::from(joints[slot])] * f64::from(weights[slot])
                            })
                            .sum()
                    })
                    .collect()
            }
        };
        vertices.extend(
            reader
                .read_positions()
                .unwrap()
                .zip(matrices)
                .map(|(position, matrix)| matrix.project_point3(wide(position).truncate())),
        );
    }
    vertices
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GHOSTLIGHT_TEST_DATA")]
fn public_models_agree_with_float64() {
    for (name, animations) in [
        ("CesiumMan.glb", 1),
        ("Fox.glb", 3),
        ("RiggedSimple.glb", 1),
        ("SimpleSkin.gltf", 1),
        ("InterpolationTest/InterpolationTest.gltf", 9),
        ("ClearCoatTest.glb", 1),
    ] {
        let path = data_file("gltf").join(name);
        let model = Model::open(&path).unwrap();
        for (animation, time) in (0..animations)
            .flat_map(|animation| [-1.0, 0.37, 1.03, 99.0].map(|time| (animation, time)))
        {
            let found = same_everywhere(name, |device| {
                Ok(model.pose_on(device, animation, time)?.positions)
            });
            let expected = reference(&path, animation, time.into());
            let tolerance = 2e-5 * expected.iter().map(|point| point.length()).fold(0.0, f64::max);
            assert_eq!(found.len(), expected.len());
            assert!(
                found
                    .iter()
                    .zip(expected)
                    .all(|(found, expected)| found.as_dvec3().abs_diff_eq(expected, tolerance)),
                "{name}, {animation} at {time}"
            );
        }
    }
}

/// One triangle at the origin, on node 0, whose own transform must play no part.
fn skinned(joints: [u8; 4], weights: [f32; 4], skin: Value, other_nodes: Value) -> Gltf {
    let mut gltf = Gltf::default();
    let attributes = json!({"POSITION": gltf.accessor(&[[0f32; 3]; 3]), "JOINTS_0": gltf.accessor(&[joints; 3]), "WEIGHTS_0": gltf.accessor(&[weights; 3])});
    gltf.json["meshes"] = json!([{"primitives": [{"attributes": attributes}]}]);
    gltf.json["skins"] = json!([{"joints": [0]}, {"joints": skin}]);
    gltf.json["nodes"] = [
        &[json!({"mesh": 0, "skin": 1, "translation": [7, 7, 7]})],
        &other_nodes.as_array().unwrap()[..],
    ]
    .concat()
    .into();
    gltf
}

/// The first vertex that `ghostlight pose` exports.
fn first_vertex(mut gltf: Gltf, options: &str) -> Vec3 {
    let scratch = Scratch::default();
    gltf.save(&scratch);
    scratch.run(&format!("ghostlight pose model.gltf {options} -o a.obj")).succeeds();
    let text = String::from_utf8(scratch.read("a.obj")).unwrap();
    assert!(text.ends_with("f 1 2 3\n"), "{text}");
    Vec3::from_slice(
        &text
            .lines()
            .find_map(|line| line.strip_prefix("v "))
            .unwrap()
            .split(' ')
            .map(|number| number.parse().unwrap())
            .collect::<Vec<_>>(),
    )
}

#[test]
fn the_known_traps_of_skins() {
    let one = [1.0, 0.0, 0.0, 0.0];
    assert_eq!(
        first_vertex(
            skinned([0, 9, 9, 9], one, json!([1]), json!([{"translation": [0, 1, 0]}])),
            "--time 0"
        ),
        Vec3::Y
    );
    let far = json!({"translation": [1000, 0, 0]});
    assert!(
        first_vertex(
            skinned([0, 1, 0, 0], [0.49, 0.49, 0.0, 0.0], json!([1, 2]), json!([far, far])),
            "--time 0"
        )
        .abs_diff_eq(Vec3::X * 1000.0, 2e-4)
    );
    let chain = json!([{"translation": [1, 0, 0]}, {"translation": [1, 0, 0], "children": [1]}, {"translation": [1, 0, 0], "children": [2]}]);
    assert_eq!(
        first_vertex(skinned([0; 4], one, json!([1, 3]), chain), "--time 0 --device opencl"),
        Vec3::X * 3.0
    );
}

#[test]
fn further_sets_normalised_weights_and_sparse_morph_targets() {
    let mut gltf = skinned(
        [0; 4],
        [0.25, 0.0, 0.0, 0.0],
        json!([1, 2]),
        json!([{}, {"translation": [8, 0, 0]}]),
    );
    let (joints, weights) =
        (gltf.accessor(&[[1u16, 0, 0, 0]; 3]), gltf.accessor(&[[49_151u16, 0, 0, 0]; 3]));
    gltf.json["accessors"][weights]["normalized"] = true.into();
    let (target, index, offset) = (
        gltf.accessor(&[[0f32; 3]; 3]),
        gltf.view(&[0]),
        gltf.view(bytemuck::bytes_of(&[0f32, 4.0, 0.0])),
    );
    gltf.json["accessors"][target] = json!({"componentType": 5126, "type": "VEC3", "count": 3,
        "sparse": {"count": 1, "indices": {"bufferView": index, "componentType": 5121}, "values": {"bufferView": offset}}});
    let primitive = &mut gltf.json["meshes"][0]["primitives"][0];
    (primitive["attributes"]["JOINTS_1"], primitive["attributes"]["WEIGHTS_1"]) =
        (joints.into(), weights.into());
    primitive["targets"] = json!([{"POSITION": target}]);
    let sampler = json!({"input": gltf.accessor(&[[0f32], [2.0]]), "output": gltf.accessor(&[[0f32], [1.0]])});
    gltf.json["animations"] = json!([{"name": "grow", "samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}]}]);
    assert!(
        first_vertex(gltf, "--time 0.5 --animation grow").abs_diff_eq(vec3(6.0, 1.0, 0.0), 1e-4)
    );
}

#[test]
fn faults_are_named() {
    let scratch = Scratch::default();
    let one = [1.0, 0.0, 0.0, 0.0];
    assert!(
        refusal(&skinned([2, 0, 0, 0], one, json!([1]), json!([{}])).save(&scratch))
            .contains("joint 2 is out of range")
    );
    assert!(
        refusal(
            &skinned([0; 4], one, json!([1]), json!([{"children": [2]}, {"children": [1]}]))
                .save(&scratch)
        )
        .contains("cycle")
    );
    assert!(
        refusal(&skinned([0; 4], one, json!([5]), json!([{}])).save(&scratch))
            .contains("joints[0]")
    );
    skinned([0; 4], one, json!([1]), json!([{}])).save(&scratch);
    scratch
        .run("ghostlight pose model.gltf --time 0 --animation Run -o a.obj")
        .fails(1, "no animation is called \"Run\"");
}
