//! Seeded mutations of valid files. A parser may accept or refuse each, but may not panic.
//! `GHOSTLIGHT_FUZZ_CASES` raises the number for each format.

use ghostlight_bench::{comparison::Comparison, results::Results};
use ghostlight_core::sampling::random_bits;
use ghostlight_scenes::{Device, Quality, Renderer, Scene, View, files};
use ghostlight_tests::{command::Scratch, samples::write_samples, size};
use std::path::Path;

const WORDS: [&str; 16] = [
    "0",
    "1",
    "2",
    "3",
    "5",
    "-1",
    "255",
    "16384",
    "4294967295",
    "99999999999999999999",
    "1e38",
    "1e-45",
    "nan",
    "",
    "[]",
    "é",
];

/// Mostly changes a number, which keeps the syntax whole and so reaches the checks behind it.
fn mutate(text: &mut Vec<u8>, mut draw: impl FnMut(usize) -> usize) {
    let (at, other) = (draw(text.len() + 1), draw(text.len() + 1));
    let end = (at + draw(24)).min(text.len());
    match draw(8) {
        0 => drop(text.drain(at..end)),
        1 => drop(text.splice(other..other, text[at..end].to_vec())),
        2 => text.insert(at, draw(256) as u8),
        _ => {
            let first = at + text[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
            let digits = text[first..]
                .iter()
                .take_while(|&&byte| byte.is_ascii_digit() || byte == b'.')
                .count();
            text.splice(first..first + digits, WORDS[draw(WORDS.len())].bytes());
        }
    }
}

fn read(path: &Path, scratch: &Scratch) -> anyhow::Result<()> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("scen") => {
            files::open_queries(path, &files::open_grid(&scratch.path("a.map"))?).map(drop)
        }
        Some("json") => {
            Comparison::new(&[Results::open(path)?, Results::open(&scratch.path("a.json"))?])
                .regressions(5.0)
                .map(drop)
        }
        Some("cl") => Scene::open(path).map(drop),
        _ => {
            let scene = Scene::open(path)?;
            let view =
                View { size: size(5, 3), time: 0.5, quality: Quality::Draft, ..scene.view() };
            Renderer::new(scene.into(), Device::cpu())?.render(&view).map(drop)
        }
    }
}

#[test]
fn no_mutation_makes_a_parser_panic() {
    let (scratch, cases) = (
        Scratch::default(),
        std::env::var("GHOSTLIGHT_FUZZ_CASES").map_or(1500, |cases| cases.parse().unwrap()),
    );
    for (name, _) in write_samples(&scratch).into_iter().take(6) {
        read(&scratch.path(&name), &scratch).unwrap();
        let (original, mut accepted) = (scratch.read(&name), 0);
        for case in 0..cases {
            let (mut text, mut draws) =
                (original.clone(), (0..).map(|draw| random_bits(9, case, draw) as usize));
            (0..=case % 3).for_each(|_| mutate(&mut text, |bound| draws.next().unwrap() % bound));
            let path = scratch.write(&format!("changed-{name}"), &text);
            let outcome = std::panic::catch_unwind(|| read(&path, &scratch));
            accepted += u32::from(
                outcome
                    .unwrap_or_else(|_| {
                        panic!("{name}, case {case}:\n{}", String::from_utf8_lossy(&text))
                    })
                    .is_ok(),
            );
        }
        assert!(accepted > 0 && accepted < cases, "{name}: {accepted} of {cases} were accepted");
    }
}
