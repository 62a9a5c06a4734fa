//! Rule 5 for logs, which may be too large to hold in memory.

use std::fmt;
use std::ops::Range;
use std::{panic, thread};

use loop_json::Cursor;
use loop_schema::{Code, Finding};

use super::{Origin, Policy};

/// How many bytes on each side of a position are scanned with it.
const CONTEXT: usize = 1 << 12;

/// Finds restricted content in a text that arrives in pieces. It holds one piece at a time, and
/// may start a second thread to search a large one.
///
/// Each line gets one finding for each source or kind of secret. No finding repeats the text.
///
/// ```
/// # use loop_state::{LogScanner, Policy, Sensitivity, Source};
/// let policy = Policy::new([Source::new("plans".parse()?, Sensitivity::Internal).term("Nightjar")])?;
/// let mut scanner = LogScanner::new(&policy);
/// let mut findings = scanner.push("run started\nread the plan for Night");
/// findings.extend(scanner.push("jar\n"));
/// findings.extend(scanner.finish());
/// assert_eq!((findings.len(), findings[0].line), (1, Some(2)));
/// # Ok::<(), loop_state::Error>(())
/// ```
pub struct LogScanner<'a> {
    policy: &'a Policy,
    /// Some context that has been checked, and then the text that has not.
    text: String,
    /// The length of that context.
    checked: usize,
    /// The line and column at which the unchecked text starts.
    position: (usize, usize),
    /// The line of the last finding, and what was found on it.
    reported: (usize, Vec<Origin>),
}

impl<'a> LogScanner<'a> {
    /// A scanner at the start of a log.
    pub fn new(policy: &'a Policy) -> Self {
        Self {
            policy,
            text: String::new(),
            checked: 0,
            position: (1, 1),
            reported: (0, Vec::new()),
        }
    }

    /// Takes the next piece. Findings near its end come with the next piece, or from `finish`.
    #[must_use]
    pub fn push(&mut self, piece: &str) -> Vec<Finding> {
        self.text.push_str(piece);
        match self.text.len().checked_sub(CONTEXT) {
            Some(end) if end > self.checked + CONTEXT => self.check_to(self.boundary(end)),
            _ => Vec::new(),
        }
    }

    /// Ends the log, and gives the remaining findings.
    #[must_use]
    pub fn finish(mut self) -> Vec<Finding> {
        self.check_to(self.text.len())
    }

    fn check_to(&mut self, end: usize) -> Vec<Finding> {
        let (start, (first_line, first_column)) = (self.checked, self.position);
        let mut cursor = Cursor::new(&self.text[start..]);
        let mut position = |offset: usize| match cursor.advance(offset - start) {
            (1, column) => (first_line, first_column + column - 1),
            (line, column) => (first_line + line - 1, column),
        };
        let mut findings = Vec::new();
        for (offset, origin) in self.hits(start..end) {
            let (line, column) = position(offset);
            if self.reported.0 != line {
                self.reported = (line, Vec::new());
            }
            if !self.reported.1.contains(&origin) {
                self.reported.1.push(origin);
                let message = format!("rule 5: {}", self.policy.describe(origin));
                let mut finding = Finding::new(Code::RestrictedContent, "", message);
                (finding.line, finding.column) = (Some(line), Some(column));
                findings.push(finding);
            }
        }
        self.position = position(end);
        let cut = self.boundary(end.saturating_sub(CONTEXT));
        self.text.drain(..cut);
        self.checked = end - cut;
        findings
    }

    /// The hits that start in a part of the text. A large part is split between two threads, if a
    /// second one can be started.
    fn hits(&self, part: Range<usize>) -> Vec<(usize, Origin)> {
        let find = |part: Range<usize>| {
            let from = self.boundary(part.start.saturating_sub(CONTEXT));
            let hits = self.policy.hits(&self.text[from..self.boundary(part.end + CONTEXT)]);
            let hits = hits.into_iter().map(|hit| (from + hit.span.start, hit.origin));
            hits.filter(|(offset, _)| part.contains(offset)).collect::<Vec<_>>()
        };
        if cfg!(target_family = "wasm") || part.len() < 32 * CONTEXT {
            return find(part);
        }
        let middle = part.start.midpoint(part.end);
        thread::scope(|scope| {
            let second = thread::Builder::new().spawn_scoped(scope, || find(middle..part.end));
            let mut hits = find(part.start..middle);
            hits.extend(match second {
                Ok(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
                Err(_) => find(middle..part.end),
            });
            hits
        })
    }

    fn boundary(&self, offset: usize) -> usize {
        (0..=offset.min(self.text.len())).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0)
    }
}

/// Leaves the text out, since it may be restricted.
impl fmt::Debug for LogScanner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LogScanner").field("position", &self.position).finish_non_exhaustive()
    }
}
