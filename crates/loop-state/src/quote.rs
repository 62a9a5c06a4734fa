//! Quoting text so that every YAML or JSON parser reads it back unchanged.

use std::borrow::Cow;
use std::fmt::Write;

use loop_schema::wire::is_active;

/// YAML 1.1, which many readers still follow, takes these for booleans or null.
const RETYPED: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];

/// A YAML scalar, which has quotes only if it may need them.
pub(crate) fn yaml(text: &str, in_brackets: bool) -> Cow<'_, str> {
    // What starts with a digit may be a number, a date or a time, unless a word follows.
    let has_word = || {
        text.split(' ')
            .skip(1)
            .any(|word| word.chars().take_while(|c| c.is_alphabetic()).count() > 1)
    };
    let is_plain = text
        .starts_with(|c: char| c.is_alphabetic() || c.is_ascii_digit() && has_word())
        && !text.ends_with(|c: char| c == ':' || c.is_whitespace())
        && !text.contains(": ")
        && !text.contains(|c| c == '#' || needs_escape(c) || in_brackets && ",[]{}:?".contains(c))
        && !RETYPED.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_plain { text.into() } else { quoted(text).into() }
}

/// A string in double quotes, which JSON and YAML read alike.
pub(crate) fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted += "\\n",
            c if needs_escape(c) => {
                let _ = write!(quoted, "\\u{:04x}", u32::from(c));
            }
            c => quoted.push(c),
        }
    }
    quoted + "\""
}

fn needs_escape(c: char) -> bool {
    is_active(c) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
