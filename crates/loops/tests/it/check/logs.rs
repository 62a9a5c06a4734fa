use super::*;

const LOG: &str = "07:30 started\r\n07:31 read the plan for Project Nightjar\r\n";

fn with_log(name: &str, bytes: impl AsRef<[u8]>) -> Folder {
    Folder::with("policy.yaml", fixture("faults/state/policy.yaml")).and(name, bytes)
}

#[test]
fn a_log_is_searched_however_it_is_named_and_saved() {
    let utf16 = format!("\u{feff}{LOG}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [
        ("logs/run.log", fixture("faults/state/logs/run.log").into_bytes()),
        ("logs/.old/run.log.bak", LOG.into()),
        ("logs/powershell.txt", utf16),
        ("logs/unmarked", LOG.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        (
            "logs/appended",
            [b"cmd: ", &*Vec::from_iter(LOG.encode_utf16().flat_map(u16::to_le_bytes))].concat(),
        ),
        ("logs/powershell-then-cmd", [b"\xff\xfeP\0S\0 \0", LOG.as_bytes()].concat()),
        ("logs/coloured", LOG.replace("Night", "\x1b[31mNi\x1b[0mght").into()),
        ("logs/latin", [b"caf\xe9\0", LOG.as_bytes()].concat()),
        ("logs/long", ("word ".repeat(210_000) + LOG).into()),
    ] {
        let report = with_log(name, bytes).json("check --logs logs --policy policy.yaml", 1);
        assert_eq!(
            (&*codes(&report), &report["findings"][0]["line"]),
            ("restricted_content", &json!(2)),
            "{name}"
        );
        assert!(!report.to_string().contains("Nightjar"));
    }
}

#[test]
fn logs_come_from_several_places_and_one_that_cannot_be_read_fails() {
    let folder = with_log("a.log", LOG).and("b.log.gz", b"\x1f\x8b\x08\0");
    let ran = folder.run("check --logs a.log");
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (0, "0 errors, 0 warnings.\n", ""));
    let report =
        folder.json("check --logs b.log.gz --logs absent --logs a.log --policy policy.yaml", 3);
    assert_eq!(codes(&report), "parse_error io_error restricted_content");
    for bzip2 in [b"BZh11AY&SY", b"BZh91AY&SY"] {
        assert_eq!(run(&mut folder.command("check --logs -"), bzip2).status, 3);
    }

    let secret = format!("token: ghp_{}", "aB3dE5gH7j".repeat(4));
    let ran = run(&mut folder.command("check --logs -"), secret.as_bytes());
    assert!(
        ran.status == 1 && ran.stdout.starts_with("<stdin>:1:8: error[restricted_content]"),
        "{}",
        ran.stdout
    );
}
