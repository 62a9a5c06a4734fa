//! Showing untrusted text.

use std::borrow::Cow;

/// Makes untrusted text safe to print on one line of a terminal.
///
/// Control characters, line separators and direction overrides become visible escapes. Letters
/// of every script, and emoji, stay as they are.
///
/// ```
/// assert_eq!(loop_schema::inert("a\u{1b}[2J\nb\u{202e}"), r"a\u{1b}[2J\nb\u{202e}");
/// assert_eq!(loop_schema::inert("Übung 🎹"), "Übung 🎹");
/// ```
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// Whether a character controls how text is displayed, as an escape or a direction override does.
pub fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}')
}
