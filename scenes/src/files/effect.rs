//! Effect files: OpenCL C, with sliders declared in comments.

use crate::stage::Content;
use crate::{MAX_SLIDERS, Scene, Slider};
use anyhow::{Context, Result, ensure};
use ghostlight_core::ray::Camera;
use glam::Vec3;
use std::path::Path;

pub(super) fn open(path: &Path) -> Result<Scene> {
    let source = super::read_text(path, 4)?;
    let mut sliders = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        let comment = text.trim().strip_prefix("//").and_then(|comment| comment.split_once(':'));
        if let Some((_, declaration)) =
            comment.filter(|(word, _)| word.trim().eq_ignore_ascii_case("slider"))
        {
            let place = || format!("{}:{line}", path.display());
            let form = "expected `// slider: NAME LOW HIGH VALUE`, with LOW <= VALUE <= HIGH and LOW < HIGH";
            sliders.push(slider(declaration).context(form).with_context(place)?);
            ensure!(
                sliders.len() <= MAX_SLIDERS,
                "{}: an effect has at most {MAX_SLIDERS} sliders",
                place()
            );
        }
    }
    let camera = Camera::new(Vec3::Z * 4.0, Vec3::ZERO, 45f32.to_radians());
    Ok(Scene { animated: true, sliders, ..Scene::new(Content::Effect { source }, camera)? })
}

fn slider(declaration: &str) -> Option<Slider> {
    let words: Vec<_> = declaration.split_whitespace().collect();
    let (name, numbers) = words.split_last_chunk::<3>().filter(|(name, _)| !name.is_empty())?;
    let [low, high, value] =
        numbers.map(|word| word.parse::<f32>().ok().filter(|number| number.is_finite()));
    let slider = Slider::new(&name.join(" "), low?, high?, value?);
    (slider.low < slider.high && (slider.low..=slider.high).contains(&slider.value))
        .then_some(slider)
}
