//! From bytes to text: size limits, and the encodings in which people save files.

use std::io::{self, Read};
use std::string::FromUtf8Error;

use encoding_rs::{UTF_8, UTF_16BE};

use crate::{Code, Error, MAX_CALENDAR_BYTES, MAX_RECORD_BYTES, MAX_STORE_BYTES, Result};

/// Which size limit applies to an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// [`MAX_STORE_BYTES`].
    Store,
    /// [`MAX_RECORD_BYTES`].
    Record,
    /// [`MAX_CALENDAR_BYTES`].
    Calendar,
}

impl Limit {
    /// The limit in bytes.
    pub fn bytes(self) -> usize {
        match self {
            Self::Store => MAX_STORE_BYTES,
            Self::Record => MAX_RECORD_BYTES,
            Self::Calendar => MAX_CALENDAR_BYTES,
        }
    }

    /// Refuses a size that is past the limit.
    pub fn admit(self, size: u64) -> Result<()> {
        if size <= self.bytes() as u64 {
            return Ok(());
        }
        let (detail, what) = match self {
            Self::Store => ("store_size", "a store"),
            Self::Record => ("file_size", "a record, state or policy file"),
            Self::Calendar => ("calendar_size", "a calendar"),
        };
        let message = format!("over the size limit of {} MiB for {what}", self.bytes() >> 20);
        Err(Error::new(Code::LimitExceeded, detail, message))
    }
}

/// Converts an offset or a count to `u32`, to keep an index small. The conversion saturates, but
/// every size limit is far below `u32::MAX`.
#[inline]
pub fn narrow(offset: usize) -> u32 {
    const { assert!(MAX_STORE_BYTES < 1 << 31) };
    u32::try_from(offset).unwrap_or(u32::MAX)
}

/// The text of a record, state or policy file: within its size limit, and without a byte-order mark.
pub fn record_text(text: &str) -> Result<&str> {
    Limit::Record.admit(text.len() as u64)?;
    Ok(without_bom(text))
}

/// A text without the byte-order mark that it may start with.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Reads to the end, holding no more than the limit. `size` is the expected length, or 0.
pub fn read_limited(input: impl Read, size: u64, limit: Limit) -> Result<Vec<u8>> {
    limit.admit(size)?;
    let most = limit.bytes() + 1;
    let mut input = input.take(most as u64);
    let mut bytes = Vec::new();
    let mut room = usize::try_from(size + 1).unwrap_or(most).max(1 << 13);
    loop {
        if bytes.try_reserve_exact(room).is_err() {
            // Even when memory runs out, a pipe that is over the limit must get the size error.
            drop(bytes);
            io::copy(&mut input, &mut io::sink()).map_err(|error| Error::io("read", &error))?;
            limit.admit(most as u64 - input.limit())?;
            return Err(Error::io("read", &io::ErrorKind::OutOfMemory.into()));
        }
        let read = input.by_ref().take(room as u64).read_to_end(&mut bytes);
        if read.map_err(|error| Error::io("read", &error))? < room {
            return Ok(bytes);
        }
        limit.admit(bytes.len() as u64)?;
        room = bytes.len().min(most - bytes.len());
    }
}

/// How a text was saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8 with no mark, the only form that Knowtation reads.
    Utf8,
    /// UTF-8 after a byte-order mark.
    MarkedUtf8,
    /// Little-endian UTF-16 after a mark, as Windows PowerShell writes it.
    Utf16Le,
    /// Big-endian UTF-16 after a mark.
    Utf16Be,
}

impl Encoding {
    /// Encodes a text with its mark, so that a file that is rewritten keeps its encoding.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = || [0xfeff].into_iter().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::MarkedUtf8 => format!("\u{feff}{text}").into(),
            Self::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark, and drops the mark.
pub fn decode(bytes: Vec<u8>) -> Result<(String, Encoding)> {
    let (text, encoding, is_malformed) = match String::from_utf8(bytes) {
        // A store may be very large, so plain UTF-8 keeps its buffer.
        Ok(text) if !text.starts_with('\u{feff}') => (text, Encoding::Utf8, false),
        other => {
            let bytes = other.map_or_else(FromUtf8Error::into_bytes, String::into_bytes);
            let (text, found, is_malformed) = UTF_8.decode(&bytes);
            let encoding = match found {
                _ if found == UTF_8 => Encoding::MarkedUtf8,
                _ if found == UTF_16BE => Encoding::Utf16Be,
                _ => Encoding::Utf16Le,
            };
            (text.into_owned(), encoding, is_malformed)
        }
    };
    // UTF-16 with no mark passes for UTF-8, and as a policy's source it would match nothing.
    if is_malformed || text.chars().take(2).filter(|&c| c == '\0').count() == 1 {
        let message = "this is not UTF-8, or UTF-16 with a byte-order mark; save the file as UTF-8";
        let offset = text.find(['\0', char::REPLACEMENT_CHARACTER]).unwrap_or_default();
        return Err(Error::new(Code::ParseError, "encoding", message).at_offset(&text, offset));
    }
    Ok((text, encoding))
}
