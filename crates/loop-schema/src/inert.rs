//! Showing untrusted text.

use std::borrow::Cow;

/// Makes untrusted text safe to print on one line of a terminal or of a CI log.
///
/// Control characters, line separators and direction overrides become visible escapes. Letters
/// of every script, and emoji, stay as they are. A backslash disarms what a CI service would take
/// for a command: `##[error]` or `##vso[…]` anywhere, and `::` at the start.
///
/// ```
/// assert_eq!(loop_schema::inert("a\u{1b}[2J\nb\u{202e}"), r"a\u{1b}[2J\nb\u{202e}");
/// assert_eq!(loop_schema::inert("Übung 🎹"), "Übung 🎹");
/// assert_eq!(loop_schema::inert("::error::Fix ##[error]"), r"\::error::Fix ##\[error]");
/// ```
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_command = text.trim_start().starts_with("::");
    if !is_command && !text.char_indices().any(|(at, c)| is_active(c) || opens_command(text, at)) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    shown.extend(is_command.then_some('\\'));
    for (at, c) in text.char_indices() {
        shown.extend(opens_command(text, at).then_some('\\'));
        if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// Whether the character at an offset is the bracket of a command such as `##[error]`. GitHub
/// Actions, Azure Pipelines and TeamCity obey one wherever it is in a line of output.
#[inline]
pub fn opens_command(text: &str, at: usize) -> bool {
    text.as_bytes()[at] == b'['
        && text[..at].trim_end_matches(|c: char| c.is_ascii_lowercase()).ends_with("##")
}

/// Whether a character controls how text is displayed, as an escape or a direction override does.
pub fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}')
}
