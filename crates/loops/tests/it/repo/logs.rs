//! The logs of attempts.

use super::*;

fn log(project: &Project, args: &str) -> String {
    project.run(format!("logs loop_a {args}").trim_end()).stdout
}

#[test]
fn output_is_passed_on_and_kept_for_each_attempt() {
    let project = Project::with_job(
        "command: echo $LOOPS_NOW; echo trouble >&2\nverify: echo checked; false",
    );
    let ran = project.run("run loop_a --now 2026-06-02T08:00Z");
    assert!(
        ran.stdout.starts_with("2026-06-02T08:00:00.000Z\nchecked\n")
            && ran.stderr.contains("trouble")
    );
    project.at("02T09:00", "run loop_a --retry", 1);
    project.at("03T08:00", "run loop_a", 1);
    assert_eq!(log(&project, ""), "2026-06-03T08:00:00.000Z\ntrouble\n--- verify ---\nchecked\n");
    assert!(log(&project, "2026-06-02T07:30").contains("02T09:00"));
    assert!(log(&project, "2026-06-02T07:30 --attempt 1").contains("02T08:00"));
    assert_eq!(project.json("logs loop_a --attempt 2", 1)["code"], "unknown_log");
}

#[test]
fn restricted_content_never_reaches_the_disk_and_a_log_stays_text() {
    let project = Project::daily();
    project
        .write("policy.yaml", "sources: [{id: plans, sensitivity: internal, terms: [Nightjar]}]");
    let script = r"printf 'ghp_aB3dE6gH9jK2'; sleep 0.2; printf 'aB3dE6gH9jK2aB3dE6gH9jK2 for Night'; printf 'jar\n\033[31mred\033[0m\tx\n::error::y\n'";
    project.agent("02T08:00", "loop_a --policy policy.yaml", script, 0);
    let shown = log(&project, "");
    assert!(shown.contains(" for [masked]\nred\tx\n") && !shown.contains("\n::"), "{shown}");
    let leaks = "cd .loops/.journal/loop_a/logs; grep -rlE 'gH9jK2|Nightjar' . || :; find . -type f ! -perm 600";
    assert_eq!(project.shell(leaks), "");
}

#[test]
fn a_long_log_keeps_its_start_and_its_end() {
    let project = Project::daily();
    project.shell("loops run loop_a --now 2026-06-03 -- sh -c 'echo first; yes .................... | head -c 11000000; echo last' > /dev/null");
    let text = project.shell("cat .loops/.journal/loop_a/logs/*");
    assert!(
        text.starts_with("first\n")
            && text.ends_with("last\n")
            && text.contains("bytes were left out")
    );
    assert!((9 << 20..=10 << 20).contains(&text.len()));
}

#[test]
fn a_loop_keeps_fifty_logs_and_twenty_replaced_versions() {
    let project = Project::daily();
    project.agent("02T08:00", "loop_a", "true", 0);
    project.shell("cd .loops/.journal/loop_a; mkdir replaced; for n in $(seq 2 60); do touch logs/$n-x-1.log replaced/$n-x; done");
    project.agent("03T08:00", "loop_a", r#"echo newest; : > "$LOOP_STATE""#, 1);
    let count =
        |name| fs::read_dir(project.path(".loops/.journal/loop_a").join(name)).unwrap().count();
    assert_eq!((count("logs"), count("replaced"), log(&project, "")), (50, 20, "newest\n".into()));
}
