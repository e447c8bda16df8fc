//! Finds the samples, gives the Windows program its icon, and rebuilds the program when a file that it embeds changes.

use std::path::Path;

fn main() -> std::io::Result<()> {
    // `samples` is a link that `cargo package` turns into a copy. A checkout on Windows may have no links.
    let samples = if Path::new("../sample_trees").is_dir() { "../sample_trees" } else { "samples" };
    println!("cargo::rustc-env=REGRAFT_SAMPLES={samples}");
    println!("cargo::rerun-if-changed={samples}");
    println!("cargo::rerun-if-changed=locales");
    println!("cargo::rerun-if-changed=icon.ico");
    if std::env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let mut resources = winresource::WindowsResource::new();
        resources.set_icon("icon.ico").set("ProductName", "Regraft").set("FileDescription", "Regraft").compile()?;
    }
    Ok(())
}
