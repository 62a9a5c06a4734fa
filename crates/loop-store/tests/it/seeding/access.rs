//! Rights, links and pipes, as any user meets them. The command's tests act as other users.

use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Command;
use std::sync::Mutex;

use loop_files::{files_under, rewrite};
use loop_store::Notice;

use super::*;

const ACL: &str = "system.posix_acl_access";

/// `u::rw-, u:4242:rw-, g::---, m::rw-, o::---`, in the form in which Linux holds it.
fn acl() -> Vec<u8> {
    let entries = [(1_u16, 6_u16, !0_u32), (2, 6, 4242), (4, 0, !0), (16, 6, !0), (32, 0, !0)];
    let bytes = |(tag, rights, id): (u16, u16, u32)| {
        [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
    };
    [2, 0, 0, 0].into_iter().chain(entries.into_iter().flat_map(bytes)).collect()
}

/// Sets an attribute, or says that the file system has none of its kind.
fn set(path: &Path, name: &str, value: &[u8]) {
    if let Err(error) = xattr::set(path, name, value) {
        eprintln!("skipped {name}, which cannot be set here: {error}");
    }
}

fn rights(path: &Path) -> impl PartialEq + std::fmt::Debug + use<> {
    let file = fs::metadata(path).unwrap();
    let attribute = |name| xattr::get(path, name).ok().flatten();
    (file.uid(), file.gid(), file.mode(), attribute(ACL), attribute("user.origin"))
}

#[track_caller]
fn assert_seeding_keeps_the_rights(path: &Path, store: &Store) {
    let before = rights(path);
    assert_eq!(store.seed("default", &Seeds::starter()).unwrap().seeded, 8);
    assert_eq!(rights(path), before);
}

fn fifo(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

#[test]
fn the_mode_and_a_symlink_survive() {
    let (real, path, _) = on_disk("{}");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    symlink(&path, folder.path().join(STORE_FILE)).unwrap();
    assert_seeding_keeps_the_rights(&path, &Store::open(&folder).unwrap());
    assert_eq!(fs::read_link(folder.path().join(STORE_FILE)).unwrap(), path);
    assert!(fs::read_to_string(path).unwrap().contains("loop_school_trip"));
    assert_eq!(fs::read_dir(&real).unwrap().count(), 1);
}

#[test]
fn an_acl_and_extended_attributes_survive() {
    let (_folder, path, store) = on_disk("{}");
    set(&path, "user.origin", b"backup");
    set(&path, ACL, &acl());
    assert_seeding_keeps_the_rights(&path, &store);
}

#[test]
fn a_file_with_no_acl_gets_none_from_its_folder() {
    let (folder, path, store) = on_disk("{}");
    set(folder.path(), "system.posix_acl_default", &acl());
    assert_seeding_keeps_the_rights(&path, &store);
}

#[test]
fn a_hard_link_that_is_split_is_told_of() {
    static NOTICES: Mutex<Vec<Notice>> = Mutex::new(Vec::new());
    let (folder, path, store) = on_disk("{}");
    fs::hard_link(&path, folder.path().join("backup")).unwrap();
    let store = store.on_notice(|notice| NOTICES.lock().unwrap().push(notice.clone()));
    store.view_or_seed("default", Scopes::default()).unwrap();
    assert!(matches!(
        &NOTICES.lock().unwrap()[..],
        [Notice::HardLinkSplit { links: 1, .. }, Notice::StarterAdded { ids, .. }] if ids.len() == 8
    ));
    assert_eq!(fs::read_to_string(folder.path().join("backup")).unwrap(), "{}");
}

#[test]
fn a_dangling_link_or_a_fifo_is_no_empty_store() {
    let dangling = |path: &Path| symlink("unmounted.json", path).unwrap();
    for (make, cause) in [(dangling as fn(&Path), "dangling link"), (fifo, "FIFO")] {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder).unwrap();
        assert_eq!(store.check().unwrap(), []);
        make(&folder.path().join(STORE_FILE));
        for error in [
            store.check().unwrap_err(),
            store.view_or_seed("default", Scopes::default()).unwrap_err(),
            store.seed("default", &Seeds::starter()).unwrap_err(),
        ] {
            assert!(error.code() == Code::IoError && error.message().contains(cause), "{error}");
        }
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn a_data_folder_behind_a_dangling_link_is_not_created() {
    let folder = tempfile::tempdir().unwrap();
    symlink("unmounted", folder.path().join("volume")).unwrap();
    for name in ["volume", "volume/", "volume/data"] {
        let path = folder.path().join(name);
        for error in [Store::open(&path).unwrap_err(), Store::create(&path).unwrap_err()] {
            assert_eq!(
                (error.code(), error.file()),
                (Code::IoError, Some(&*folder.path().join("volume")))
            );
        }
    }
}

#[test]
fn a_walk_follows_links_and_meets_each_file_once() {
    let top = tempfile::tempdir().unwrap();
    let path = |name: &str| top.path().join(name);
    for name in ["in/real/a.json", "in/.hidden/b.json", "in/.c.json", "in/d.txt", "out/e.json"] {
        fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        fs::write(path(name), "{}").unwrap();
    }
    for (link, target) in [
        ("in/alias", "real"),
        ("in/alias.json", "real/a.json"),
        ("in/broken", "nowhere"),
        ("in/linked", "../out"),
        ("in/real/up", ".."),
        ("in/self", "self"),
        ("out/back", "../in"),
    ] {
        symlink(target, path(link)).unwrap();
    }
    fifo(&path("in/pipe.json"));
    let found: Vec<_> = files_under(&path("in"), &["json"])
        .into_iter()
        .map(|found| found.map_err(|error| error.file().unwrap().to_owned()))
        .collect();
    let expected = [
        Err(path("in/broken")),
        Ok(path("in/linked/e.json")),
        Err(path("in/pipe.json")),
        Ok(path("in/real/a.json")),
        Err(path("in/self")),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_rewrite_needs_a_file_that_may_be_written() {
    let (folder, path, _) = on_disk("old");
    let edit = |path: &Path| rewrite(path, std::time::Duration::from_secs(5), |_| Ok("new".into()));
    assert_eq!(edit(&folder.path().join("absent")).unwrap_err().code(), Code::IoError);
    edit(&path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
    assert_eq!(edit(&path).unwrap_err().io_kind(), Some(std::io::ErrorKind::PermissionDenied));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
