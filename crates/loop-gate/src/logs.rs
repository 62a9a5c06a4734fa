//! `--logs`: reading log files of any size, a piece at a time.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Decoder, UTF_8};
use loop_schema::{Code, Error, Finding, Result};
use loop_state::{LogScanner, Policy};
use walkdir::WalkDir;

use crate::Notes;
use crate::input;

const PIECE_BYTES: usize = 1 << 20;

/// The findings of each piece of the logs at a path, or why a log could not be read.
pub(crate) fn check<'a>(
    path: &Path,
    policy: &'a Policy,
    note: Notes<'_>,
) -> impl Iterator<Item = Result<Vec<Finding>>> + use<'a> {
    let files = if input::is_folder(path) { files_under(path) } else { vec![Ok(path.into())] };
    if files.is_empty() {
        note(&format!("{} holds no log", path.display()));
    }
    files.into_iter().flat_map(move |file| {
        let mut log = Some(file.and_then(|file| Log::open(file, policy)));
        std::iter::from_fn(move || {
            let (findings, rest) = match log.take()?.and_then(Log::advance) {
                Ok(step) => step,
                Err(error) => return Some(Err(error)),
            };
            log = rest.map(Ok);
            Some(Ok(findings))
        })
    })
}

/// Every file below a directory. Unlike a record, a log may have any name and may be hidden.
fn files_under(folder: &Path) -> Vec<Result<PathBuf>> {
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git");
    let file = |entry: walkdir::Result<walkdir::DirEntry>| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) if entry.file_type().is_file() => Some(Ok(entry.into_path())),
        Ok(entry) => {
            Some(Err(unreadable(entry.path(), &io::Error::other("it is not a regular file"))))
        }
        Err(error) if error.loop_ancestor().is_some() => None,
        Err(error) => {
            Some(Err(unreadable(&PathBuf::from(error.path().unwrap_or(folder)), &error.into())))
        }
    };
    entries.filter_map(file).collect()
}

struct Log<'a> {
    path: PathBuf,
    input: Box<dyn Read>,
    /// Switches encoding on a byte-order mark, and replaces invalid bytes.
    decoder: Decoder,
    scanner: LogScanner<'a>,
    is_at_start: bool,
}

impl<'a> Log<'a> {
    fn open(path: PathBuf, policy: &'a Policy) -> Result<Self> {
        let input: Box<dyn Read> = match path.as_os_str() == "-" {
            true => Box::new(io::stdin()),
            false => Box::new(File::open(&path).map_err(|error| unreadable(&path, &error))?),
        };
        Ok(Self {
            path,
            input,
            decoder: UTF_8.new_decoder(),
            scanner: LogScanner::new(policy),
            is_at_start: true,
        })
    }

    /// Scans the next piece. Returns its findings, and the log itself if more remains.
    fn advance(mut self) -> Result<(Vec<Finding>, Option<Self>)> {
        let mut bytes = Vec::with_capacity(PIECE_BYTES);
        let read = self.input.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut bytes);
        let is_last = read.map_err(|error| unreadable(&self.path, &error))? < PIECE_BYTES;
        if std::mem::take(&mut self.is_at_start) && is_compressed(&bytes) {
            let message = "this log is compressed; unpack it, or pipe it in, as in `zcat FILE | loops check --logs -`";
            return Err(
                Error::new(Code::ParseError, "logs", message).in_file(input::name(&self.path))
            );
        }
        let mut text =
            String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        // The capacity is enough for any input, so all of it is decoded.
        let _ = self.decoder.decode_to_string(&bytes, &mut text, is_last);
        let mut findings = self.scanner.push(&text);
        if !is_last {
            return Ok((input::in_file(findings, &self.path), Some(self)));
        }
        findings.extend(self.scanner.finish());
        Ok((input::in_file(findings, &self.path), None))
    }
}

/// Whether a file starts with the signature of gzip, zip, zstd, xz or bzip2.
fn is_compressed(start: &[u8]) -> bool {
    let signatures: [&[u8]; 4] = [b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ"];
    signatures.iter().any(|signature| start.starts_with(signature))
        || matches!(start, [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..])
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::io("read", error).in_file(input::name(path))
}
