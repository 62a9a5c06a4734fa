use super::repository::record;
use super::*;

#[test]
fn nothing_that_is_meant_as_a_record_is_skipped() {
    let sound = record("loop_a", &[], &[]);
    let indented = sound.replace('\n', "\n  ");
    let json = r#"{"loop_id": "a", "current_goal": "b"}"#;
    for (name, bytes, status) in [
        ("a.yaml", format!("loopState:\n  {indented}").into_bytes(), 1),
        ("a.yaml", format!("version: 1\nstate:\n  {indented}").into(), 1),
        ("a.yaml", format!("- {indented}").into(), 1),
        ("a.yaml", format!("kind: notes\n---\n{sound}").into(), 3),
        ("a.yaml", Vec::new(), 3),
        ("a.yaml", [sound.as_bytes(), b"# caf\xe9"].concat(), 3),
        ("a.yaml", format!("{}{sound}", format!("#{}\n", "-".repeat(9000)).repeat(1000)).into(), 3),
        ("a.json", format!(r#"{{"loop-state": {json}}}"#).into(), 1),
        ("a.json", format!("[{json}]").into(), 1),
        ("a.json", format!("// mine\n{json}").into(), 3),
        ("a.json", br#"{"loop_st"#.into(), 3),
        ("a.json", br#"{"a": 1, "b": 2, "c": 3 "d": 4, "task_id": "task_a"}"#.into(), 3),
        ("a.md", format!("# A\n```yaml\nloop-state:\n  {indented}\n```\n").into(), 3),
        ("a.md", format!("# A\n```yaml\n{sound}```\n").into(), 3),
        ("a.md", format!("# A\n```json\n{json}\n```\n").into(), 3),
        ("a.md", b"# A\n```yaml\nloop_state: {}\n```\n".into(), 1),
        ("a.md", b"> ```yaml\n> loop_state:\n>   loop_id: a\n> ```\n".into(), 3),
        ("a.ymal", sound.replace("Read on", "TBD").into(), 1),
        ("a", sound.replace("Read on", "TBD").into(), 1),
        (".a.yaml", sound.replace("Read on", "TBD").into(), 1),
    ] {
        let ran = Folder::with(name, &bytes).run("check .");
        let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(60)]);
        assert_eq!(ran.status, status, "{name}: {shown}\n{}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn what_is_plainly_anothers_is_skipped_with_a_note() {
    let rows = format!(r#"{{"name": "{}", "loop_id": 1}},"#, "row ".repeat(2000)).repeat(1100);
    let files: [(&str, Vec<u8>); 9] = [
        ("big.json", format!(r#"{{"rows": [{rows}0]}}"#).into()),
        ("list.json", format!("[{rows}0]").into()),
        ("README.md", b"# Caf\xe9\n\nThe key `loop_state` marks a record.\n".into()),
        ("fields.md", b"- loop_id: the loop\n- current_goal: its aim\n".into()),
        ("chart.yaml", b"kind: Pod\nname: {{ .Name }}\n---\nkind: Job\n".into()),
        ("tsconfig.json", b"{\n// strict\n\"a\": 1,\n\"b\": 2,\n\"c\": 3,\n}".into()),
        ("schema.json", fixture("../schemas/loop-state.schema.json").into()),
        ("audit.yaml", fixture("faults/state/audit-record.yaml").into()),
        ("work.ics", b"BEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n".into()),
    ];
    let folder = files.iter().fold(Folder::new(), |folder, (name, bytes)| folder.and(name, bytes));
    let folder = folder
        .and("test.py", format!("import os\nimport re\nTEXT = '''\n{}'''", record("a", &[], &[])));
    let ran = folder.run("check .");
    assert_eq!((ran.status, &*ran.stdout), (0, "0 errors, 0 warnings.\n"));
    assert!(files.iter().all(|(name, _)| ran.stderr.contains(name)), "{}", ran.stderr);

    assert_eq!(folder.json("check big.json", 3)["code"], "limit_exceeded");
    assert!(folder.json("check work.ics", 3)["message"].as_str().unwrap().contains("loops import"));
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_a_dangling_one_or_a_pipe_fails() {
    use std::os::unix::fs::symlink;

    let folder = Folder::with("real/a.yaml", record("a", &[], &[]).replace("Read on", "TBD"))
        .and("all/policy.txt", "sources: [{id: a, sensitivity: internal, text_file: pipe}]");
    symlink("../real", folder.path("all/linked")).unwrap();
    symlink("../all", folder.path("real/circle")).unwrap();
    assert_eq!(codes(&folder.json("check all", 1)), "missing_next_action");

    assert!(Command::new("mkfifo").arg(folder.path("all/pipe")).status().unwrap().success());
    assert_eq!(codes(&folder.json("check all", 1)), "missing_next_action");
    assert_eq!(folder.json("check real --policy all/policy.txt", 3)["code"], "io_error");

    symlink("/unmounted/volume", folder.path("all/gone")).unwrap();
    assert_eq!(codes(&folder.json("check all", 3)), "io_error missing_next_action");
    assert_eq!(codes(&folder.json("check all/gone", 3)), "io_error");
}

#[cfg(unix)]
#[test]
fn a_fifo_that_is_named_as_a_store_is_refused() {
    let folder = Folder::new();
    assert!(Command::new("mkfifo").arg(folder.path(STORE)).status().unwrap().success());
    let failure = folder.json(&format!("check {STORE}"), 3);
    assert!(failure["message"].as_str().unwrap().contains("FIFO"), "{failure}");
}
