//! Searching a log or another file of any size for restricted content, a piece at a time.

use std::collections::HashSet;
use std::io::Read;
use std::path::PathBuf;

use encoding_rs::{Decoder, UTF_8};
use loop_schema::{Code, Error, Finding, Result};
use loop_state::{LogScanner, Policy};

use crate::input;
use crate::listing::{Source, unreadable};

const PIECE_BYTES: usize = 1 << 20;

/// The findings of each piece of a log, or why it could not be read.
pub(crate) fn check(source: Source, policy: &Policy) -> impl Iterator<Item = Result<Vec<Finding>>> {
    let mut log = Some(Log::open(source, policy));
    std::iter::from_fn(move || {
        let (findings, rest) = match log.take()?.and_then(Log::advance) {
            Ok(step) => step,
            Err(error) => return Some(Err(error)),
        };
        log = rest.map(Ok);
        Some(Ok(findings))
    })
}

struct Log<'a> {
    path: PathBuf,
    input: Box<dyn Read>,
    /// Switches encoding on a byte-order mark, and replaces invalid bytes.
    decoder: Decoder,
    scanner: LogScanner<'a>,
    /// Searches a log that starts in UTF-16 as UTF-8 too, since other programs may have added to it.
    as_bytes: LogScanner<'a>,
    is_at_start: bool,
}

impl<'a> Log<'a> {
    fn open(source: Source, policy: &'a Policy) -> Result<Self> {
        Ok(Self {
            path: source.path.clone(),
            input: source.open()?,
            decoder: UTF_8.new_decoder(),
            scanner: LogScanner::new(policy),
            as_bytes: LogScanner::new(policy),
            is_at_start: true,
        })
    }

    /// Scans the next piece. Returns its findings, and the log itself if more remains.
    fn advance(mut self) -> Result<(Vec<Finding>, Option<Self>)> {
        let mut bytes = Vec::with_capacity(PIECE_BYTES);
        let read = self.input.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut bytes);
        let is_last = read.map_err(|error| unreadable(&self.path, &error))? < PIECE_BYTES;
        if std::mem::take(&mut self.is_at_start) && is_compressed(&bytes) {
            let message = "this file is compressed, so it cannot be searched; unpack or remove it, or pipe it in, as in `zcat FILE | loops check --logs -`";
            return Err(
                Error::new(Code::ParseError, "logs", message).in_file(input::name(&self.path))
            );
        }
        let mut text =
            String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        // The capacity is enough for any input, so all of it is decoded.
        let _ = self.decoder.decode_to_string(&bytes, &mut text, is_last);
        let mut findings = self.scanner.push(&text);
        let mut more = Vec::new();
        if self.decoder.encoding() != UTF_8 {
            more = self.as_bytes.push(&String::from_utf8_lossy(&bytes));
        }
        let path = self.path.clone();
        let rest = if is_last {
            findings.extend(self.scanner.finish());
            more.extend(self.as_bytes.finish());
            None
        } else {
            Some(self)
        };
        let lines: HashSet<_> = findings.iter().map(|finding| finding.line).collect();
        findings.extend(more.into_iter().filter(|finding| !lines.contains(&finding.line)));
        Ok((input::in_file(findings, &path), rest))
    }
}

/// Whether a file starts with the signature of gzip, zip, zstd, xz or bzip2.
fn is_compressed(start: &[u8]) -> bool {
    let signatures: [&[u8]; 4] = [b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ"];
    signatures.iter().any(|signature| start.starts_with(signature))
        || matches!(start, [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..])
}
