use crate::opencl::{mock_loader, with_mock};
use ghostlight_tests::command::{Outcome, Scratch};
use ghostlight_tests::project_file;
use serde_json::{Value, json};

const GHOST: &str = "ghostlight-bench run --only ghost --quick --out run";

fn results(scratch: &Scratch) -> Value {
    serde_json::from_slice(&scratch.read("run/results.json")).unwrap()
}

fn text(scratch: &Scratch, name: &str) -> String {
    String::from_utf8(scratch.read(name)).unwrap()
}

fn example() -> Value {
    let path = project_file("docs/example-report/two-cores.json");
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[test]
fn a_run_verifies_every_device_and_is_not_overwritten() {
    let scratch = Scratch::default();
    scratch.run(GHOST).succeeds();
    let first = results(&scratch);
    let rows = first["results"].as_array().unwrap();
    assert!(first["format"] == 1 && first["complete"] == true);
    assert!(rows.iter().any(|row| row["device"] == "opencl:0"));
    for row in rows {
        assert!(row["verified"] == true && row["median_ms"].as_f64() > Some(0.0), "{row}");
    }
    assert!(text(&scratch, "run/report.md").contains("| 1024x1024 | 18 |"));
    scratch.run(GHOST).fails(1, "exists already");
    assert_eq!(results(&scratch), first);
}

#[test]
fn a_faulty_driver_costs_only_its_own_row() {
    for (fault, timeout, cause) in [
        ("-DCRASH_ON_ITEMS=589824", 120, "crashed"),
        ("-DHANG_ON_ITEMS=589824", 20, "no answer in 20 s"),
        ("-DSKIP_ITEMS=589824", 120, "differs from the CPU"),
        ("-DMEMORY_LIMIT=4000000", 120, "CL_MEM_OBJECT_ALLOCATION_FAILURE"),
    ] {
        let scratch = Scratch::default();
        mock_loader(&scratch, fault);
        let line = format!("{GHOST} --device opencl --timeout {timeout}");
        Outcome::of(with_mock(&mut scratch.command(&line), &scratch)).fails(1, cause);
        let rows = results(&scratch)["results"].as_array().unwrap().clone();
        assert_eq!(rows.iter().filter(|row| row["verified"] == true).count(), 2, "{fault}");
        assert!(text(&scratch, "run/report.html").contains(cause), "{fault}");
    }
}

#[test]
fn a_killed_run_keeps_its_rows() {
    let scratch = Scratch::default();
    let mut child = scratch.command("ghostlight-bench run --out run --device cpu").spawn().unwrap();
    while !scratch.path("run/results.json").exists() || results(&scratch)["results"][0].is_null() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    scratch.run("ghostlight-bench compare run/results.json --out report").succeeds();
    let report = text(&scratch, "report/report.md");
    assert!(report.contains("stopped early") && report.contains("512x512"), "{report}");
}

#[test]
fn names_stay_text_in_every_format() {
    let (scratch, mut run) = (Scratch::default(), example());
    let name = "=1+1,\"<b>|*x*\n# y";
    run["label"] = json!(name);
    run["machine"]["devices"][1]["name"] = json!(name);
    scratch.write("a.json", run.to_string());
    scratch.run("ghostlight-bench compare a.json --out r").succeeds();
    let (html, markdown) = (text(&scratch, "r/report.html"), text(&scratch, "r/report.md"));
    assert!(!html.contains("<b>") && html.contains("&lt;b&gt;"));
    assert!(!markdown.contains("<b>") && markdown.contains(r"\<b\>\|\*x\* # y"));
    let csv = text(&scratch, "r/report.csv");
    assert!(!csv.contains("\"=1") && csv.contains("\"'=1+1,\"\"<b>"));
}

#[test]
fn compare_finds_regressions_between_equal_revisions_only() {
    let (scratch, mut run) = (Scratch::default(), example());
    scratch.write("old.json", format!("\u{feff}{run:#}").replace('\n', "\r\n"));
    let compare = |run: &Value, folder: &str| {
        scratch.write("new.json", run.to_string());
        scratch.run(&format!(
            "ghostlight-bench compare old.json new.json --fail-above 10 --out {folder}"
        ))
    };
    compare(&run, "same").succeeds();
    assert!(text(&scratch, "same/report.md").contains("(≈1.00×)"));
    run["results"][0]["median_ms"] = json!(run["results"][0]["median_ms"].as_f64().unwrap() * 3.0);
    compare(&run, "slower").fails(1, "200% slower");
    run["results"][0]["revision"] = json!(99);
    compare(&run, "revised").succeeds();
    run["results"][1]["verified"] = json!(false);
    compare(&run, "wrong").fails(1, "no verified answer");
}

#[test]
fn damaged_and_newer_results_are_refused() {
    let (scratch, mut negative) = (Scratch::default(), example());
    negative["results"][0]["median_ms"] = json!(-1);
    for (content, cause) in [
        (example().to_string()[..500].into(), "EOF"),
        (r#"{"format": 2}"#.into(), "newer"),
        (r#"{"format": 1}"#.into(), "missing field"),
        (negative.to_string(), "median_ms"),
    ] {
        scratch.write("a.json", content);
        scratch.run("ghostlight-bench compare a.json --out r").fails(1, cause);
        assert_eq!(scratch.names(), ["a.json"]);
    }
}
