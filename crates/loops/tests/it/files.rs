//! Files as people save them, and files past the limits.

use super::*;

fn variants(text: &str) -> Vec<Vec<u8>> {
    let units = || std::iter::once(0xfeff).chain(text.encode_utf16());
    let mut variants = vec![
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
    ];
    // Minified, with sorted keys.
    variants.extend(text.parse::<Value>().map(|value| value.to_string().into()));
    variants
}

#[test]
fn the_way_a_file_was_saved_changes_no_answer() {
    let restricted = fixture("state/restricted-under-policy.yaml");
    let answer = |name, bytes: &[u8], args: &str| {
        let folder = Folder::with("state", &restricted).and(name, bytes);
        let mut command = folder.command(&format!("{args} --json --now 2026-12-15"));
        run(command.envs([("TZ", "Pacific/Kiritimati"), ("LC_ALL", "tr_TR.UTF-8")]), b"")
            .stdout
            .parse::<Value>()
            .unwrap()
    };
    for (name, text, args) in [
        (STORE, lived_in(), "due --role admin"),
        (STORE, lived_in(), "get loop_piano2"),
        ("record", fixture("task-loops/starter/loop_weekly_checkin.json"), "next record"),
        ("record", fixture("task-loops/starter/loop_weekly_checkin.json"), "check record"),
        ("state", fixture("state/no-evidence-no-owner.yaml"), "check state"),
        ("state", fixture("state/good.yaml"), "state brief state"),
        ("policy", fixture("state/policy.yaml"), "check state --policy policy"),
    ] {
        let clean = Folder::with("state", &restricted)
            .and(name, &text)
            .run(&format!("{args} --json --now 2026-12-15"));
        assert!(clean.status < 2, "{args}");
        for bytes in variants(&text) {
            assert_eq!(
                answer(name, &bytes, args),
                clean.stdout.parse::<Value>().unwrap(),
                "{args}"
            );
        }
    }
}

#[test]
fn what_knowtation_could_not_read_is_named() {
    for (old, new, status, cause) in [
        ("\"flows\": [],", "\"flows\": [1,],", 3, "trailing comma"),
        ("\"flows\": [],", "// none\n\"flows\": [],", 3, "comments"),
        ("\"blocked\"", "\"Blocked\"", 1, "write the status as `blocked`"),
        ("\"2026-12-20\"", "\"06/07/2026\"", 1, "ambiguous"),
    ] {
        let ran = Folder::with(STORE, lived_in().replacen(old, new, 1)).run("check");
        assert!(ran.status == status && ran.stdout.contains(cause), "{new}: {}", ran.stdout);
    }
}

#[test]
fn each_size_limit_is_named_for_files_and_for_stdin() {
    let folder = Folder::with("good.yaml", fixture("state/good.yaml"));
    for (name, size) in [(STORE, 512), ("big.yaml", 8)] {
        fs::File::create(folder.path(name)).unwrap().set_len((size << 20) + 1).unwrap();
    }
    for (args, limit) in [
        ("list", "512 MiB"),
        ("check hub_flow_store.json", "512 MiB"),
        ("check big.yaml", "8 MiB"),
        ("check good.yaml --policy big.yaml", "8 MiB"),
        ("check good.yaml --previous big.yaml", "8 MiB"),
        ("next big.yaml", "8 MiB"),
    ] {
        let failure = folder.json(args, 3);
        assert!(
            failure["code"] == "limit_exceeded"
                && failure["message"].as_str().unwrap().contains(limit),
            "{failure}"
        );
    }

    let padding = " ".repeat(8 << 20);
    for args in ["next -", "check -", "state brief -"] {
        let ran = run(&mut folder.command(args), format!("{{\"loop_id\": 1{padding}}}").as_bytes());
        assert!(ran.status == 3 && (ran.stdout + &ran.stderr).contains("8 MiB"), "{args}");
    }
    // A store on stdin has its own limit.
    assert_eq!(
        run(&mut folder.command("check -"), format!("{{\"vaults\": {{}}{padding}}}").as_bytes())
            .status,
        0
    );
}
