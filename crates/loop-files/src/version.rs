//! Reading one whole version of a file, and telling whether the file has changed since.

use std::fs::{self, File, Metadata};
use std::hash::{BuildHasher, Hasher};
use std::io::{self, ErrorKind, Read, Seek};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use loop_schema::input::{Encoding, Limit, decode, read_limited};
use loop_schema::{Error, Result};

use super::open::{dangling_link, missing, open, unreadable};

/// Two writes this close together may get the same modification time.
const TICK: Duration = Duration::from_millis(if cfg!(unix) { 25 } else { 2_500 });

/// A writer that overwrites in place is assumed to have finished after a pause this long.
const PAUSE: Duration = Duration::from_millis(25);

/// How long a read waits for such a pause. After that, it accepts two identical readings.
const WAIT_FOR_PAUSE: Duration = Duration::from_millis(500);

/// How long a read keeps retrying while the file changes.
const READ_TIMEOUT: Duration = Duration::from_secs(5);

/// Reads one whole version of a regular file, under a size limit.
pub fn read_bytes(path: &Path, limit: Limit) -> Result<Vec<u8>> {
    Version::read(path, limit)?.1.ok_or_else(|| missing(path))
}

/// Like [`read_bytes`], for a text in any of the supported encodings.
pub fn read_text(path: &Path, limit: Limit) -> Result<(String, Encoding)> {
    decode(read_bytes(path, limit)?).map_err(|error| error.in_file(path))
}

/// What is needed to tell whether a path still holds the bytes that were read from it.
#[derive(Debug, Default)]
pub struct Version {
    /// `None` if there was no file.
    metadata: Option<Metadata>,
    /// The hash of the bytes, if they were read within a tick of their last write.
    digest: Option<u64>,
    /// Whether any later write is sure to change the metadata.
    settled: AtomicBool,
    /// Keeping the file open stops a replacement from reusing its inode number. Outside Unix, an
    /// open file would block writers, so it is closed.
    file: Option<File>,
}

impl Version {
    /// The bytes of a file, or `None` if there is none. A read that overlaps a change starts over.
    pub fn read(path: &Path, limit: Limit) -> Result<(Self, Option<Vec<u8>>)> {
        let start = Instant::now();
        while start.elapsed() < READ_TIMEOUT {
            let (file, metadata) = match open(path) {
                Ok(opened) => opened,
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    return dangling_link(path).map_or_else(|| Ok((Self::default(), None)), Err);
                }
                Err(error) => return Err(unreadable(path, error)),
            };
            if start.elapsed() > WAIT_FOR_PAUSE || !is_being_overwritten(&metadata) {
                let read = Self::read_once(file, metadata, limit);
                if let Some((version, bytes)) = read.map_err(|error| error.in_file(path))? {
                    return Ok((version, Some(bytes)));
                }
            }
            thread::sleep(Duration::from_millis(2));
        }
        let message = "another program keeps overwriting the file; try again when it pauses";
        Err(unreadable(path, io::Error::new(ErrorKind::TimedOut, message)))
    }

    /// Costs one `stat`, unless the file was read within a tick of its last write.
    pub fn is_current(&self, path: &Path) -> bool {
        let Some(known) = &self.metadata else {
            return matches!(path.try_exists(), Ok(false)) && dangling_link(path).is_none();
        };
        if !self.settled.load(Relaxed) {
            let settled = is_settled(known);
            if open(path).and_then(|(file, _)| digest(file)).ok() != self.digest {
                return false;
            }
            self.settled.store(settled, Relaxed);
        }
        fs::metadata(path).is_ok_and(|now| stamp(&now) == stamp(known))
    }

    pub(super) fn metadata(&self) -> Option<&Metadata> {
        self.metadata.as_ref()
    }

    pub(super) fn file(&self) -> Option<&File> {
        self.file.as_ref()
    }

    /// `None` if the file changed meanwhile.
    fn read_once(file: File, metadata: Metadata, limit: Limit) -> Result<Option<(Self, Vec<u8>)>> {
        let failed = |error| Error::io("read", &error);
        let settled = is_settled(&metadata);
        let bytes = read_all(&file, metadata.len(), limit)?;
        let hash = (!settled).then(|| digest(&*bytes)).transpose().map_err(failed)?;
        if hash.is_some() && (&file).rewind().and_then(|()| digest(&file)).ok() != hash {
            return Ok(None);
        }
        if was_overwritten(&metadata, &file.metadata().map_err(failed)?) {
            return Ok(None);
        }
        let (metadata, file) = (Some(metadata), cfg!(unix).then_some(file));
        Ok(Some((Self { metadata, digest: hash, settled: settled.into(), file }, bytes)))
    }
}

/// Reads a large file on several threads, because most of the time goes on page faults, which can
/// overlap. In any unusual case, such as a file whose size changes, it falls back to a sequential
/// read.
fn read_all(file: &File, size: u64, limit: Limit) -> Result<Vec<u8>> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::FileExt;

        const PART: usize = 4 << 20;
        limit.admit(size)?;
        let size = usize::try_from(size).unwrap_or(usize::MAX);
        // `vec!` aborts if memory is short, so a fallible allocation is tried first.
        if size > PART && Vec::<u8>::new().try_reserve_exact(size).is_ok() {
            let mut bytes = vec![0; size];
            let read = |(index, part)| file.read_exact_at(part, (index * PART) as u64).is_ok();
            let all_read =
                !crate::parallel::map(bytes.chunks_mut(PART).enumerate(), read).contains(&false);
            if all_read && matches!(file.read_at(&mut [0], size as u64), Ok(0)) {
                return Ok(bytes);
            }
        }
    }
    read_limited(file, size, limit)
}

fn digest(mut input: impl Read) -> io::Result<u64> {
    const CHUNK: usize = 1 << 16;
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    let mut chunk = Vec::with_capacity(CHUNK);
    while input.by_ref().take(CHUNK as u64).read_to_end(&mut chunk)? > 0 {
        hasher.write(&chunk);
        chunk.clear();
    }
    Ok(hasher.finish())
}

fn is_settled(metadata: &Metadata) -> bool {
    metadata.modified().is_ok_and(|written| distance(written, SystemTime::now()) > TICK)
}

/// Whether an existing file was written to just now, so that it may be half overwritten. Knowtation
/// replaces by renaming a new file, which causes no wait.
fn is_being_overwritten(metadata: &Metadata) -> bool {
    let (Ok(created), Ok(written)) = (metadata.created(), metadata.modified()) else {
        return false;
    };
    distance(written, SystemTime::now()) < PAUSE && distance(created, written) > PAUSE
}

fn distance(a: SystemTime, b: SystemTime) -> Duration {
    a.duration_since(b).unwrap_or_else(|behind| behind.duration())
}

/// Whether the content of an open file changed during a read. Being replaced by a rename does not
/// count.
fn was_overwritten(before: &Metadata, after: &Metadata) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;

        if before.nlink() != after.nlink() {
            return (before.len(), before.modified().ok()) != (after.len(), after.modified().ok());
        }
    }
    stamp(before) != stamp(after)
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
