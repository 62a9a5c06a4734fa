//! From the bytes of a calendar to its text.

use loop_schema::Result;
use loop_schema::input::{Limit, decode};

pub(crate) fn text(bytes: &[u8]) -> Result<String> {
    Limit::Calendar.admit(bytes.len() as u64)?;
    let (text, _) =
        decode(bytes.into()).or_else(|_| decode(with_whole_characters(bytes.into())))?;
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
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
