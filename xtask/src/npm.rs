//! The npm package: a WebAssembly module for each entry point, and then its own build script.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::workspace::{cargo, run};

const TARGET: &str = "wasm32-unknown-unknown";
const PROFILES: &str = "npm/wasm/profiles.toml";

const PROFILE: &str = "small";

/// Each entry point, with the file that changes the profile for it.
const MODULES: [(&str, Option<&str>); 5] = [
    ("recurrence", None),
    ("schedule", None),
    ("state", None),
    ("calendar", None),
    ("store", Some("npm/wasm/store.toml")),
];

/// Leaves the tarball in `target/npm/`.
pub(crate) fn build(root: &Path) -> Result<()> {
    let package = root.join("npm");
    let builds = env::var_os("CARGO_TARGET_DIR").map_or(root.join("target"), |dir| root.join(dir));
    install_target()?;
    install_tools(&package)?;
    for (name, changes) in MODULES {
        run(cargo()
            .args(["build", "--locked", "--package", "task-loops-wasm", "--features", name])
            .args(["--target", TARGET, "--config", PROFILES, "--profile", PROFILE])
            .args(changes.iter().flat_map(|file| ["--config", file]))
            .arg("--target-dir")
            .arg(&builds)
            .env("CARGO_ENCODED_RUSTFLAGS", flags().join("\x1f")))?;
        run(cargo()
            .args(["run", "--quiet", "--locked", "--package", "task-loops-bindgen"])
            .args(["--features", "run", "--config", PROFILES, "--"])
            .arg(builds.join(TARGET).join(PROFILE).join("task_loops_wasm.wasm"))
            .arg(name)
            .arg(package.join("src/generated")))?;
    }
    run(node(&package, "scripts/pack.js").arg(env!("CARGO_PKG_VERSION")))
}

/// Runs one of the package's scripts.
pub(crate) fn node(package: &Path, script: &str) -> Command {
    let mut node = Command::new("node");
    node.current_dir(package).arg(script);
    node
}

/// Runs npm quietly in the package's folder.
pub(crate) fn npm(package: &Path) -> Command {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.current_dir(package).args(["--no-audit", "--no-fund", "--loglevel=error"]);
    npm
}

fn install_target() -> Result<()> {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let found = Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output();
    let folder = String::from_utf8(found.context("cannot start rustc")?.stdout)?;
    if Path::new(folder.trim()).is_dir() {
        return Ok(());
    }
    run(Command::new("rustup").args(["target", "add", TARGET]))
        .with_context(|| format!("the package needs Rust's target {TARGET}; install it"))
}

fn install_tools(package: &Path) -> Result<()> {
    let changed = |name| fs::metadata(package.join(name)).and_then(|file| file.modified()).ok();
    if changed("node_modules/.package-lock.json") >= changed("package-lock.json") {
        return Ok(());
    }
    run(npm(package).arg("ci")).context("the package needs Node 20.19 or later, with npm")
}

/// A panic's location would otherwise put the builder's own folders in every module.
fn flags() -> Vec<String> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).unwrap_or_default();
    let sources = fs::read_dir(home.join("registry/src")).into_iter().flatten().flatten();
    let mut flags: Vec<_> =
        sources.map(|folder| format!("--remap-path-prefix={}=", folder.path().display())).collect();
    flags.sort();
    flags
}
