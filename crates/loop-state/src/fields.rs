//! The fields of the record. The checker and the edits work from this one list.

use Need::{
    Date, Entries, Evidence, LastRun, Mitigation, NextAction, NextStep, Owner, Reason, Text,
};

/// Names, in the contract's order, and what each value must be.
pub(crate) type Fields = &'static [(&'static str, Need)];

#[derive(Clone, Copy)]
pub(crate) enum Need {
    Text,
    Date,
    LastRun,
    Evidence,
    NextStep,
    NextAction,
    Reason,
    Owner,
    Mitigation,
    Entries(Fields),
}

/// A list of the record, and the fields of its entries. The first field is the entry's text.
#[derive(Clone, Copy)]
pub(crate) struct List {
    pub(crate) name: &'static str,
    pub(crate) fields: Fields,
}

pub(crate) const COMPLETED: List = list("completed", &[("item", Text), ("evidence", Evidence)]);
pub(crate) const IN_PROGRESS: List =
    list("in_progress", &[("item", Text), ("next_action", NextStep)]);
pub(crate) const ESCALATED: List =
    list("escalated", &[("item", Text), ("reason", Reason), ("owner", Owner)]);
pub(crate) const LESSONS: List = list("lessons_learned", &[("date", Date), ("note", Text)]);
pub(crate) const STOPS: List =
    list("stop_conditions_met", &[("condition", Text), ("evidence", Evidence)]);
pub(crate) const RISKS: List =
    list("unresolved_risks", &[("risk", Text), ("mitigation", Mitigation)]);

pub(crate) const LISTS: [List; 6] = [COMPLETED, IN_PROGRESS, ESCALATED, LESSONS, STOPS, RISKS];

/// The lists that may not lose an entry.
pub(crate) const OPEN: [List; 3] = [IN_PROGRESS, ESCALATED, RISKS];

pub(crate) const FIELDS: Fields = &[
    ("loop_id", Text),
    ("last_run", LastRun),
    ("current_goal", Text),
    (COMPLETED.name, Entries(COMPLETED.fields)),
    (IN_PROGRESS.name, Entries(IN_PROGRESS.fields)),
    (ESCALATED.name, Entries(ESCALATED.fields)),
    (LESSONS.name, Entries(LESSONS.fields)),
    (STOPS.name, Entries(STOPS.fields)),
    (RISKS.name, Entries(RISKS.fields)),
    ("next_action", NextAction),
];

/// The names of the record's fields.
pub fn field_names() -> impl Iterator<Item = &'static str> {
    names(FIELDS)
}

pub(crate) fn names(fields: Fields) -> impl Iterator<Item = &'static str> {
    fields.iter().map(|(name, _)| *name)
}

const fn list(name: &'static str, fields: Fields) -> List {
    List { name, fields }
}

#[cfg(all(test, feature = "yaml"))]
mod tests {
    use super::*;
    use crate::{Checker, Document, LoopState};

    /// A record with every field of the list reads into the types with nothing left over.
    #[test]
    fn the_types_have_the_same_fields() {
        fn sample(fields: Fields) -> serde_json::Value {
            let value = |need| match need {
                Entries(fields) => vec![sample(fields)].into(),
                Date | LastRun => "2026-01-01".into(),
                Evidence => "pr:1".into(),
                _ => serde_json::Value::from("Ana"),
            };
            fields.iter().map(|&(name, need)| (name, value(need))).collect()
        }
        let mut record = sample(FIELDS);
        record["loop_id"] = "loop_a".into();
        let state: LoopState = serde_json::from_value(record.clone()).expect("the types take it");
        assert_eq!(serde_json::to_value(&state).ok(), Some(record));
        assert_eq!(format!("{state:?}").matches("extra: {}").count(), 7);
        let template = Document::parse(&crate::template(&state.loop_id)).expect("it parses");
        assert!(field_names().all(|name| template.record().member(name).is_some()));
        assert!(
            Checker::new()
                .check(&template)
                .iter()
                .all(|found| found.code != crate::Code::UnknownField)
        );
    }
}
