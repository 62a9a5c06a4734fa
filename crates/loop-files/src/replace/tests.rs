//! Crashes, failures and concurrent writers at each step of the write.

use std::process::{Command, Stdio};
use std::{env, process};

use loop_schema::Code;

use super::*;

const OLD: &str = "version 1";
const TEMPORARY: &str = ".file.new";
const STEPS: [Step; 5] = [Step::Read, Step::Created, Step::Written, Step::Checked, Step::Renamed];

fn old_file() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, OLD).unwrap();
    (folder, path)
}

fn replacement(path: &Path) -> Replacement<'_> {
    let lock_timeout = Duration::from_secs(5);
    let (noun, limit, temporary) = ("file", Limit::Record, TEMPORARY);
    Replacement {
        path,
        staging: None,
        verb: "write",
        noun,
        limit,
        temporary,
        lock_timeout,
        on_wait: &|| {},
    }
}

/// Adds a full stop, unless the file has one.
fn finish(path: &Path, reached: impl FnMut(Step) -> io::Result<()>) -> Result<u64, Failure> {
    let change = |old: Option<Vec<u8>>| {
        Ok(old.filter(|old| !old.ends_with(b".")).map(|old| [&*old, b"."].concat()))
    };
    replacement(path).run_in_steps(change, reached)
}

fn has_temporary(path: &Path) -> bool {
    path.with_file_name(TEMPORARY).exists()
}

#[test]
fn a_process_that_dies_at_any_step_leaves_a_whole_file_and_the_next_run_cleans_up() {
    // This test runs itself as the process that dies. `exit` runs no destructor.
    if let (Ok(path), Ok(last)) = (env::var("DYING_FILE"), env::var("DYING_STEP")) {
        let die = |step| if format!("{step:?}") == last { process::exit(9) } else { Ok(()) };
        finish(path.as_ref(), die).unwrap();
    }
    let new = "version 1.";

    for step in STEPS {
        let (_folder, path) = old_file();
        let mut child = Command::new(env::current_exe().unwrap());
        child
            .arg("a_process_that_dies")
            .env("DYING_FILE", &path)
            .env("DYING_STEP", format!("{step:?}"));
        assert_eq!(child.stdout(Stdio::null()).status().unwrap().code(), Some(9));

        let expected = if step == Step::Renamed { new } else { OLD };
        assert_eq!(fs::read_to_string(&path).unwrap(), expected, "{step:?}");
        assert_eq!(has_temporary(&path), !matches!(step, Step::Read | Step::Renamed));

        finish(&path, |_| Ok(())).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), new);
        assert!(!has_temporary(&path), "{step:?}");
    }
}

#[test]
fn a_change_before_the_last_check_is_kept() {
    // Of the same size as the old text, and within the same clock tick.
    let changed = "version 2";
    for step in [Step::Read, Step::Created, Step::Written] {
        for by_rename in [true, false] {
            let (folder, path) = old_file();
            let mut pending = true;
            let rival = |now| {
                if now != step || !std::mem::take(&mut pending) {
                    return Ok(());
                }
                let written = if by_rename { folder.path().join("theirs") } else { path.clone() };
                fs::write(&written, changed).and_then(|()| fs::rename(&written, &path))
            };
            finish(&path, rival).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), "version 2.", "{step:?}");
        }
    }
}

#[test]
fn a_writer_that_never_pauses_wins() {
    let (_folder, path) = old_file();
    let mut count = 0;
    let rival = |step| {
        count += usize::from(step == Step::Written);
        let theirs = path.with_file_name("theirs");
        fs::write(&theirs, format!("version {count}")).and_then(|()| fs::rename(&theirs, &path))
    };
    let Err(Failure::Other(error)) = finish(&path, rival) else { panic!("the write went through") };
    assert_eq!(error.code(), Code::IoError);
    assert_eq!(fs::read_to_string(&path).unwrap(), "version 100");
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    for step in &STEPS[..4] {
        let (_folder, path) = old_file();
        let full = |now| if now == *step { Err(ErrorKind::StorageFull.into()) } else { Ok(()) };
        let Err(Failure::Other(error)) = finish(&path, full) else {
            panic!("the write went through")
        };
        assert_eq!((error.code(), error.file()), (Code::IoError, Some(&*path)));
        assert_eq!(fs::read_to_string(&path).unwrap(), OLD);
        assert!(!has_temporary(&path));
    }
}

#[test]
fn a_held_lock_is_told_of_once_and_then_given_up_on() {
    let (folder, path) = old_file();
    let _held = replacement(&path).lock(folder.path()).unwrap();
    let told = std::cell::Cell::new(0);
    let on_wait = || told.set(told.get() + 1);
    let impatient =
        Replacement { lock_timeout: NOTICE_DELAY * 3, on_wait: &on_wait, ..replacement(&path) };
    let Err(Failure::Unwritable(error)) = impatient.run(|_| Ok(Some(Vec::new()))) else {
        panic!("the lock was passed over")
    };
    assert_eq!((error.io_kind(), told.get()), (Some(ErrorKind::TimedOut), 1));
    assert_eq!(fs::read_to_string(&path).unwrap(), OLD);
}
