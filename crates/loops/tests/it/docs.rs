use super::transcript::{check_docs, check_help};
use super::*;

#[test]
fn every_command_in_the_docs_prints_what_they_show() {
    let others = ["loop-conformance", "git "];
    assert!(check_docs(LOOPS, |command| others.iter().all(|name| !command.starts_with(name))) > 15);
}

#[test]
fn every_command_in_a_repository_prints_what_the_docs_show() {
    needs!("git");
    assert!(check_docs(LOOPS, |command| command.starts_with("git ")) > 0);
}

#[test]
fn every_command_has_an_example_that_works() {
    let help = |args: &str| Folder::new().run(args).stdout;
    let main = help("--help");
    let listed = main
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names: Vec<_> = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(names.len() >= 15);
    for text in names.iter().map(|name| help(&format!("{name} --help"))).chain([main.clone()]) {
        assert!(check_help(LOOPS, &text) > 0, "{text}");
    }
}

#[test]
fn a_usage_error_repeats_the_wrong_word_as_inert_text() {
    for args in [
        "a\u{1b}[2J\nb\u{202e}",
        "list --a\u{1b}[2J\nb",
        "due --now a\u{7}\nb",
        "due --catch-up a\r\nb",
    ] {
        let ran = Folder::new().run(args);
        assert!(ran.status == 2 && ran.stderr.contains(r"\nb"), "{}", ran.stderr);
        assert!(!ran.stderr.contains(['\u{1b}', '\u{7}', '\r', '\u{202e}']), "{}", ran.stderr);
    }
}

#[test]
fn the_man_pages_are_current() {
    let pages = |folder: PathBuf| -> std::collections::BTreeMap<_, _> {
        let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
        entries.map(|it| (it.file_name(), fs::read_to_string(it.path()).unwrap())).collect()
    };
    let folder = Folder::new();
    assert_eq!(folder.run("man --out man").status, 0);
    let committed = pages(concat!(env!("CARGO_MANIFEST_DIR"), "/../../man").into());
    assert!(committed.contains_key(std::ffi::OsStr::new("loops-state-done.1")));
    assert!(pages(folder.path("man")) == committed, "run `cargo run -p loops -- man --out man`");
}
