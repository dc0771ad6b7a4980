//! Every reader, on cut and oversized files, within 2 GB and 10 seconds.

use ghostlight_tests::{command::Scratch, samples::write_samples};

#[test]
fn cut_and_oversized_files_end_with_an_answer_or_a_message() {
    let scratch = Scratch::default();
    for (name, line) in write_samples(&scratch) {
        let (whole, changed) = (scratch.read(&name), format!("changed-{name}"));
        for length in [0, 3, whole.len() as u64 / 3, whole.len() as u64 * 9 / 10, 3 << 30, 1 << 36]
        {
            std::fs::File::options()
                .write(true)
                .open(scratch.write(&changed, &whole))
                .unwrap()
                .set_len(length)
                .unwrap();
            let outcome = scratch.run(&format!(
                "prlimit --as=2147483648 timeout 10 {} --threads 2",
                line.replace("FILE", &changed)
            ));
            // A text that is cut between two entries is still whole.
            let may_pass =
                [".toml", ".scen"].iter().any(|kind| name.ends_with(kind)) && length < 1 << 30;
            let is_refused = outcome.code == Some(1) && outcome.err.contains(&changed);
            assert!(
                is_refused || (may_pass && outcome.code == Some(0)),
                "{name} at {length} bytes: {outcome:?}"
            );
        }
    }
}

#[test]
fn both_commands_print_completions() {
    for (command, word) in [("ghostlight", "--nearest"), ("ghostlight-bench", "--fail-above")] {
        assert!(
            Scratch::default()
                .run(&format!("{command} completions bash"))
                .succeeds()
                .out
                .contains(word)
        );
    }
}
