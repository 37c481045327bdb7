//! Keeps the entry points that libFuzzer looks up by name on macOS, whose linker strips what is not exported.

fn main() {
    println!("cargo::rerun-if-changed=Cargo.toml");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "macos") {
        println!("cargo::rustc-link-arg-bins=-Wl,-export_dynamic");
    }
}
