//! Reading files, and telling whether the store's file has changed since it was read.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use loop_schema::internal::{Encoding, Limit, decode, read_limited};
use loop_schema::{Error, Result};
use walkdir::WalkDir;

use crate::document::{Document, EMPTY_STORE};

/// Two writes this close together may get the same modification time.
const TICK: Duration = Duration::from_millis(if cfg!(unix) { 25 } else { 2_500 });

/// A document, and what is needed to tell whether the file still holds it.
#[derive(Debug)]
pub(crate) struct Version {
    pub(crate) document: Arc<Document>,
    /// `None` if there was no file.
    pub(crate) metadata: Option<Metadata>,
    /// Whether any later write is sure to change the metadata.
    settled: AtomicBool,
    /// While the file is open, no file that replaces it can get its inode number. Elsewhere than
    /// on Unix an open file would stand in a writer's way, so it is closed.
    _pin: Option<File>,
}

impl Version {
    pub(crate) fn read(path: &Path, wanted: Option<&str>) -> Result<Self> {
        let read = || {
            let (text, metadata, settled, pin) = match File::open(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    ((EMPTY_STORE.into(), Encoding::Utf8), None, true, None)
                }
                opened => {
                    let file = opened.map_err(unreadable)?;
                    let metadata = file.metadata().map_err(unreadable)?;
                    let settled = is_settled(&metadata);
                    let text = decode(read_store(&file, metadata.len())?)?;
                    (text, Some(metadata), settled, cfg!(unix).then_some(file))
                }
            };
            let document = Arc::new(Document::parse(text.0, text.1, wanted)?);
            Ok(Self { document, metadata, settled: settled.into(), _pin: pin })
        };
        read().map_err(|error: Error| error.in_file(path))
    }

    /// Costs one `stat`, unless the file was read within a tick of its last write.
    pub(crate) fn is_current(&self, path: &Path) -> bool {
        let Some(known) = &self.metadata else { return matches!(path.try_exists(), Ok(false)) };
        if !self.settled.load(Relaxed) {
            let settled = is_settled(known);
            if !read_text(path, Limit::Store).is_ok_and(|(text, _)| text == *self.document.text) {
                return false;
            }
            self.settled.store(settled, Relaxed);
        }
        fs::metadata(path).is_ok_and(|now| stamp(&now) == stamp(known))
    }
}

/// Reads a file under a size limit, in any of the encodings that we take.
pub fn read_text(path: &Path, limit: Limit) -> Result<(String, Encoding)> {
    let read = || {
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        decode(read_limited(file, size, limit)?)
    };
    read().map_err(|error| error.in_file(path))
}

/// The files under a folder that have one of the extensions, by name, without the hidden ones.
pub fn files_under(folder: &Path, extensions: &[&str]) -> Vec<Result<PathBuf>> {
    let shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let wanted = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)) && path.is_file()
    };
    let file = |entry: walkdir::Result<walkdir::DirEntry>| match entry {
        Ok(entry) => wanted(entry.path()).then(|| Ok(entry.into_path())),
        Err(error) => {
            let path = error.path().unwrap_or(folder);
            Some(Err(Error::io("read", error.io_error()?).in_file(path)))
        }
    };
    WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(shown)
        .filter_map(file)
        .collect()
}

/// Most of a large read is the system handing out fresh pages, which threads can wait for together.
/// Anything unusual, such as a pipe or a file whose size changes, is left to the plain read.
fn read_store(file: &File, size: u64) -> Result<Vec<u8>> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::FileExt;

        const PART: usize = 4 << 20;
        Limit::Store.admit(size)?;
        // `vec!` aborts if memory is short, so that is tried first.
        if size > PART as u64 && Vec::<u8>::new().try_reserve_exact(size as usize).is_ok() {
            let mut bytes = vec![0; size as usize];
            let read = |(index, part)| file.read_exact_at(part, (index * PART) as u64).is_ok();
            let all_read =
                !crate::parallel::map(bytes.chunks_mut(PART).enumerate(), read).contains(&false);
            if all_read && matches!(file.read_at(&mut [0], size), Ok(0)) {
                return Ok(bytes);
            }
        }
    }
    read_limited(file, size, Limit::Store)
}

fn is_settled(metadata: &Metadata) -> bool {
    metadata.modified().is_ok_and(|written| {
        let now = SystemTime::now();
        now.duration_since(written).unwrap_or_else(|ahead| ahead.duration()) > TICK
    })
}

#[cfg(unix)]
fn stamp(metadata: &Metadata) -> impl Eq + use<> {
    use std::os::unix::fs::MetadataExt;

    let changed = (metadata.ctime(), metadata.ctime_nsec());
    (metadata.dev(), metadata.ino(), metadata.len(), metadata.modified().ok(), changed)
}

#[cfg(not(unix))]
fn stamp(metadata: &Metadata) -> impl Eq + use<> {
    (metadata.len(), metadata.modified().ok(), metadata.created().ok())
}

fn unreadable(error: io::Error) -> Error {
    Error::io("read", &error)
}
