//! Opening a path that the user gave, which may be a pipe or a dangling link.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use loop_schema::Error;

/// Opens a regular file, and refuses anything else without waiting for it.
pub fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let mut options = File::options();
    options.read(true);
    // Opening a FIFO would otherwise wait for a writer. Regular files ignore the flag.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        rustix::fs::OFlags::NONBLOCK.bits().cast_signed(),
    );
    let file = options.open(path)?;
    let metadata = file.metadata()?;
    require_regular(&metadata).map(|()| (file, metadata))
}

pub(super) fn require_regular(metadata: &Metadata) -> io::Result<()> {
    let (kind, message) = match metadata.file_type() {
        found if found.is_file() => return Ok(()),
        found if found.is_dir() => (ErrorKind::IsADirectory, "this is a directory, not a file"),
        _ => (ErrorKind::InvalidInput, "this is a pipe (FIFO) or a device, and not a regular file"),
    };
    Err(io::Error::new(kind, message))
}

/// The error for a path that could not be opened.
pub(super) fn unreadable(path: &Path, error: io::Error) -> Error {
    let link = (error.kind() == ErrorKind::NotFound).then(|| dangling_link(path)).flatten();
    link.unwrap_or_else(|| Error::io("read", &error).in_file(path))
}

/// The error for a file that must exist, and does not.
pub(super) fn missing(path: &Path) -> Error {
    Error::io("read", &io::Error::new(ErrorKind::NotFound, "no such file")).in_file(path)
}

/// The error for a path that is missing because it, or a directory above it, is a dangling link.
/// The file may then exist on an unmounted volume, so it must not count as empty.
pub fn dangling_link(path: &Path) -> Option<Error> {
    // A slash at the end would make the system follow the link.
    let link = path.components().as_path().ancestors().find(|up| up.symlink_metadata().is_ok())?;
    let target = fs::read_link(link).ok()?;
    let cause = fs::metadata(link).err()?;
    let message = format!(
        "this is a dangling link to {}: {cause}; mount or restore its target, or remove the link",
        target.display()
    );
    Some(Error::io("read", &io::Error::new(cause.kind(), message)).in_file(link))
}

/// An absolute path with its links resolved, as far as it exists. On Windows it is an ordinary path,
/// which other programs understand.
pub fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved = |known: &Path| {
        let rest = path.strip_prefix(known).ok()?.components();
        Some(dunce::canonicalize(known).ok()?.components().chain(rest).collect())
    };
    let found = path.ancestors().find_map(resolved);
    found.unwrap_or(path)
}
