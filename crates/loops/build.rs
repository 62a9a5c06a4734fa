//! Tells the tests what this machine lacks, so that the tests that need it show as ignored.

use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for program in ["git", "curl", "jq"] {
        set_if(&format!("no_{program}"), Command::new(program).arg("--version").output().is_err());
    }
    let user_id = Command::new("id").arg("-u").output();
    set_if("no_root", !user_id.is_ok_and(|id| id.stdout.trim_ascii() == b"0"));
}

fn set_if(name: &str, condition: bool) {
    println!("cargo::rustc-check-cfg=cfg({name})");
    if condition {
        println!("cargo::rustc-cfg={name}");
    }
}
