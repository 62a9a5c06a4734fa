//! Seeding, with real processes.

use super::*;

#[test]
fn sixteen_processes_seed_one_file_at_once() {
    let folder = Folder::with(STORE, lived_in());
    let seed =
        |n| folder.command(&format!("seed --vault v{n}")).stdout(Stdio::null()).spawn().unwrap();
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

#[cfg(unix)]
#[test]
fn in_an_unwritable_folder_a_read_serves_from_memory_and_seed_fails() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let old = r#"{"vaults": {}}"#;
    let folder = Folder::with(STORE, old);
    // Root may write anywhere, so then the command runs as another user, from a copy that it can
    // reach. `cp` makes the copy, since a file that we held open could not be run.
    assert!(Command::new("cp").arg(LOOPS).arg(folder.path("loops")).status().unwrap().success());
    let chmod = |name, mode| {
        fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap()
    };
    [(STORE, 0o644), ("loops", 0o755), (".", 0o555)]
        .into_iter()
        .for_each(|(name, mode)| chmod(name, mode));
    let [list, seed] = ["list", "seed"].map(|name| {
        let mut command = Command::new(folder.path("loops"));
        if fs::metadata(&folder.0).unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        run(command.arg(name).arg("--data-dir").arg(folder.0.path()), b"")
    });
    chmod(".", 0o755);

    assert!(
        list.status == 0
            && list.stdout.contains("loop_school_trip")
            && list.stderr.contains("from memory"),
        "{}",
        list.stderr
    );
    assert!(seed.status == 3 && seed.stderr.contains("cannot seed"), "{}", seed.stderr);
    assert_eq!(folder.read(STORE), old);
}
