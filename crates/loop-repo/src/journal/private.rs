//! Files that only their owner can read.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

pub(super) fn create_directory(directory: &Path) -> io::Result<()> {
    loop_files::create_folder(directory)?;
    #[cfg(unix)]
    std::fs::set_permissions(directory, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

/// A directory that is removed when it is dropped.
pub(super) fn temporary_directory() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("loops-run-").tempdir()
}

/// Opens a file for appending, and creates it if it is missing.
pub(super) fn append(path: &Path) -> io::Result<File> {
    open(path, File::options().append(true))
}

/// Opens a file for writing, and creates it if it is missing.
pub(super) fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    let file = options.read(true).create(true).open(path)?;
    loop_files::inherit_owner(&file, &path.parent().unwrap_or(path).metadata()?)?;
    Ok(file)
}

/// Replaces a file atomically. The caller need not hold a lock.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    loop_files::inherit_owner(file.as_file(), &directory.metadata()?)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
