//! Splitting short text at an ASCII byte. The standard methods are made for long text, and their
//! setup was a fifth of the time that it took to parse a recurrence.

/// As `str::split_once`.
pub(crate) fn cut(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}

/// As `str::split`.
pub(crate) fn pieces(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let found = cut(text, separator);
        rest = found.map(|(_, rest)| rest);
        Some(found.map_or(text, |(piece, _)| piece))
    })
}

/// As `str::trim`.
pub(crate) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}
