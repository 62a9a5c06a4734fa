//! Seeding in other people's folders. Only root can act as several users.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;

use super::*;

const OLD: &str = r#"{"vaults": {}}"#;
const ROOT: u32 = 0;
const OWNER: u32 = 60_001;
const MEMBER: u32 = 60_002;
const GROUP: u32 = 60_000;

/// A folder with a copy of the command that any user can reach, and a data folder in it.
struct Shared(Folder);

impl Shared {
    fn new() -> Self {
        let shared = Self(Folder::with("data/hub_flow_store.json", OLD));
        // `cp` makes the copy, since a file that we held open could not be run.
        assert!(
            Command::new("cp").arg(LOOPS).arg(shared.0.path("loops")).status().unwrap().success()
        );
        for name in [".", "loops", "data"] {
            shared.chmod(name, 0o755);
        }
        shared
    }

    /// The same, with a store of `OWNER` in a folder that all of `GROUP` may write.
    fn of_a_group() -> Self {
        let shared = Self::new();
        assert!(shared.is_root(), "this test changes the owners of files, so it must run as root");
        for (name, mode) in [("data", 0o770), ("data/hub_flow_store.json", 0o640)] {
            chown(shared.0.path(name), Some(OWNER), Some(GROUP)).unwrap();
            shared.chmod(name, mode);
        }
        shared
    }

    fn is_root(&self) -> bool {
        self.rights(".").0 == ROOT
    }

    fn chmod(&self, name: &str, mode: u32) {
        fs::set_permissions(self.0.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    fn rights(&self, name: &str) -> (u32, u32, u32) {
        let file = fs::metadata(self.0.path(name)).unwrap();
        (file.uid(), file.gid(), file.mode() & 0o7777)
    }

    /// Without root, the command runs as the test does.
    fn run_as(&self, user: u32, name: &str, data_dir: &str) -> Ran {
        let mut command = Command::new(self.0.path("loops"));
        if self.is_root() {
            command.uid(user).gid(if user == ROOT { ROOT } else { GROUP });
        }
        run(command.arg(name).arg("--data-dir").arg(self.0.path(data_dir)), b"")
    }

    #[track_caller]
    fn assert_unwritable_for(&self, user: u32) {
        let [list, seed] = ["list", "seed"].map(|name| self.run_as(user, name, "data"));
        assert!(list.status == 0 && list.stdout.contains("loop_school_trip"), "{}", list.stderr);
        assert!(list.stderr.contains("from memory"), "{}", list.stderr);
        assert!(seed.status == 3 && seed.stderr.contains("cannot seed"), "{}", seed.stderr);
        assert_eq!(self.0.read("data/hub_flow_store.json"), OLD);
        assert_eq!(fs::read_dir(self.0.path("data")).unwrap().count(), 1);
    }
}

#[test]
fn in_an_unwritable_folder_a_read_serves_from_memory_and_seed_fails() {
    let shared = Shared::new();
    shared.chmod("data/hub_flow_store.json", 0o644);
    shared.chmod("data", 0o555);
    shared.assert_unwritable_for(MEMBER);
    shared.chmod("data", 0o755);
}

#[test]
fn a_member_of_its_group_does_not_take_a_store_over() {
    needs!("root");
    let shared = Shared::of_a_group();
    shared.assert_unwritable_for(MEMBER);
    assert_eq!(shared.rights("data/hub_flow_store.json"), (OWNER, GROUP, 0o640));
}

#[test]
fn an_owner_who_cannot_keep_the_group_writes_nothing() {
    needs!("root");
    let shared = Shared::of_a_group();
    chown(shared.0.path("data/hub_flow_store.json"), None, Some(GROUP + 1)).unwrap();
    shared.assert_unwritable_for(OWNER);
}

#[test]
fn the_owner_and_root_seed_a_store_and_leave_its_rights() {
    needs!("root");
    for user in [OWNER, ROOT] {
        let shared = Shared::of_a_group();
        assert_eq!(shared.run_as(user, "list", "data").status, 0);
        assert!(shared.0.read("data/hub_flow_store.json").contains("loop_school_trip"));
        assert_eq!(shared.rights("data/hub_flow_store.json"), (OWNER, GROUP, 0o640));
    }
}

#[test]
fn what_root_creates_belongs_to_the_owner_of_the_folder() {
    needs!("root");
    let shared = Shared::of_a_group();
    fs::remove_file(shared.0.path("data/hub_flow_store.json")).unwrap();
    assert_eq!(shared.run_as(ROOT, "list", "data").status, 0);
    assert_eq!(shared.run_as(ROOT, "seed", "data/new/er").status, 0);
    for name in ["hub_flow_store.json", "new", "new/er", "new/er/hub_flow_store.json"] {
        let (owner, group, _) = shared.rights(&format!("data/{name}"));
        assert_eq!((owner, group), (OWNER, GROUP), "{name}");
    }
}
