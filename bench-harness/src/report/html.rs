//! The report as one page that needs no other file.

use super::Section;
use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use ghostlight_core::frame::Size;
use ghostlight_scenes::{Device, Quality, Renderer, Scene, View, builtin, files::encode_frame};
use maud::{DOCTYPE, Markup, PreEscaped, html};

fn thumbnail(name: &str) -> Result<Markup> {
    let (scene, size) = (Scene::open(name.as_ref())?, Size::new(240, 135)?);
    let view = View { size, time: 1.5, quality: Quality::Samples(4), ..scene.view() };
    let mut png = Vec::new();
    encode_frame(
        &mut png,
        size,
        Renderer::new(scene.into(), Device::cpu())?.render(&view)?.pixels,
    )?;
    let source = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
    Ok(html! { figure { img src=(source) alt=(name); figcaption { (name) } } })
}

fn section(section: &Section) -> Markup {
    let content = html! {
        @if !section.note.is_empty() { p { (section.note) } }
        @if let Some(chart) = &section.chart { (PreEscaped(chart)) }
        .scroll { table {
            tr { @for cell in &section.table[0] { th { (cell) } } }
            @for row in &section.table[1..] { tr { @for cell in row { td { (cell) } } } }
        } }
    };
    html! {
        @if section.folded {
            details { summary { (section.title) } (content) }
        } @else {
            section { h2 { (section.title) } (content) }
        }
    }
}

pub(super) fn page(sections: &[Section]) -> Result<String> {
    let thumbnails = builtin::names().map(thumbnail).collect::<Result<Vec<_>>>()?;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Ghostlight hardware report" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "Ghostlight hardware report" }
                @for each in sections { (section(each)) }
                .scenes { @for each in thumbnails { (each) } }
            }
        }
    };
    Ok(page.into_string())
}
