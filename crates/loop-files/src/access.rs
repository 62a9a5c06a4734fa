//! Giving a new file the same owner and permissions as the file that it replaces.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::version::Version;

/// Creates a file to take the place of `old`, with the same owner and group. Only the owner can
/// access it until [`copy_permissions`] is called. If there is no old file, the new one gets the
/// default permissions.
pub(super) fn create_like(old: &Version, path: &Path, folder: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create_new(true);
    let Some(old) = old.metadata() else {
        let file = options.open(path)?;
        return system::inherit_owner(&file, &fs::metadata(folder)?).map(|()| file);
    };
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.open(path)?;
    system::copy_owner(old, &file).map(|()| file)
}

/// Gives `new` the extended attributes, the ACL and the mode of `old`. Call it after writing the
/// content, because a write clears some of them.
pub(super) fn copy_permissions(old: &Version, new: &File) -> io::Result<()> {
    old.file().map_or(Ok(()), |old| system::copy_attributes(old, new))?;
    old.metadata().map_or(Ok(()), |old| system::copy_mode(old, new))
}

/// How many other hard links the file has. They keep the old content when it is replaced.
pub(super) fn other_links(old: &Version) -> u64 {
    old.metadata().map_or(0, |old| system::links(old).saturating_sub(1))
}

/// Creates a directory and its missing parents. When run as root, it gives each new directory to
/// the owner of its parent.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    let is_missing = |up: &&Path| *up != Path::new("") && !up.exists();
    let missing: Vec<_> = folder.ancestors().take_while(is_missing).collect();
    for folder in missing.into_iter().rev() {
        match fs::create_dir(folder) {
            Ok(()) if cfg!(unix) => {
                system::inherit_owner(&File::open(folder)?, &fs::metadata(folder.join(".."))?)?;
            }
            // Another process may have created it first.
            Err(error) if !folder.is_dir() => return Err(error),
            Ok(()) | Err(_) => {}
        }
    }
    Ok(())
}

/// If root has created a file, gives it to the owner of its directory.
pub fn inherit_owner(new: &File, directory: &fs::Metadata) -> io::Result<()> {
    system::inherit_owner(new, directory)
}

#[cfg(unix)]
mod system {
    use std::ffi::OsString;
    use std::fmt::Display;
    use std::fs::{File, Metadata};
    use std::io::{self, ErrorKind};
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    const ROOT: u32 = 0;

    /// The kernel derives these from the content, so the old values would be false.
    const DERIVED: [&str; 2] = ["security.ima", "security.evm"];

    /// If root created `new`, gives it to the owner of the directory that contains it.
    pub(super) fn inherit_owner(new: &File, folder: &Metadata) -> io::Result<()> {
        if new.metadata()?.uid() == ROOT && folder.uid() != ROOT {
            copy_owner(folder, new)?;
        }
        Ok(())
    }

    /// Only root may change a file's owner, and only a member of a group may give a file to that
    /// group.
    pub(super) fn copy_owner(old: &Metadata, new: &File) -> io::Result<()> {
        let (uid, gid) = (old.uid(), old.gid());
        let is_kept = || new.metadata().map(|new| (new.uid(), new.gid()) == (uid, gid));
        if is_kept()? || (fchown(new, Some(uid), Some(gid)).is_ok() && is_kept()?) {
            return Ok(());
        }
        Err(not_kept(format_args!("owner and group ({uid}:{gid})")))
    }

    pub(super) fn copy_mode(old: &Metadata, new: &File) -> io::Result<()> {
        // The system drops some bits without an error, so check the result.
        let is_kept = || new.metadata().map(|new| new.mode() == old.mode());
        if is_kept()? || (new.set_permissions(old.permissions()).is_ok() && is_kept()?) {
            return Ok(());
        }
        Err(not_kept(format_args!("mode ({:o})", old.mode() & 0o7777)))
    }

    /// Linux holds an ACL as an extended attribute.
    pub(super) fn copy_attributes(old: &File, new: &File) -> io::Result<()> {
        let mut names = attributes(old)?;
        // The new file may have got an ACL from its directory, which the old one lacks.
        names.extend(attributes(new)?.into_iter().filter(is_acl));
        // ACLs are copied last, because one may remove the permission to set the other attributes.
        names.sort_by_key(is_acl);
        for name in names.iter().filter(|name| !DERIVED.iter().any(|derived| name == derived)) {
            let copied = old.get_xattr(name).and_then(|value| match value {
                _ if value == new.get_xattr(name)? => Ok(()),
                Some(value) => new.set_xattr(name, &value),
                None => new.remove_xattr(name),
            });
            copied.map_err(|error| {
                not_kept(format_args!("attribute `{}` ({error})", name.display()))
            })?;
        }
        Ok(())
    }

    pub(super) fn links(file: &Metadata) -> u64 {
        file.nlink()
    }

    fn attributes(file: &File) -> io::Result<Vec<OsString>> {
        match file.list_xattr() {
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(Vec::new()),
            listed => listed.map(Iterator::collect),
        }
    }

    fn is_acl(name: &OsString) -> bool {
        name.as_encoded_bytes().starts_with(b"system.")
    }

    fn not_kept(what: impl Display) -> io::Error {
        let message =
            format!("this user cannot keep the file's {what}, so run this as the file's owner");
        io::Error::new(ErrorKind::PermissionDenied, message)
    }
}

/// Elsewhere a new file inherits its permissions from its directory, and only the read-only flag is
/// copied.
#[cfg(not(unix))]
mod system {
    use std::fs::{File, Metadata};
    use std::io;

    pub(super) fn inherit_owner(_: &File, _: &Metadata) -> io::Result<()> {
        Ok(())
    }

    pub(super) fn copy_owner(_: &Metadata, _: &File) -> io::Result<()> {
        Ok(())
    }

    pub(super) fn copy_mode(old: &Metadata, new: &File) -> io::Result<()> {
        new.set_permissions(old.permissions())
    }

    pub(super) fn copy_attributes(_: &File, _: &File) -> io::Result<()> {
        Ok(())
    }

    pub(super) fn links(_: &Metadata) -> u64 {
        1
    }
}
