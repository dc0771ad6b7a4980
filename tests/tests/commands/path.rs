use ghostlight_tests::command::Scratch;
use serde_json::json;

const MAP: &str = "type octile\nheight 3\nwidth 4\nmap\n..@.\nG.T.\nS.W@\n";

#[test]
fn a_map_as_people_save_it_and_its_picture_give_one_answer() {
    let scratch = Scratch::default();
    scratch.write("clean.map", MAP);
    scratch.write(
        "saved.MAP",
        format!(
            "\u{feff}{}\r\n",
            MAP.to_uppercase().replace(' ', " \t").replace('\n', " \r\n\r\n")
        ),
    );
    image::GrayImage::from_fn(4, 3, |x, y| {
        [if x == 2 || (x, y) == (3, 2) { 20 } else { 240 }].into()
    })
    .save(scratch.path("drawn.png"))
    .unwrap();
    for (name, device) in [("clean.map", "cpu"), ("saved.MAP", "opencl"), ("drawn.png", "auto")] {
        let ask = |rest: &str| {
            scratch
                .run(&format!("ghostlight path {name} --device {device} --json --from 0,0 {rest}"))
                .json()[0]
                .clone()
        };
        assert_eq!(ask("--to 1,2 --moves 4")["cost"], 3.0);
        assert_eq!(ask("--to 1,1")["path"], json!([[0, 0], [1, 1]]));
        assert_eq!(ask("--to 3,0")["cost"], json!(null));
        assert_eq!(ask("--to 3,0 --nearest")["to"], json!([1, 0]));
    }
}

#[test]
fn a_scenario_is_answered_in_order_and_drawn() {
    let scratch = Scratch::default();
    scratch.write("a.map", MAP);
    scratch.write(
        "a.scen",
        "version 1\r\n0\tmy maps/old.map\t4\t3\t0\t0\t0\t2\t2\r0 old.map 4 3 0 0 3 0 0\r\n",
    );
    let out = scratch.run("ghostlight path a.map --scen a.scen -o a.png").succeeds().out;
    assert_eq!(out, "0,0 to 0,2: cost 2.00000, 3 cells\n0,0 to 3,0: no path\n");
    let picture = image::open(scratch.path("a.png")).unwrap().into_rgb8();
    assert_eq!((picture.dimensions(), picture[(128, 384)].0), ((1024, 768), [0xf2, 0x6b, 0x21]));
}

#[test]
fn bad_maps_and_queries_are_named() {
    let scratch = Scratch::default();
    for (from, to, cause) in [
        ("G.T.", "G.T", "line 6: the row has 3 cells"),
        ("S.W@\n", "", "2 rows"),
        ("T", "é", "'é'"),
        ("width 4", "width 16385", "16,384"),
        ("map\n", "", "line 4"),
    ] {
        scratch.write("bad.map", MAP.replace(from, to));
        scratch.run("ghostlight path bad.map --from 0,0 --to 1,1").fails(1, cause);
    }
    scratch.write("a.map", MAP);
    scratch.run("ghostlight path a.map --from 0,0 --to 4,0").fails(1, "--to 4,0 is off the map");
    scratch.run("ghostlight path a.map --from 0,0").fails(2, "--to");
    for (line, cause) in
        [("0 m 4 3 0 0 9 9 1", "on the map"), ("0 m 5 3 0 0 1 1 1", "5x3"), ("0 m 4 3 0", "line 2")]
    {
        scratch.write("a.scen", format!("version 1\n{line}"));
        scratch.run("ghostlight path a.map --scen a.scen").fails(1, cause);
    }
}
