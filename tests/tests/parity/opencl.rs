use ghostlight_core::ray::ghost::Ghost;
use ghostlight_gpu::{Gpu, ray::render_ghost};
use ghostlight_scenes::backend::Memory;
use ghostlight_scenes::{Device, Renderer, Scene, View};
use ghostlight_tests::command::Scratch;
use ghostlight_tests::{opencl_devices, render, size};

#[test]
fn eight_threads_get_what_they_would_one_after_another() {
    let device = opencl_devices()[0];
    let work = |index: u32| {
        render(
            ["ghost", "whitted"][index as usize % 2],
            device,
            size(60 + index, 40),
            index.into(),
            1,
        )
        .unwrap()
    };
    let together = std::thread::scope(|scope| {
        [0, 1, 2, 3, 4, 5, 6, 7]
            .map(|index| scope.spawn(move || work(index)))
            .map(|thread| thread.join().unwrap())
    });
    assert!((0..8).map(work).eq(together));
}

#[test]
fn two_frames_in_flight_arrive_whole_and_in_order_while_the_size_changes() {
    let scene = Scene::open("ghost".as_ref()).unwrap();
    let views: Vec<_> = (0..9)
        .map(|i| View { size: size(90 + i * 37 % 100, 70), time: i.into(), ..scene.view() })
        .collect();
    let mut renderer = Renderer::new(scene.into(), opencl_devices()[0]).unwrap();
    assert!(renderer.receive().is_err());
    renderer.submit(&views[0]).unwrap();
    for pair in views.windows(2) {
        renderer.submit(&pair[1]).unwrap();
        assert!(renderer.submit(&pair[1]).is_err());
        assert!(
            renderer.receive().unwrap().pixels
                == render("ghost", Device::cpu(), pair[0].size, pair[0].time, 1).unwrap()
        );
    }
}

#[test]
fn the_program_cache_is_reused_and_survives_damage() {
    let Device::OpenCl(info) = opencl_devices()[0] else { unreachable!() };
    let scratch = Scratch::default();
    let draw = || {
        let gpu = Gpu::open(info, Some(&scratch.path(""))).unwrap();
        let mut pixels = gpu.buffer(40 * 30).unwrap();
        render_ghost(
            &gpu,
            &Ghost::at_time(0.0).frame(&Ghost::CAMERA, size(40, 30), 1).unwrap(),
            &mut pixels,
        )
        .unwrap();
        pixels.to_vec().unwrap()
    };
    let expected = draw();
    let [name] = &scratch.names()[..] else { panic!("one entry was expected") };
    let written = || scratch.path(name).metadata().unwrap().modified().unwrap();
    let first = written();
    assert!(draw() == expected && written() == first);
    let whole = scratch.read(name);
    scratch.write(name, &whole[..whole.len() / 2]);
    assert!(draw() == expected && scratch.read(name).len() > whole.len() / 2);
}
