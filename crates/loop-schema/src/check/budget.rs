//! A limit on the findings of one check, so that a file of junk cannot fill the memory with them.

use std::fmt::{self, Display, Write};

use crate::check::{Fault, MOST_FAULTS};
use crate::{Code, Finding};

/// The limit on the total bytes of pointers and messages. Even when escaped as JSON, that much text
/// fits in an answer.
const MOST_TEXT: usize = 128 << 20;

/// How many more findings a check may report, across all of its files.
///
/// The first finding over the limit is replaced by one that says so. After that, each text gets
/// only its first error, which is enough to tell valid texts from invalid ones.
#[derive(Debug)]
pub struct Budget {
    whole: Room,
    left: Room,
    is_spent: bool,
}

#[derive(Debug, Clone, Copy)]
struct Room {
    findings: usize,
    text: usize,
}

/// The findings of one text, and the budget that they count against.
#[derive(Debug)]
pub struct Faults<'a> {
    list: &'a mut Vec<Fault>,
    budget: &'a mut Budget,
    only_first: Option<fn(Code) -> bool>,
}

impl Default for Budget {
    fn default() -> Self {
        Self::of(Room { findings: MOST_FAULTS, text: MOST_TEXT })
    }
}

impl Budget {
    /// A budget that keeps only the first error.
    pub(super) const SPENT: Self =
        Self { is_spent: true, ..Self::of(Room { findings: 0, text: 0 }) };

    /// Whether a finding has been left out.
    pub fn is_spent(&self) -> bool {
        self.is_spent
    }

    /// Divides what is left into `parts` equal shares, and returns a separate budget of one share.
    #[must_use]
    pub fn share(&self, parts: usize) -> Self {
        let room = Room { findings: self.left.findings / parts, text: self.left.text / parts };
        Self { is_spent: self.is_spent, ..Self::of(room) }
    }

    /// Returns a collector that adds faults to `list`, and counts them against this budget.
    pub fn paying_for<'a>(&'a mut self, list: &'a mut Vec<Fault>) -> Faults<'a> {
        Faults { list, budget: self, only_first: None }
    }

    /// Counts findings that were made elsewhere against this budget, and returns those that fit.
    pub fn keep(&mut self, mut findings: Vec<Finding>) -> Vec<Finding> {
        if self.is_spent {
            return Vec::new();
        }
        if let Some(last) = findings.iter().position(|finding| !self.pay(finding)) {
            findings.truncate(last + 1);
            let Finding { file, line, column, .. } = findings.remove(last);
            findings.push(Finding { file, line, column, ..self.notice() });
        }
        findings
    }

    const fn of(room: Room) -> Self {
        Self { whole: room, left: room, is_spent: false }
    }

    fn pay(&mut self, finding: &Finding) -> bool {
        let text = self.left.text.checked_sub(finding.path.len() + finding.message.len());
        match self.left.findings.checked_sub(1).zip(text) {
            Some((findings, text)) => self.left = Room { findings, text },
            None => self.is_spent = true,
        }
        !self.is_spent
    }

    fn notice(&self) -> Finding {
        let Room { findings, text } = self.whole;
        let message = format!(
            "the check stopped at its limit of {findings} findings, or {} MiB of them; fix these first",
            text >> 20
        );
        Finding::new(Code::LimitExceeded, "", message)
    }
}

impl Faults<'_> {
    /// Keeps only the earliest error in the text whose code `matters`.
    #[must_use]
    pub fn only_first(self, matters: fn(Code) -> bool) -> Self {
        Self { only_first: Some(matters), ..self }
    }

    /// Whether nothing more will be kept, so that a checker may stop.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.budget.is_spent && self.list.last().is_some_and(|last| last.finding.is_error())
    }

    /// Adds a fault at a pointer and a byte offset.
    #[cold]
    pub fn add(&mut self, code: Code, path: impl Display, offset: usize, message: impl Display) {
        if self.is_full() || !self.wants(code, offset) {
            return;
        }
        // A pointer holds keys of the input, which may be longer than any budget.
        let mut pointer = Bounded(String::with_capacity(64));
        if write!(pointer, "{path}").is_err() {
            self.budget.is_spent = true;
            return self.list.push(Fault { offset, finding: self.budget.notice() });
        }
        pointer.0.shrink_to_fit();
        self.push(Fault { offset, finding: Finding::new(code, pointer.0, message.to_string()) });
    }

    /// Adds a fault whose pointer and message are already formatted.
    pub fn push(&mut self, fault: Fault) {
        if self.only_first.is_some() {
            if fault.finding.is_error() && self.wants(fault.finding.code, fault.offset) {
                *self.list = vec![fault];
            }
        } else if self.budget.is_spent {
            let is_first_error = fault.finding.is_error() && !self.is_full();
            self.list.extend(is_first_error.then_some(fault));
        } else if self.budget.pay(&fault.finding) {
            self.list.push(fault);
        } else {
            self.list.push(Fault { finding: self.budget.notice(), ..fault });
        }
    }

    fn wants(&self, code: Code, offset: usize) -> bool {
        let is_earlier = || self.list.first().is_none_or(|first| offset < first.offset);
        self.only_first.is_none_or(|matters| matters(code) && is_earlier())
    }
}

/// A pointer that refuses to grow past the whole budget.
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MOST_TEXT {
            return Err(fmt::Error);
        }
        self.0.push_str(text);
        Ok(())
    }
}
