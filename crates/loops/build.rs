//! Sets `no_git` where Git is not installed, so that the tests that need it show as ignored.

use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(no_git)");
    if Command::new("git").arg("--version").output().is_err() {
        println!("cargo::rustc-cfg=no_git");
    }
}
