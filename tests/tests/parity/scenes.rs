use ghostlight_scenes::{Device, Quality, Renderer, Scene, View, builtin};
use ghostlight_tests::{project_file, render, same_everywhere, size};
use std::collections::HashSet;

#[test]
fn ghost_and_whitted_at_awkward_sizes() {
    for scene in ["ghost", "whitted"] {
        for (size, samples) in
            [(size(1, 1), 1), (size(413, 277), 1), (size(3, 130), 2), (size(130, 3), 19)]
        {
            let pixels =
                same_everywhere((scene, size), |device| render(scene, device, size, 12.5, samples));
            assert!(pixels.iter().all(|pixel| pixel >> 24 == 255));
        }
    }
}

#[test]
fn every_built_in_scene_and_example() {
    let examples = ["examples/materials.toml", "examples/whitted-article.toml"].map(project_file);
    for scene in builtin::names().map(Into::into).chain(examples) {
        let pixels =
            same_everywhere(&scene, |device| render(&scene, device, size(141, 83), 0.7, 2));
        assert!(pixels.iter().collect::<HashSet<_>>().len() > 20, "{scene:?} is blank");
    }
}

#[test]
fn drafts_and_refinement_which_ends_at_the_rendered_picture() {
    let (_, refined) = same_everywhere("refinement", |device| {
        let scene = Scene::open("ghosts".as_ref())?;
        let view = View { size: size(67, 45), quality: Quality::Refine, ..scene.view() };
        let mut renderer = Renderer::new(scene.into(), device)?;
        let draft = renderer.render(&View { quality: Quality::Draft, ..view })?.pixels.to_vec();
        renderer.render(&View { time: 3.0, ..view })?;
        (0..10).try_for_each(|_| renderer.render(&view).map(drop))?;
        Ok((draft, renderer.render(&view)?.pixels.to_vec()))
    });
    assert!(refined == render("ghosts", Device::cpu(), size(67, 45), 0.0, 11).unwrap());
}
