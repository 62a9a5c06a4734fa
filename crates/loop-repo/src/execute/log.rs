//! The log of an attempt: masked, and at most 10 MiB long.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use loop_state::Policy;

use super::mask::Masker;
use super::output::Stream;

/// How much of the start and of the end of a long log is kept. It is a little under 5 MiB, to leave
/// room for the line that says what was cut.
const HALF: usize = (5 << 20) - 64;

/// How much of the end of a command's output the next prompt may show.
const EXCERPT: usize = 4 << 10;

pub(crate) struct Log<'a> {
    /// `None` if the output is not kept.
    file: Option<File>,
    /// One for each stream, since a secret must not be split by what the other stream says.
    maskers: [Masker<'a>; 2],
    size: u64,
    /// The size when the present command started.
    section_start: u64,
    /// The last [`HALF`] bytes.
    tail: VecDeque<u8>,
    error: Option<io::Error>,
}

impl<'a> Log<'a> {
    pub(crate) fn new(file: Option<File>, policy: &'a Policy) -> Self {
        let maskers = [Masker::new(policy), Masker::new(policy)];
        Self { file, maskers, size: 0, section_start: 0, tail: VecDeque::new(), error: None }
    }

    /// Marks the start of another command's output.
    pub(crate) fn start_section(&mut self, name: &str) {
        let gap = if self.tail.back().is_none_or(|last| *last == b'\n') { "" } else { "\n" };
        self.write(&format!("{gap}--- {name} ---\n"));
        self.section_start = self.size;
    }

    /// Adds a line of our own.
    pub(crate) fn remark(&mut self, line: &str) {
        self.push(Stream::Err, format!("{line}\n").as_bytes());
        self.flush();
    }

    /// The end of the present section.
    pub(crate) fn excerpt(&self) -> String {
        let length =
            usize::try_from(self.size - self.section_start).map_or(EXCERPT, |it| it.min(EXCERPT));
        let end: Vec<_> = self.tail.range(self.tail.len() - length..).copied().collect();
        String::from_utf8_lossy(&end).into()
    }

    /// Completes the file, and returns the first error in writing it.
    pub(crate) fn close(self) -> io::Result<()> {
        let cut = self.size.saturating_sub(2 * HALF as u64);
        if let Some(mut file) = self.file.filter(|_| cut > 0) {
            file.seek(SeekFrom::Start(HALF as u64))?;
            write!(file, "\n--- {cut} bytes were left out here ---\n")?;
            let (first, second) = self.tail.as_slices();
            file.write_all(first).and_then(|()| file.write_all(second))?;
        }
        self.error.map_or(Ok(()), Err)
    }

    pub(super) fn push(&mut self, stream: Stream, piece: &[u8]) {
        let masked = self.maskers[stream as usize].push(piece);
        self.write(&masked);
    }

    /// Writes the last lines, which have no line break.
    pub(super) fn flush(&mut self) {
        let rest = self.maskers.each_mut().map(Masker::finish).concat();
        self.write(&rest);
    }

    /// The file grows as the command writes, so that the log of a killed run is not lost.
    fn write(&mut self, text: &str) {
        let room = usize::try_from((2 * HALF as u64).saturating_sub(self.size)).unwrap_or(0);
        if let Some(file) = self.file.as_mut().filter(|_| self.error.is_none()) {
            self.error = file.write_all(&text.as_bytes()[..room.min(text.len())]).err();
        }
        self.size += text.len() as u64;
        self.tail.extend(text.as_bytes());
        self.tail.drain(..self.tail.len().saturating_sub(HALF));
    }
}
