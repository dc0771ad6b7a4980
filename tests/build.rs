//! Conformance tests need outside files. Without them they are reported as ignored.

fn main() {
    println!("cargo::rerun-if-env-changed=GHOSTLIGHT_TEST_DATA");
    println!("cargo::rustc-check-cfg=cfg(test_data)");
    if let Some(folder) =
        std::env::var("GHOSTLIGHT_TEST_DATA").ok().filter(|folder| !folder.is_empty())
    {
        println!("cargo::rustc-cfg=test_data");
        println!("cargo::rustc-env=GHOSTLIGHT_TEST_DATA={folder}");
    }
}
