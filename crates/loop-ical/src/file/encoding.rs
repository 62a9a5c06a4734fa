//! From the bytes of a calendar to its text.

use loop_schema::Result;
use loop_schema::input::{Limit, decode};

use crate::line::Name;

pub(crate) fn text(bytes: &[u8]) -> Result<String> {
    Limit::Calendar.admit(bytes.len() as u64)?;
    let (text, _) =
        decode(bytes.into()).or_else(|_| decode(with_whole_characters(bytes.into())))?;
    let text = if text.trim_end().contains('\n') { text } else { text.replace('\r', "\n") };
    Ok(if text.contains(r"\n") { with_line_breaks(&text) } else { text })
}

/// Text that was copied out of JSON or source code has a backslash and an `n` for each line break.
/// In a title or a description that is an ordinary escape, so only lines that hold no text are split.
fn with_line_breaks(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let name = Name::of_word(line.split([':', ';']).next().unwrap_or_default());
        if name != Some(Name::Begin) && !name.is_some_and(Name::is_timing) {
            plain.push_str(line);
            continue;
        }
        // Such a copy also has each of its backslashes doubled.
        let parts = line.split(r"\\").map(|part| part.replace(r"\r\n", "\n").replace(r"\n", "\n"));
        plain.push_str(&parts.collect::<Vec<_>>().join(r"\"));
    }
    plain
}

/// A line of UTF-8 may be folded at any byte. This moves each fold that splits a character to that
/// character's end, so that no line changes its number.
fn with_whole_characters(mut bytes: Vec<u8>) -> Vec<u8> {
    for at in 0..bytes.len() {
        let continues_character = (0x80..0xc0).contains(&bytes[at]);
        if !continues_character {
            continue;
        }
        let mut fold = at;
        // A character has at most four bytes, and so at most three folds.
        for _ in 0..3 {
            if let [before @ .., b'\n', b' ' | b'\t'] = &bytes[..fold] {
                fold -= 2 + usize::from(before.ends_with(b"\r"));
            }
        }
        bytes[fold..=at].rotate_right(1);
    }
    bytes
}
