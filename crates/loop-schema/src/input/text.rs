//! From bytes to text: size limits, and the encodings in which people save files.

use std::io::{self, Read};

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
    /// UTF-16 of either byte order, after a mark.
    Utf16,
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark, and drops the mark.
pub fn decode(mut bytes: Vec<u8>) -> Result<(String, Encoding)> {
    let encoding = match bytes.as_slice() {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(misencoded("the text is UTF-32", b""));
        }
        [0xff, 0xfe, rest @ ..] => return utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => return utf16(rest, u16::from_be_bytes),
        [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] => {
            return Err(misencoded("the text looks like UTF-16 with no byte-order mark", b""));
        }
        [0xef, 0xbb, 0xbf, ..] => {
            bytes.drain(..3);
            Encoding::MarkedUtf8
        }
        _ => Encoding::Utf8,
    };
    String::from_utf8(bytes).map(|text| (text, encoding)).map_err(|error| {
        let valid_prefix = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        match error.utf8_error().error_len() {
            None => misencoded("the text is cut off inside a character", valid_prefix),
            Some(_) => misencoded(
                "this byte is not UTF-8, as in a file saved as Windows-1252",
                valid_prefix,
            ),
        }
    })
}

/// The byte-order mark of a file, so that a rewrite can keep the file's encoding.
#[derive(Debug, Clone, Copy)]
pub enum Mark {
    /// No mark, so UTF-8.
    None,
    /// UTF-8 with a mark.
    Utf8,
    /// UTF-16, with the function that gives its byte order.
    Utf16(fn(u16) -> [u8; 2]),
}

impl Mark {
    /// The mark of a file's bytes.
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xef, 0xbb, 0xbf, ..] => Self::Utf8,
            [0xff, 0xfe, ..] => Self::Utf16(u16::to_le_bytes),
            [0xfe, 0xff, ..] => Self::Utf16(u16::to_be_bytes),
            _ => Self::None,
        }
    }

    /// Encodes a text with this mark and its encoding.
    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::None => text.into(),
            Self::Utf8 => format!("\u{feff}{text}").into(),
            Self::Utf16(bytes) => {
                format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
            }
        }
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<(String, Encoding)> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| misencoded("this is not valid UTF-16", text.as_bytes()))?);
    }
    if !odd.is_empty() {
        return Err(misencoded("the text is cut off inside a character", text.as_bytes()));
    }
    Ok((text, Encoding::Utf16))
}

fn misencoded(cause: &str, before: &[u8]) -> Error {
    Error::new(Code::ParseError, "encoding", format!("{cause}; save the file as UTF-8"))
        .at_offset(before, before.len())
}
