//! Users' text stays text, in a CI log and in Markdown.

use super::*;

fn titled(title: &str) -> Folder {
    let mut store: Value = lived_in().parse().unwrap();
    for bucket in ["task_loops", "tasks", "orchestrator_graphs"] {
        let rows = store["vaults"]["default"][bucket].as_array_mut().unwrap();
        rows.iter_mut().for_each(|row| row["title"] = title.into());
    }
    Folder::with(STORE, store.to_string())
}

#[test]
fn no_output_holds_a_command_for_a_ci_runner() {
    let title = "::error::a ##[error]b ##vso[task.complete]c";
    let folder = titled(title);
    for args in [
        "list",
        "list --json",
        "tasks",
        "status",
        "status --json",
        "status --format markdown",
        "agenda",
        "export",
    ] {
        let ran = folder.run(&format!("{args} --role admin --now 2026-12-15"));
        let all = ran.stdout + &ran.stderr;
        assert!(all.contains("task.complete"), "{args}\n{all}");
        assert!(!all.contains("##[") && !all.contains("##vso["), "{args}\n{all}");
        assert!(all.lines().all(|line| !line.trim_start().starts_with("::")), "{args}\n{all}");
    }
    assert_eq!(folder.json("list", 0)["loops"][0]["title"], title);
}

#[test]
fn markdown_makes_no_mention_link_or_formula_of_a_title() {
    let folder = titled("Ask @ana (see org/repo#12, GH-3) why $x$ a|@b at 10:30:00, a@b.org");
    let ran = folder.run("status --format markdown --role admin");
    let shown =
        r"| Ask `@ana` (see `org/repo#12,` `GH-3)` why `$x$` a\|`@b` at 10:30:00, a@b.org |";
    assert!(ran.stdout.contains(shown), "{}", ran.stdout);
}
