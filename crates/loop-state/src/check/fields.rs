//! The record's shape, and rules 1 to 4.

use loop_json::Pointer;
use loop_schema::check::{Fault, Faults};
use loop_schema::wire::is_blank;
use loop_schema::{Code, Severity, Timestamp};

use super::evidence::{self, Audit};
use super::faults::{Verdict, text_of};
use super::misplaced;
use super::restricted::Scan;
use crate::Document;
use crate::claims::{is_placeholder, owner_fault};
use crate::document::OUTER_KEY;
use crate::fields::Need::{
    self, Date, Entries, Evidence, LastRun, Mitigation, NextAction, NextStep, Owner, Reason, Text,
};
use crate::fields::{FIELDS, Fields, RISKS};
use crate::reference::Itself;
use crate::tree::{Node, nearest_name};

const CUT: &str = "YAML took the `#` for a comment, so put quotes around the text";

pub(super) fn check(
    document: &Document,
    scan: &Scan<'_>,
    audit: Option<Audit<'_>>,
    faults: &mut Faults<'_>,
) {
    if let Some(key) = document.stray_outer_key() {
        let message = "the record's outer key is not `loop_state`; rename the key to `loop_state`, or remove it";
        return faults.add(Code::InvalidState, "", key.span().start, message);
    }
    let mut checker = FieldChecker { document, itself: document.itself(), scan, audit, faults };
    if !document.base().is_empty() {
        checker.unknown(&document.root, &[(OUTER_KEY, Text)], &Pointer::Root(""));
    }
    checker.mapping(document.record(), FIELDS, &Pointer::Root(document.base()));
}

struct FieldChecker<'a, 'f> {
    document: &'a Document,
    itself: Itself<'a>,
    scan: &'a Scan<'a>,
    audit: Option<Audit<'a>>,
    faults: &'a mut Faults<'f>,
}

impl FieldChecker<'_, '_> {
    fn mapping(&mut self, node: &Node, fields: Fields, at: &Pointer<'_>) {
        if self.faults.is_full() {
            return;
        }
        if !node.is_map() {
            let names: Vec<_> = fields.iter().take(3).map(|(name, _)| *name).collect();
            let message = format!(
                "{} is {}; write a mapping, with keys such as `{}`",
                at.field(),
                node.type_name(),
                names.join("`, `")
            );
            return self.faults.add(Code::InvalidState, at, node.span().start, message);
        }
        self.unknown(node, fields, at);
        for &(name, need) in fields {
            let at = Pointer::Key(at, name);
            let (verdict, offset) =
                (self.field(node.get(name), name, need, &at), node.place_of(name));
            match (verdict, self.cut_off(node, name)) {
                (Err((code, message)), Some(_)) => {
                    self.faults.add(code, at, offset, format_args!("{message}; {CUT}"))
                }
                (Err((code, message)), None) => self.faults.add(code, at, offset, message),
                // The truncated value is valid, but `Review PR #218` and `Review PR #219` would be
                // the same item.
                (Ok(()), Some('0'..='9')) => {
                    let mut fault = Fault::new(Code::InvalidState, at, offset, CUT);
                    fault.finding.severity = Severity::Warning;
                    self.faults.push(fault)
                }
                (Ok(()), _) => {}
            }
        }
    }

    fn unknown(&mut self, node: &Node, fields: Fields, at: &Pointer<'_>) {
        let names = || fields.iter().map(|(name, _)| *name);
        let is_top = [&self.document.root, self.document.record()]
            .into_iter()
            .any(|top| std::ptr::eq(top, node));
        let meant = if is_top { misplaced::meant_at_top } else { misplaced::meant_in_entry };
        for (key, value) in
            node.members().iter().filter(|(key, _)| names().all(|name| key.text() != Some(name)))
        {
            let at = self.scan.printable(key).map_or(*at, |name| Pointer::Key(at, name));
            if let Some(name) = meant(key, value) {
                let message = format_args!(
                    "nothing reads this field; move what it holds to `{name}`, at the same level as `loop_id`"
                );
                self.faults.add(Code::MisplacedField, at, key.span().start, message);
                continue;
            }
            let nearest = nearest_name(key.spelling().unwrap_or_default(), names())
                .map_or("", |(_, name)| name);
            let message =
                format_args!("the contract has no such field; the nearest name is `{nearest}`");
            self.faults.add(Code::UnknownField, at, key.span().start, message);
        }
    }

    fn field(&mut self, value: Option<&Node>, name: &str, need: Need, at: &Pointer<'_>) -> Verdict {
        let text = || value.map_or(Ok(""), |value| text_of(value, name));
        let unless = |broken: bool, code, message: &str| {
            if broken { Err((code, message.to_owned())) } else { Ok(()) }
        };
        match need {
            Entries(fields) => self.list(value, name, fields, at),
            Evidence => evidence::check(value, self.itself, self.audit),
            LastRun if value.is_none() => Ok(()),
            Text | Date if is_blank(text()?) => {
                Err((Code::InvalidState, format!("`{name}` is missing or blank; fill it in")))
            }
            Text => Ok(()),
            Date | LastRun => Timestamp::read_unambiguous(text()?)
                .map(drop)
                .map_err(|error| (Code::InvalidState, format!("`{name}`: {}", error.message()))),
            NextStep => unless(
                is_placeholder(text()?),
                Code::MissingNextAction,
                "open work has no `next_action`; say what comes next",
            ),
            NextAction => unless(
                is_placeholder(text()?) && self.document.list("stop_conditions_met").is_empty(),
                Code::MissingNextAction,
                "no stop condition is met, so say in `next_action` what the next run does first",
            ),
            Reason => unless(
                is_placeholder(text()?),
                Code::MissingReason,
                "the escalation has no `reason`; say why the loop cannot settle it",
            ),
            Owner => owner_fault(text()?, self.itself.loop_id)
                .map_or(Ok(()), |message| Err((Code::MissingOwner, message.into()))),
            Mitigation => unless(
                is_blank(text()?),
                Code::MissingMitigation,
                "the risk has no `mitigation`; write \"none yet\" if that is so",
            ),
        }
    }

    fn list(
        &mut self,
        value: Option<&Node>,
        name: &str,
        fields: Fields,
        at: &Pointer<'_>,
    ) -> Verdict {
        match value {
            None if name == RISKS.name => Err((
                Code::MissingRiskList,
                format!(
                    "`{name}` is missing; list the open risks, or write [] to claim that there is none"
                ),
            )),
            None => Ok(()),
            Some(list) if !list.is_list() => Err((
                Code::InvalidState,
                format!(
                    "`{name}` must be a list, not {}; start each entry with `- {}:`, or write []",
                    list.type_name(),
                    fields[0].0
                ),
            )),
            Some(list) if name == RISKS.name && list.items().is_empty() => Err((
                Code::EmptyRiskList,
                "an empty list claims that nothing is unhandled; have that reviewed".into(),
            )),
            Some(list) => {
                for (index, entry) in list.items().iter().enumerate() {
                    self.mapping(entry, fields, &Pointer::Index(at, index));
                }
                Ok(())
            }
        }
    }

    /// The character after a `#` that cut an unquoted value short, such as the `2` of `PR #218`.
    fn cut_off(&self, node: &Node, name: &str) -> Option<char> {
        let (key, value) = node.member(name)?;
        let text = &self.document.text;
        let parts = value
            .items()
            .iter()
            .chain([value, key])
            .filter(|part| !part.is_list() && !part.is_map());
        let ends = parts
            .filter_map(|part| text.split_at_checked(part.span().end))
            .filter(|(written, _)| !written.ends_with(['"', '\'']));
        let comments = ends
            .filter_map(|(_, rest)| rest.trim_start_matches([' ', '\t', ':']).strip_prefix('#'));
        comments.filter_map(|comment| comment.chars().next()).find(|first| first.is_alphanumeric())
    }
}
