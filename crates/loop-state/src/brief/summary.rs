//! The facts of a brief.

use std::cmp::Reverse;

use loop_schema::Timestamp;
use loop_schema::wire::is_blank;
use serde::Serialize;

use crate::check::Scan;
use crate::fields::{COMPLETED, OPEN, STOPS};
use crate::next_run::is_rename;
use crate::tree::Node;
use crate::{Document, Policy};

/// How many completed items, and how many lessons, are shown.
const LATEST: usize = 5;

pub(super) const WITHHELD: &str = "withheld: restricted content";

macro_rules! summary {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)+ })+) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, Eq, Serialize)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)+
        }
    )+};
}

summary! {
    /// Where a loop stands. A value that is absent or blank is null, and one that is restricted reads
    /// "withheld: restricted content".
    Summary {
        /// The loop.
        loop_id: Option<String>,
        /// When it last ran, as the record spells it.
        last_run: Option<String>,
        /// What it is working toward.
        current_goal: Option<String>,
        /// What the next run does first.
        next_action: Option<String>,
        /// Why the loop may stop.
        stop_conditions_met: Vec<StopConditionSummary>,
        /// The work that is open.
        in_progress: Vec<InProgressSummary>,
        /// What was handed to a person or a role.
        escalated: Vec<EscalationSummary>,
        /// What is known to be unhandled.
        unresolved_risks: Vec<RiskSummary>,
        /// The last five completed items, newest first.
        completed: Vec<CompletedSummary>,
        /// How many more the record has.
        earlier_completed: usize,
        /// The five latest lessons, newest first, without those that only account for a rename.
        lessons_learned: Vec<LessonSummary>,
        /// How many more the record has.
        earlier_lessons: usize,
    }

    /// A reason to stop that the record claims has come true.
    StopConditionSummary {
        /// The condition.
        condition: Option<String>,
        /// What the record cites.
        evidence: Vec<String>,
        /// Whether that holds no reference.
        unproven: bool,
    }

    /// Work that is open.
    InProgressSummary {
        /// The work.
        item: Option<String>,
        /// Its next step.
        next_action: Option<String>,
    }

    /// A matter that was handed on.
    EscalationSummary {
        /// The matter.
        item: Option<String>,
        /// Why it was handed on.
        reason: Option<String>,
        /// Who answers for it.
        owner: Option<String>,
    }

    /// Something that is known to be unhandled.
    RiskSummary {
        /// The risk.
        risk: Option<String>,
        /// What is done about it.
        mitigation: Option<String>,
    }

    /// Work that the record claims is done.
    CompletedSummary {
        /// The work.
        item: Option<String>,
        /// What the record cites.
        evidence: Vec<String>,
        /// Whether that holds no reference.
        unproven: bool,
    }

    /// Something that later runs should know.
    LessonSummary {
        /// When it was learnt.
        date: Option<String>,
        /// The lesson.
        note: Option<String>,
    }
}

impl Document {
    /// Summarises as much of the record as can be read, even if it has errors.
    ///
    /// ```
    /// # use loop_state::{Document, Policy};
    /// let record = Document::parse(r#"{"escalated": [{"item": "Key expired", "owner": "Ana"}]}"#)?;
    /// let summary = record.summary(&Policy::default());
    /// assert_eq!(summary.escalated[0].owner.as_deref(), Some("Ana"));
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    pub fn summary(&self, policy: &Policy) -> Summary {
        let scan = Scan::new(&self.text, policy);
        let show = |value: &Node| {
            let text = value.spelling().filter(|text| !is_blank(text))?;
            Some(if scan.is_restricted(value) { WITHHELD } else { text }.to_owned())
        };
        let field = |entry: &Node, name| entry.get(name).and_then(show);
        // An entry that was written as a bare string by mistake is still shown.
        let first = |entry: &Node, name| show(entry.get(name).unwrap_or(entry));
        let evidence = |entry: &Node| {
            let value = entry.get("evidence").into_iter();
            value.flat_map(Node::one_or_many).filter_map(show).collect()
        };

        let (record, done, lessons) = (self.record(), self.list("completed"), self.lessons());
        let entries = |list| self.list(list).iter();
        let stops = entries("stop_conditions_met").map(|stop| StopConditionSummary {
            condition: first(stop, "condition"),
            evidence: evidence(stop),
            unproven: !self.proves(stop),
        });
        let work = entries("in_progress").map(|work| InProgressSummary {
            item: first(work, "item"),
            next_action: field(work, "next_action"),
        });
        let escalated = entries("escalated").map(|escalation| EscalationSummary {
            item: first(escalation, "item"),
            reason: field(escalation, "reason"),
            owner: field(escalation, "owner"),
        });
        let risks = entries("unresolved_risks").map(|risk| RiskSummary {
            risk: first(risk, "risk"),
            mitigation: field(risk, "mitigation"),
        });
        let completed = done.iter().rev().map(|done| CompletedSummary {
            item: first(done, "item"),
            evidence: evidence(done),
            unproven: !self.proves(done),
        });
        let learned = lessons.iter().map(|lesson| LessonSummary {
            date: field(lesson, "date"),
            note: first(lesson, "note"),
        });
        Summary {
            loop_id: field(record, "loop_id"),
            last_run: field(record, "last_run"),
            current_goal: field(record, "current_goal"),
            next_action: field(record, "next_action"),
            stop_conditions_met: stops.collect(),
            in_progress: work.collect(),
            escalated: escalated.collect(),
            unresolved_risks: risks.collect(),
            completed: completed.take(LATEST).collect(),
            earlier_completed: done.len().saturating_sub(LATEST),
            lessons_learned: learned.take(LATEST).collect(),
            earlier_lessons: lessons.len().saturating_sub(LATEST),
        }
    }

    /// The lessons, newest first: by date, and then by position in the list.
    fn lessons(&self) -> Vec<&Node> {
        let text = |lesson: &'_ Node, name| lesson.get(name).and_then(Node::text).map(String::from);
        let lessons = self.list("lessons_learned").iter().rev();
        let mut lessons: Vec<_> = lessons
            .filter(|lesson| !text(lesson, "note").is_some_and(|note| is_rename(&note)))
            .collect();
        lessons.sort_by_cached_key(|lesson| {
            Reverse(text(lesson, "date").and_then(|date| Timestamp::read_instant(&date).ok()))
        });
        lessons
    }
}

/// The number of entries in `in_progress`, `escalated` and `unresolved_risks`.
pub fn open_counts(record: &Document) -> [usize; 3] {
    OPEN.map(|list| record.list(list.name).len())
}

/// How many entries and references a record's [`Summary`] would hold.
pub fn summary_size(record: &Document) -> usize {
    let claims =
        record.list(STOPS.name).iter().chain(record.list(COMPLETED.name).iter().rev().take(LATEST));
    let claims =
        claims.map(|claim| 1 + claim.get("evidence").map_or(0, |cited| cited.items().len()));
    claims.chain(open_counts(record)).sum()
}
