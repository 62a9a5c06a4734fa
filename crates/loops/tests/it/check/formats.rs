use super::repository::{Repository, record};
use super::*;

fn faulty() -> Folder {
    Folder::with(
        "ü, 100%.yaml",
        record("a", &[], &[]).replace("Read on", "TBD") + "\"x%0A\\n::stop\": 1\n",
    )
}

#[test]
fn an_annotation_is_one_line_whatever_the_file_holds() {
    let ran = faulty().run("check . --format github");
    let lines: Vec<_> = ran.stdout.lines().collect();
    let starts = [
        "::error file=ü%2C 100%25.yaml,line=4,col=14,title=missing_next_action::/next_action: rule 1: ",
        "::warning file=ü%2C 100%25.yaml,line=8,col=1,title=unknown_field::/x%250A\\n::stop: ",
        "1 error, 1 warning.",
    ];
    assert_eq!((ran.status, lines.len()), (1, 3));
    assert!(lines.iter().zip(starts).all(|(line, start)| line.starts_with(start)), "{lines:#?}");
    assert_eq!(faulty().json("check . --format github", 2)["code"], "usage");
}

#[test]
fn a_sarif_log_has_each_findings_rule_level_and_place() {
    let ran = faulty().run("check . --format sarif");
    let log: Value = ran.stdout.parse().unwrap();
    let run = &log["runs"][0];
    assert_eq!((ran.status, &log["version"]), (1, &json!("2.1.0")));
    assert_eq!(
        run["tool"]["driver"]["rules"],
        json!([{"id": "missing_next_action"}, {"id": "unknown_field"}])
    );
    assert_eq!(
        (&run["results"][0]["level"], &run["results"][1]["level"]),
        (&json!("error"), &json!("warning"))
    );
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "%C3%BC%2C%20100%25.yaml"},
            "region": {"startLine": 4, "startColumn": 14},
        })
    );
}

#[test]
fn every_kind_of_check_and_of_failure_has_both_formats() {
    let folder = Folder::with(STORE, r#"{"vaults": {"default": {"tasks": [7]}}}"#)
        .and("new.json", fixture("task-loops/starter/loop_weekly_checkin.json"));
    for (args, status, code) in [
        ("", 1, "invalid_record"),
        (" --proposed new.json", 1, "rrule_not_enabled"),
        (" absent.yaml", 3, "io_error"),
        (" new.json --policy absent.yaml", 3, "io_error"),
    ] {
        let ran = folder.run(&format!("check{args} --format github"));
        assert!(ran.status == status && ran.stdout.contains(&format!("title={code}::")), "{args}");
        let ran = folder.run(&format!("check{args} --format sarif"));
        let run = &ran.stdout.parse::<Value>().unwrap()["runs"][0];
        assert_eq!((ran.status, &run["results"][0]["ruleId"]), (status, &json!(code)));
        assert_eq!(run["invocations"][0]["executionSuccessful"], status == 1);
    }
}

#[test]
fn a_closed_pipe_does_not_hide_a_later_error() {
    let warnings: String = (0..5000).map(|n| format!("field{n}: 1\n")).collect();
    let folder =
        Folder::with("a.yaml", record("a", &[], &[]) + &warnings).and("b.yaml", "loop_id: b");
    let mut child = folder.command("check .").stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn every_sarif_result_has_a_location() {
    needs!("git");
    let ran = faulty().run("check . --previous absent --format sarif");
    let no_ref = Repository::with(&[]).0.run("check state --since nope --format sarif");
    for (ran, uri) in [(ran, "absent"), (no_ref, "state")] {
        let result = &ran.stdout.parse::<Value>().unwrap()["runs"][0]["results"][0];
        assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], uri);
    }
}

#[cfg(unix)]
#[test]
fn no_name_starts_a_line_that_github_takes_for_a_command() {
    let folder = Folder::with(
        "::error::a.yaml",
        record("'::error::b'", &["Quota"], &[]).replace("Read on", "TBD"),
    );
    for args in ["check ::error::a.yaml", "check --logs ::error::absent", "state list ."] {
        let stdout = folder.run(args).stdout;
        assert!(stdout.contains("::error::"), "{stdout}");
        assert!(stdout.lines().all(|line| !line.trim_start().starts_with("::")), "{stdout}");
    }
}
