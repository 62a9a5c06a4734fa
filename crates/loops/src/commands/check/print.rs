//! Printing findings as they come, and the verdict after them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::Path;

use loop_schema::{Error, Finding, Result, Severity};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::formats::{Annotation, Stream, sarif};
use crate::args::check::Format;
use crate::output::{Output, Status, counted, print};

#[derive(Clone, Copy)]
pub(super) struct Printer<'a> {
    pub(super) output: Output,
    pub(super) format: Format,
    pub(super) fail_on: Severity,
    /// The first path to check.
    pub(super) subject: &'a Path,
}

impl Printer<'_> {
    /// Each item is the findings of a file, or why it could not be read.
    pub(super) fn print(self, files: impl Iterator<Item = Result<Vec<Finding>>>) -> Result<Status> {
        let tally = RefCell::new(Tally::default());
        let mut findings = files.flat_map(|file| tally.borrow_mut().count(file));
        match self.format {
            Format::Text if self.output.is_json() => {
                // `ok` comes first, so findings are held back until it is known.
                let mut ahead = VecDeque::new();
                while tally.borrow().status(self.fail_on) == Status::Fine
                    && let Some(finding) = findings.next()
                {
                    ahead.push_back(finding);
                }
                let ok = tally.borrow().status(self.fail_on) == Status::Fine;
                let findings = Stream::new(ahead.into_iter().chain(&mut findings));
                self.output.answer(&Answer { ok, findings, tally: &tally }, |_| Ok(()))
            }
            Format::Text => print(|out| {
                findings.try_for_each(|finding| writeln!(out, "{finding}"))?;
                tally.borrow().summary(out)
            }),
            Format::Github => print(|out| {
                findings.try_for_each(|finding| writeln!(out, "{}", Annotation(&finding)))?;
                tally.borrow().summary(out)
            }),
            Format::Sarif => {
                // GitHub rejects a whole log if one result has no location.
                let located = findings.by_ref().map(|mut finding| {
                    finding.file.get_or_insert_with(|| self.subject.to_string_lossy().into());
                    finding
                });
                let log = sarif(located, || tally.borrow().failure.is_none());
                Output::new(true).answer(&log, |_| Ok(()))
            }
        }?;
        // If the reader closed the pipe early, the remaining findings still count toward the exit
        // status.
        findings.for_each(drop);
        Ok(tally.into_inner().status(self.fail_on))
    }
}

#[derive(Default)]
struct Tally {
    errors: usize,
    warnings: usize,
    /// The first input that could not be read. The others are still checked.
    failure: Option<Error>,
}

impl Tally {
    fn count(&mut self, file: Result<Vec<Finding>>) -> Vec<Finding> {
        let findings = file.unwrap_or_else(|error| {
            let finding = Finding::from(&error);
            self.failure.get_or_insert(error);
            vec![finding]
        });
        let errors = findings.iter().filter(|finding| finding.is_error()).count();
        self.errors += errors;
        self.warnings += findings.len() - errors;
        if self.failure.is_none() {
            let found = findings.iter().find(|found| Status::of(found.code) == Status::Unreadable);
            self.failure =
                found.map(|found| Error::new(found.code, &found.path, found.to_string()));
        }
        findings
    }

    fn status(&self, fail_on: Severity) -> Status {
        match self.failure {
            Some(_) => Status::Unreadable,
            None if self.errors > 0 => Status::No,
            None if self.warnings > 0 && fail_on == Severity::Warning => Status::No,
            None => Status::Fine,
        }
    }

    fn summary(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}, {}.", counted(self.errors, "error"), counted(self.warnings, "warning"))
    }
}

/// A report, which is also a failure if an input could not be read.
struct Answer<'a, I> {
    ok: bool,
    findings: Stream<I>,
    tally: &'a RefCell<Tally>,
}

impl<I: Iterator<Item = Finding>> Serialize for Answer<'_, I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut answer = serializer.serialize_map(None)?;
        answer.serialize_entry("ok", &self.ok)?;
        answer.serialize_entry("findings", &self.findings)?;
        let failure = serde_json::json!(self.tally.borrow().failure);
        for (key, value) in
            failure.as_object().into_iter().flatten().filter(|(key, _)| *key != "ok")
        {
            answer.serialize_entry(key, value)?;
        }
        answer.end()
    }
}
