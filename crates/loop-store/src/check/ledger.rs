//! Where the faults of a check are kept, each with the file that it belongs to.

use std::fmt::Display;
use std::sync::Arc;

use loop_json::Pointer;
use loop_schema::check::{Budget, Fault, Faults, locate};
use loop_schema::{Code, Finding};

/// What is being checked, and why.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A whole store, so a reference to a row that the vault lacks is an error.
    Store,
    /// A whole records folder, in which an `on_wake` loop needs no edge from its source.
    Folder,
    /// Some records, whose references may lead to a store.
    Records,
    /// Records to seed. One with an error is not written, so it cannot conflict with another.
    Seeding,
}

/// Where a record comes from.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// It is the whole of one of the files that are checked together.
    File(usize),
    /// It is an item of a bucket of the one store that is checked.
    Row(&'a Pointer<'a>, usize),
}

impl<'a> Origin<'a> {
    pub(super) fn pointer(self) -> Pointer<'a> {
        match self {
            Self::File(_) => Pointer::Root(""),
            Self::Row(bucket, index) => Pointer::Index(bucket, index),
        }
    }

    fn file(self) -> usize {
        match self {
            Self::File(file) => file,
            Self::Row(..) => 0,
        }
    }
}

/// The origin of a fault in a store that belongs to no row.
pub(super) const STORE: Origin<'static> = Origin::File(0);

pub(super) struct Ledger<'b> {
    pub(super) purpose: Purpose,
    pub(super) budget: &'b mut Budget,
    files: Vec<Vec<Fault>>,
}

impl<'b> Ledger<'b> {
    pub(super) fn new(purpose: Purpose, files: usize, budget: &'b mut Budget) -> Self {
        Self { purpose, budget, files: (0..files).map(|_| Vec::new()).collect() }
    }

    pub(super) fn of(&mut self, origin: Origin<'_>) -> Faults<'_> {
        self.budget.paying_for(&mut self.files[origin.file()])
    }

    /// Adds a fault at a path below a record.
    pub(super) fn report(
        &mut self,
        origin: Origin<'_>,
        code: Code,
        below: impl Display,
        offset: usize,
        message: impl Display,
    ) {
        self.of(origin).add(code, format_args!("{}{below}", origin.pointer()), offset, message);
    }

    /// Whether the check can stop because it has reached its limit. Seeding must still decide on
    /// each record.
    pub(super) fn is_closed(&self) -> bool {
        self.budget.is_spent() && self.purpose != Purpose::Seeding
    }

    /// Whether a record claims its id and its occurrence, so that later records count as
    /// duplicates.
    pub(super) fn holds_claims(&self, origin: Origin<'_>) -> bool {
        self.purpose != Purpose::Seeding
            || !self.files[origin.file()].iter().any(|fault| fault.finding.is_error())
    }

    /// The findings of one file, in the order of its text.
    pub(super) fn findings(
        &mut self,
        file: usize,
        text: &str,
        name: Option<Arc<str>>,
    ) -> Vec<Finding> {
        let mut findings = locate(text, std::mem::take(&mut self.files[file]));
        findings.iter_mut().for_each(|finding| finding.file.clone_from(&name));
        findings
    }
}
