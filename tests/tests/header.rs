//! The C header is what cbindgen makes of the source.

use ghostlight_tests::project_file;

#[test]
fn the_header_is_up_to_date() {
    let config = cbindgen::Config::from_file(project_file("capi/cbindgen.toml")).unwrap();
    // Of two types with one name the first counts, so the tracer's come last.
    let modules = ["sky", "path", "physics", "mesh", "probes", "ray"]
        .map(|name| format!("core/src/{name}/mod.rs"));
    let sources = std::iter::once("capi/src/lib.rs".into()).chain(modules);
    let builder = sources.fold(cbindgen::Builder::new(), |builder, source: String| {
        builder.with_src(project_file(&source))
    });
    let mut header = Vec::new();
    builder.with_config(config).generate().unwrap().write(&mut header);
    // Associated constants come through regardless, as macros that do not compile.
    let header = String::from_utf8(header).unwrap();
    let blocks = header.split_inclusive("\n\n").map(|block| match block.find("#define Ghl") {
        Some(at) => format!("{};\n\n", block[..at].rsplit_once(";\n//").unwrap().0),
        None => block.into(),
    });
    let header: String = blocks.collect();

    let path = project_file("capi/include/ghostlight.h");
    if std::env::var_os("GHOSTLIGHT_WRITE_HEADER").is_some() {
        std::fs::write(&path, &header).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == header,
        "run this test with GHOSTLIGHT_WRITE_HEADER=1"
    );
    assert!(header.contains(&format!("GHL_STRAIGHT {}", ghostlight_core::path::STRAIGHT)));
    assert!(header.contains(&format!("GHL_CULLED {}", ghostlight_core::mesh::CULLED)));
}
