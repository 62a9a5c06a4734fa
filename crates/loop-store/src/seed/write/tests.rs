//! Crashes, failures and rival writers at each step of the write.

use std::process::{Command, Stdio};
use std::{env, process};

use serde_json::Value;

use super::*;
use crate::STORE_FILE;

const OLD: &str = r#"{"vaults":{"other":{"n":1.10}}}"#;
const STEPS: [Step; 5] = [Step::Read, Step::Created, Step::Written, Step::Checked, Step::Renamed];

fn old_store() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(STORE_FILE);
    fs::write(&path, OLD).unwrap();
    (folder, path)
}

fn seed(path: &Path, reached: impl FnMut(Step) -> io::Result<()>) -> Result<usize, Failure> {
    seed_file(path, "default", &Seeds::starter(), reached)
}

fn has_temporary(path: &Path) -> bool {
    path.with_file_name(TEMPORARY).exists()
}

#[test]
fn a_process_that_dies_at_any_step_leaves_a_whole_file_and_the_next_run_cleans_up() {
    // This test runs itself as the process that dies. `exit` runs no destructor.
    if let (Ok(path), Ok(last)) = (env::var("DYING_STORE"), env::var("DYING_STEP")) {
        let die = |step| if format!("{step:?}") == last { process::exit(9) } else { Ok(()) };
        seed(path.as_ref(), die).unwrap();
    }
    let (_folder, path) = old_store();
    seed(&path, |_| Ok(())).unwrap();
    let new = fs::read_to_string(&path).unwrap();

    for step in STEPS {
        let (_folder, path) = old_store();
        let mut child = Command::new(env::current_exe().unwrap());
        child
            .arg("a_process_that_dies")
            .env("DYING_STORE", &path)
            .env("DYING_STEP", format!("{step:?}"));
        assert_eq!(child.stdout(Stdio::null()).status().unwrap().code(), Some(9));

        let expected = if step == Step::Renamed { &new } else { OLD };
        assert_eq!(fs::read_to_string(&path).unwrap(), expected, "{step:?}");
        assert_eq!(has_temporary(&path), !matches!(step, Step::Read | Step::Renamed));

        seed(&path, |_| Ok(())).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), new);
        assert!(!has_temporary(&path), "{step:?}");
    }
}

#[test]
fn a_change_before_the_last_check_is_kept() {
    // Of the same size as the old text, and within the same clock tick.
    let changed = OLD.replace("1.10", "2.20");
    for step in [Step::Read, Step::Created, Step::Written] {
        for by_rename in [true, false] {
            let (folder, path) = old_store();
            let mut pending = true;
            let rival = |now| {
                if now != step || !std::mem::take(&mut pending) {
                    return Ok(());
                }
                let written = if by_rename { folder.path().join("theirs") } else { path.clone() };
                fs::write(&written, &changed).and_then(|()| fs::rename(&written, &path))
            };
            assert_eq!(seed(&path, rival).unwrap(), 8);
            let store: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            assert_eq!(store["vaults"]["other"]["n"], 2.2, "{step:?}");
            assert_eq!(store["vaults"]["default"]["task_loops"].as_array().unwrap().len(), 6);
        }
    }
}

#[test]
fn a_writer_that_never_pauses_wins() {
    let (_folder, path) = old_store();
    let mut count = 0;
    let rival = |step| {
        count += usize::from(step == Step::Written);
        fs::write(&path, format!(r#"{{"vaults":{{}},"n":{count}}}"#))
    };
    let Err(Failure::Other(error)) = seed(&path, rival) else { panic!("seeding went through") };
    assert_eq!(error.code(), Code::IoError);
    assert_eq!(fs::read_to_string(&path).unwrap(), r#"{"vaults":{},"n":100}"#);
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    for step in &STEPS[..4] {
        let (_folder, path) = old_store();
        let full = |now| if now == *step { Err(ErrorKind::StorageFull.into()) } else { Ok(()) };
        let Err(Failure::Other(error)) = seed(&path, full) else { panic!("seeding went through") };
        assert_eq!((error.code(), error.file()), (Code::IoError, Some(&*path)));
        assert_eq!(fs::read_to_string(&path).unwrap(), OLD);
        assert!(!has_temporary(&path));
    }
}
