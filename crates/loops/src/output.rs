//! Printing answers, failures and notes, and the exit status.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use loop_schema::wire::{Nature, is_active, opens_command};
use loop_schema::{Code, Error, Result, inert};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Fine = 0,
    No = 1,
    Usage = 2,
    Unreadable = 3,
}

impl Status {
    pub(crate) fn of(code: Code) -> Self {
        match Nature::of(code) {
            Nature::Warning | Nature::No => Self::No,
            Nature::Usage => Self::Usage,
            Nature::Unreadable => Self::Unreadable,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        (status as u8).into()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Output {
    json: bool,
}

impl Output {
    pub(crate) fn new(json: bool) -> Self {
        Self { json }
    }

    /// For a command that computes different things for JSON and for text.
    pub(crate) fn is_json(self) -> bool {
        self.json
    }

    /// Prints the answer as JSON, or else as `for_people` writes it.
    pub(crate) fn answer(
        self,
        answer: &impl Serialize,
        for_people: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Status> {
        print(|out| {
            if !self.json {
                return for_people(out);
            }
            answer.serialize(&mut Serializer::with_formatter(&mut *out, Inert))?;
            writeln!(out)
        })
    }

    /// Prints a text whose control characters are already escaped.
    pub(crate) fn text(self, text: &str) -> Result<Status> {
        self.answer(&BTreeMap::from([("text", text)]), |out| out.write_all(text.as_bytes()))
    }

    pub(crate) fn fail(self, error: &Error) -> Status {
        if !self.json || self.answer(error, |_| Ok(())).is_err() {
            let _ = writeln!(io::stderr(), "{}", describe(error));
        }
        Status::of(error.code())
    }
}

/// Writes to stdout. A broken pipe, as from `loops list | head`, is not an error.
pub(crate) fn print(
    write: impl FnOnce(&mut BufWriter<io::StdoutLock<'_>>) -> io::Result<()>,
) -> Result<Status> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write the answer", &error))
        }
        _ => Ok(Status::Fine),
    }
}

pub(crate) fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "note: {}", inert(&text.to_string()));
}

/// An answer that leaves rows out should not look complete.
pub(crate) fn note_left_out(count: usize) {
    if count > 0 {
        note(format_args!("left out {}; `loops check` says why", counted(count, "invalid row")));
    }
}

pub(crate) fn describe(error: &Error) -> String {
    let is_rule = matches!(
        error.code(),
        Code::InvalidRrule | Code::InvalidCron | Code::InvalidInterval | Code::InvalidRecurrence
    );
    let detail = if is_rule { format!(": {}", error.detail()) } else { String::new() };
    inert(&format!("error[{}{detail}]: {error}", error.code())).into_owned()
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Compact JSON that also escapes the characters which JSON allows and a terminal or a CI service
/// would act on.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        if !text.bytes().fold(true, |plain, byte| plain & (byte < 0x7f) & (byte != b'#')) {
            for (at, c) in
                text.char_indices().filter(|&(at, c)| is_active(c) || opens_command(text, at))
            {
                write!(out, "{}\\u{:04x}", &text[written..at], u32::from(c))?;
                written = at + c.len_utf8();
            }
        }
        out.write_all(&text.as_bytes()[written..])
    }

    // A stored record is compact, so such a character can only occur inside one of its strings.
    fn write_raw_fragment<W: ?Sized + Write>(&mut self, out: &mut W, json: &str) -> io::Result<()> {
        self.write_string_fragment(out, json)
    }
}
