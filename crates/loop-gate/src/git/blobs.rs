//! Reading many blobs through one Git process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};

use loop_schema::{MAX_RECORD_BYTES, Result};

use super::lacks_object;

/// A `git cat-file --batch` that answers one request after another.
pub(super) struct BlobReader {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl BlobReader {
    pub(super) fn new(mut child: Child) -> Result<Self> {
        let answers = BufReader::new(child.stdout.take().ok_or_else(lacks_object)?);
        Ok(Self { child, answers })
    }

    pub(super) fn read(&mut self, id: &str) -> Option<Vec<u8>> {
        self.child.stdin.as_mut()?.write_all(format!("{id}\n").as_bytes()).ok()?;
        let mut header = String::new();
        self.answers.read_line(&mut header).ok()?;
        let size: u64 = header.trim_end().split_once(" blob ")?.1.parse().ok()?;
        let mut bytes = vec![0; usize::try_from(size).ok()?.min(MAX_RECORD_BYTES + 1)];
        self.answers.read_exact(&mut bytes).ok()?;
        let rest = size + 1 - bytes.len() as u64;
        (io::copy(&mut (&mut self.answers).take(rest), &mut io::sink()).ok()? == rest)
            .then_some(bytes)
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.wait();
    }
}
