//! From the bytes of a calendar to its text.

use std::borrow::Cow;

use loop_schema::Result;
use loop_schema::input::{Limit, decode};

pub(crate) fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    Limit::Calendar.admit(bytes.len() as u64)?;
    let text = match str::from_utf8(bytes) {
        // UTF-16 without a byte-order mark can be valid UTF-8. Leave it to `decode`, which explains
        // the problem.
        Ok(text) if !bytes.iter().take(2).any(|&byte| byte == 0) => Cow::Borrowed(text),
        _ => decode(with_whole_characters(bytes.to_vec()))?.0.into(),
    };
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n").into() })
}

/// A line may be folded at any byte. This moves each fold that splits a character to that
/// character's end, so that no line changes its number.
fn with_whole_characters(mut bytes: Vec<u8>) -> Vec<u8> {
    let is_low_surrogate = |unit| (0xdc00..0xe000).contains(&unit);
    match bytes[..] {
        [0xff, 0xfe, ..] => move_folds(&mut bytes, u16::from_le_bytes, is_low_surrogate),
        [0xfe, 0xff, ..] => move_folds(&mut bytes, u16::from_be_bytes, is_low_surrogate),
        _ => move_folds(&mut bytes, |[byte]| byte.into(), |unit| (0x80..0xc0).contains(&unit)),
    }
    bytes
}

fn move_folds<const N: usize>(
    bytes: &mut [u8],
    value: fn([u8; N]) -> u16,
    continues_character: fn(u16) -> bool,
) {
    let units = bytes.as_chunks_mut::<N>().0;
    let is = |unit, ascii: u8| value(unit) == u16::from(ascii);
    for at in 0..units.len() {
        if !continues_character(value(units[at])) {
            continue;
        }
        let mut fold = at;
        // A character has at most four bytes, and so at most three folds.
        for _ in 0..3 {
            if let [before @ .., end, space] = &units[..fold]
                && is(*end, b'\n')
                && (is(*space, b' ') || is(*space, b'\t'))
            {
                fold -= 2 + usize::from(before.last().is_some_and(|&unit| is(unit, b'\r')));
            }
        }
        units[fold..=at].rotate_right(1);
    }
}
