//! Seeding, with real processes.

#[cfg(unix)]
mod users;

use super::*;

#[test]
fn sixteen_processes_seed_one_file_at_once() {
    let folder = Folder::with(STORE, lived_in());
    let seed = |n| {
        let mut command = folder.command(&format!("seed --vault v{n}"));
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    for mut child in (0..16).map(seed).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    let store: Value = folder.read(STORE).parse().unwrap();
    for n in 0..16 {
        assert_eq!(store["vaults"][format!("v{n}")]["task_loops"].as_array().unwrap().len(), 6);
    }
    assert_eq!(
        store["vaults"]["default"],
        lived_in().parse::<Value>().unwrap()["vaults"]["default"]
    );
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 1);
}

#[test]
fn a_process_that_is_killed_as_it_writes_leaves_the_old_file_or_the_new() {
    let old = format!("{{\"vaults\": {{}}, \"padding\": \"{}\"}}", "x".repeat(4 << 20));
    let new = Folder::with(STORE, &old);
    new.json("seed", 0);
    for pause in [0, 1, 4] {
        let folder = Folder::with(STORE, &old);
        let mut child = folder.command("seed").stdout(Stdio::null()).spawn().unwrap();
        while fs::read_dir(&folder.0).unwrap().count() == 1 && child.try_wait().unwrap().is_none() {
        }
        std::thread::sleep(std::time::Duration::from_millis(pause));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!([&old, &new.read(STORE)].contains(&&folder.read(STORE)));

        folder.json("seed", 0);
        assert!(folder.read(STORE) == new.read(STORE));
        assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 1);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_file() {
    let folder = Folder::with(STORE, lived_in());
    let mut command = Command::new("sh");
    command.args([
        "-c",
        "trap '' XFSZ; ulimit -f 4; exec \"$0\" seed --vault new --data-dir .",
        LOOPS,
    ]);
    let ran = run(command.current_dir(&folder.0), b"");
    assert!(ran.status == 3 && ran.stderr.contains("the store is as it was"), "{}", ran.stderr);
    assert_eq!((folder.read(STORE), fs::read_dir(&folder.0).unwrap().count()), (lived_in(), 1));
}

#[test]
fn a_read_that_seeds_says_what_it_added_and_a_refused_one_writes_nothing() {
    let folder = Folder::new();
    for refused in ["list --limit 0", "list --scope org", "get loop_Bad", "list --vault other"] {
        assert_ne!(folder.run(refused).status, 0, "{refused}");
    }
    for refused in ["--from absent.json", "--from -", "--vault ~"] {
        assert_ne!(folder.run(&format!("seed --data-dir new {refused}")).status, 0, "{refused}");
    }
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 0);

    let note = folder.run("list").stderr;
    let words = ["8 records", "loop_school_trip", "graph_school_trip", "--no-seed"];
    assert!(words.iter().all(|word| note.contains(word)), "{note}");
    assert_eq!(folder.run("list").stderr, "");
}

#[test]
fn one_file_or_stdin_is_seeded_and_named_when_it_is_skipped() {
    let record = fixture("task-loops/starter/loop_weekly_checkin.json");
    let folder = Folder::with("record", &record);
    assert_eq!(folder.json("seed --from record", 0)["seeded"], 1);
    let skipped = &folder.json("seed --from record", 0)["skipped_records"][0];
    assert!(skipped["id"] == "loop_weekly_checkin" && skipped["reason"] == "duplicate_id");
    let ran = run(&mut folder.command("seed --from -"), record.as_bytes());
    assert!(ran.stdout.starts_with("skipped loop_weekly_checkin [duplicate_id]"), "{}", ran.stdout);
}

#[test]
fn an_unknown_role_is_noted() {
    let folder = Folder::with(STORE, r#"{"vaults": {}}"#);
    assert!(folder.run("tasks --role member").stderr.contains("the role `member` adds no scope"));
    assert!(!folder.run("tasks --role ~Admin").stderr.contains("role"));
}

#[cfg(unix)]
#[test]
fn a_held_lock_is_noted_and_then_counts_as_an_unwritable_folder() {
    let folder = Folder::new();
    let lock = fs::File::open(&folder.0).unwrap();
    lock.lock().unwrap();
    let [list, seed] = std::thread::scope(|threads| {
        let folder = &folder;
        ["list", "seed"]
            .map(|args| threads.spawn(move || folder.run(args)))
            .map(|it| it.join().unwrap())
    });
    assert!(list.status == 0 && list.stdout.contains("loop_school_trip"));
    assert!(
        list.stderr.contains("waiting") && list.stderr.contains("from memory"),
        "{}",
        list.stderr
    );
    assert!(seed.status == 3 && seed.stderr.contains("lock for 5 seconds"), "{}", seed.stderr);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn a_dangling_link_or_a_fifo_as_the_store_cannot_be_read() {
    for (make, cause) in [("ln -s unmounted/store.json", "dangling link"), ("mkfifo", "FIFO")] {
        let folder = Folder::new();
        let mut words = make.split(' ');
        let made = Command::new(words.next().unwrap()).args(words).arg(folder.path(STORE)).status();
        assert!(made.unwrap().success());
        for args in ["list", "due", "seed", "check", "check ."] {
            let failure = folder.json(args, 3);
            assert!(failure["message"].as_str().unwrap().contains(cause), "{args}: {failure}");
        }
    }
}
