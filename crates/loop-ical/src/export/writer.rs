//! Content lines as RFC 5545 wants them: escaped, folded, and ended by CRLF.

use std::fmt::Display;

use loop_schema::inert;
use loop_schema::wire::opens_command;

/// The longest line, in bytes.
const WIDTH: usize = 75;

#[derive(Default)]
pub(super) struct Writer(String);

impl Writer {
    pub(super) fn line(&mut self, line: &str) {
        let mut width = 0;
        for (at, c) in line.char_indices() {
            // A fold changes no text, and keeps a CI service from obeying a title.
            if width + c.len_utf8() > WIDTH || opens_command(line, at) {
                self.0.push_str("\r\n ");
                width = 1;
            }
            self.0.push(c);
            width += c.len_utf8();
        }
        self.0.push_str("\r\n");
    }

    /// Writes untrusted text. iCalendar cannot hold control characters other than line breaks and
    /// tabs, so we write them as visible escapes. We do the same for characters that reorder the
    /// displayed text.
    pub(super) fn text(&mut self, name: &str, text: &str) {
        let mut line = format!("{name}:");
        for c in text.replace("\r\n", "\n").chars() {
            match c {
                '\n' | '\r' => line.push_str(r"\n"),
                '\\' | ';' | ',' => line.extend(['\\', c]),
                '\t' => line.push(c),
                _ => line.push_str(&inert(c.encode_utf8(&mut [0; 4])).replace('\\', r"\\")),
            }
        }
        self.line(&line);
    }

    pub(super) fn finish(self) -> String {
        self.0
    }
}

/// A part of a rule, such as `;BYMONTH=3,9`, or nothing for an empty list.
pub(super) fn part(name: &str, values: impl IntoIterator<Item: Display>) -> String {
    let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
    if values.is_empty() { String::new() } else { format!(";{name}={}", values.join(",")) }
}
