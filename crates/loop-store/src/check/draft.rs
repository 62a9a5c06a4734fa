//! Checking a loop that is not stored yet, and building the request to create it.

mod request;

use loop_json::{Json, Pointer};
use loop_rrule::TASK_LOOP_RRULE_ENABLED;
use loop_schema::check::{Budget, check_draft, locate};
use loop_schema::{Code, Error, Finding, LoopStatus, RecordKind, Result, Scope};
use serde_json::value::RawValue;

use super::bindings::check_bindings;
use super::files::parse_record;
use super::ids::{stem, stem_collision};
use super::noted::Noted;
use super::times::{Timing, add_errors, check_times};
use crate::View;
use request::check_body;
pub use request::{CreateKind, CreateProposal};

/// Which features the Knowtation server has enabled. It affects only the check of a new loop.
///
/// ```
/// let mut posture = loop_store::Posture::default();
/// assert!(!posture.rrule_enabled);
/// posture.rrule_enabled = true;
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Posture {
    /// Whether a proposed loop may have an `rrule` recurrence. The default is
    /// [`TASK_LOOP_RRULE_ENABLED`].
    pub rrule_enabled: bool,
}

impl Default for Posture {
    fn default() -> Self {
        Self { rrule_enabled: TASK_LOOP_RRULE_ENABLED }
    }
}

impl View {
    /// Every reason why Knowtation would refuse to create this loop in this vault, and every
    /// problem that `check` would then find in it. References to other records are not checked.
    ///
    /// The loop may omit the fields that Knowtation fills in, and may be wrapped in a request's
    /// body. An id is taken if any row has it, even one that the caller cannot see.
    ///
    /// ```
    /// # use loop_store::{Code, Posture, Scopes, Store};
    /// let draft = r#"{
    ///     "loop_id": "loop_school_trip", "kind": "personal", "scope": "personal",
    ///     "title": "Another trip", "workspace_id": "home", "recurrence": {"kind": "manual"},
    ///     "timezone": "UTC", "boundary_policy": "observe_only"
    /// }"#;
    /// let view = Store::starter()?.view("default", Scopes::default())?;
    /// let findings = view.check_proposed(draft, Posture::default())?;
    /// assert_eq!((findings.len(), findings[0].code), (1, Code::TaskLoopLineageConflict));
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::ParseError`] or [`Code::LimitExceeded`] if the text cannot be read.
    pub fn check_proposed(&self, json: &str, posture: Posture) -> Result<Vec<Finding>> {
        Ok(self.review(&Draft::parse(json)?, posture).0)
    }

    /// The request that asks Knowtation to create a loop. `json` is as for
    /// [`check_proposed`](Self::check_proposed).
    ///
    /// ```
    /// # use loop_store::{Posture, Scopes, Store};
    /// let draft = r#"{
    ///     "loop_id": "loop_plants", "kind": "personal", "scope": "personal",
    ///     "title": "Water the plants", "workspace_id": "home", "recurrence": {"kind": "manual"},
    ///     "timezone": "UTC", "boundary_policy": "observe_only"
    /// }"#;
    /// let view = Store::starter()?.view("default", Scopes::default())?;
    /// let body = serde_json::to_value(view.propose_create(draft, Posture::default())?)?;
    /// assert_eq!(body["proposal_kind"], "task_loop_create");
    /// assert_eq!(body["loop"]["loop_id"], "loop_plants");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::TaskScopeDenied`] for a scope that the caller cannot see. Otherwise the errors of
    /// `check_proposed`, or one of its findings. Missing authority is reported first, then invalid
    /// fields, then a taken id.
    pub fn propose_create(&self, json: &str, posture: Posture) -> Result<CreateProposal> {
        let draft = Draft::parse(json)?;
        if let Some(scope) = draft.scope().filter(|&scope| !self.scopes.contains(scope)) {
            let message =
                format!("you cannot see the scope {scope}; check the role, or choose another");
            return Err(Error::new(Code::TaskScopeDenied, "scope", message));
        }
        let (findings, errors) = self.review(&draft, posture);
        let rank = |finding: &&Finding| {
            let code = finding.code;
            (code != Code::TaskClassroomAuthorityRequired, code == Code::TaskLoopLineageConflict)
        };
        if let Some(finding) = findings.iter().filter(|found| found.is_error()).min_by_key(rank) {
            return Err(draft.refusal(finding, errors));
        }
        let own = || format!("Create the loop {}.", draft.text("loop_id"));
        let intent = draft.body.and_then(|body| body.get("intent")?.as_str());
        let task_loop = RawValue::from_string(draft.json.compact())
            .map_err(|error| Error::new(Code::InvalidRecord, "loop", error.to_string()))?;
        let intent = intent.map_or_else(own, String::from);
        let external_ref = draft.body.and_then(|body| body.members()?.parsed("external_ref"));
        Ok(CreateProposal {
            proposal_kind: CreateKind::TaskLoopCreate,
            intent,
            task_loop,
            external_ref,
        })
    }

    /// The findings. Those that are not about the draft's shape are also returned as errors.
    fn review(&self, draft: &Draft<'_>, posture: Posture) -> (Vec<Finding>, Vec<Error>) {
        let (mut list, mut budget) = (Vec::new(), Budget::default());
        let faults = &mut budget.paying_for(&mut list);
        let mut errors = Vec::new();
        if draft.body.is_none_or(|body| check_body(body, faults)) {
            let at = Pointer::Root(draft.pointer());
            check_draft(draft.json, &at, faults);
            check_bindings(draft.json, &at, faults);
            if let Some(members) = draft.json.members() {
                check_times(RecordKind::Loop, &Noted::of(RecordKind::Loop, &members), &at, faults);
                errors = draft.schedule_errors(&Timing::of(&members), posture);
                errors.extend(draft.refusals().chain(self.id_conflict(&draft.text("loop_id"))));
                add_errors(&errors, draft.json, &at, faults);
            }
        }
        (locate(draft.source, list), errors)
    }

    /// Reports a new loop's id if it is taken, or if its instances would get the same ids as
    /// another loop's.
    fn id_conflict(&self, id: &str) -> Option<Error> {
        if self.vault.has_id(RecordKind::Loop, id) {
            let message = "the vault has a loop with this id already; choose another";
            return Some(fault(Code::TaskLoopLineageConflict, "loop_id", message));
        }
        let own = stem(id)?;
        let rows = self.vault.bucket(RecordKind::Loop)?.iter_items().filter_map(Json::members);
        let visible =
            rows.filter(|row| row.parsed("scope").is_some_and(|it| self.scopes.contains(it)));
        let other =
            visible.filter_map(|row| row.string("loop_id")).find(|it| stem(it) == Some(own))?;
        Some(fault(Code::TaskIdCollision, "loop_id", &stem_collision(&other)))
    }
}

/// A proposed loop, and the body of the request that holds it, if one does.
struct Draft<'a> {
    source: &'a str,
    body: Option<Json<'a>>,
    json: Json<'a>,
}

impl<'a> Draft<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let (source, root) = parse_record(text)?;
        let inner = root.get("loop");
        // A loop may have unknown fields of any name, but a request to create one has no `loop_id`.
        let is_body = match root.get("loop_id") {
            Some(_) => root.get("proposal_kind").is_some() && root.get("recurrence").is_none(),
            None => inner.or(root.get("proposal_kind")).is_some(),
        };
        let (body, json) = if is_body { (Some(root), inner.unwrap_or(root)) } else { (None, root) };
        Ok(Self { source, body, json })
    }

    fn pointer(&self) -> &'static str {
        self.body.map_or("", |_| "/loop")
    }

    fn text(&self, field: &str) -> String {
        self.json.get(field).and_then(Json::as_str).unwrap_or_default().into()
    }

    fn scope(&self) -> Option<Scope> {
        self.text("scope").parse().ok()
    }

    /// Why Knowtation would refuse a loop that is valid as a record.
    fn refusals(&self) -> impl Iterator<Item = Error> + use<> {
        let status = self.text("status").parse().ok();
        let inactive =
            status.filter(|status: &LoopStatus| *status != LoopStatus::Active).map(|_| {
                let message = "a new loop must be `active`; change `status`, or leave it out";
                fault(Code::InvalidRecord, "status", message)
            });
        let is_shared = self.scope().is_some_and(|scope| scope != Scope::Personal);
        let classroom = (is_shared && self.text("kind") == "assignment").then(|| {
            let message = "a recurring assignment outside the personal scope needs classroom authority, which does not exist yet; make it personal";
            fault(Code::TaskClassroomAuthorityRequired, "scope", message)
        });
        inactive.into_iter().chain(classroom)
    }

    fn schedule_errors(&self, timing: &Timing<'_>, posture: Posture) -> Vec<Error> {
        let mut errors = timing.errors();
        let field = |name| timing.recurrence?.get(name)?.as_str();
        if field("kind").is_none_or(|kind| kind != "rrule") {
            return errors;
        }
        if !posture.rrule_enabled {
            errors.retain(|error| !error.pointer().is_some_and(|it| it.starts_with("/recurrence")));
            let message = "`rrule` loops are not enabled for proposals; use `cron` or `interval`, or enable them";
            errors.push(
                Error::new(Code::RruleNotEnabled, "kind", message).with_pointer("/recurrence/kind"),
            );
        } else {
            errors.extend(field("rrule").and_then(|rule| misspelled_rule(&rule)));
        }
        errors
    }

    /// Converts a finding to an error, restoring the detail and the suggestion of its original
    /// error.
    fn refusal(&self, finding: &Finding, errors: Vec<Error>) -> Error {
        let Finding { code, path, message, .. } = finding;
        let known = errors.into_iter().find(|it| (it.code(), it.message()) == (*code, message));
        let error = known.unwrap_or_else(|| {
            let below = path.strip_prefix(self.pointer()).unwrap_or(path);
            Error::new(*code, below.split('/').nth(1).unwrap_or("loop"), message)
        });
        error.with_pointer(path).at_line(finding.line.unwrap_or(1), finding.column.unwrap_or(1))
    }
}

/// Knowtation is stricter than we are about how a rule is spelled.
fn misspelled_rule(rule: &str) -> Option<Error> {
    let (name, message) = rule.split(';').find_map(|part| {
        let (name, value) = part.split_once('=')?;
        if name.ends_with(char::is_whitespace) {
            return Some((name, "Knowtation refuses a space before `=` in a rule; remove it"));
        }
        let is_frequency = name.trim().eq_ignore_ascii_case("FREQ");
        (is_frequency && value.bytes().any(|byte| byte.is_ascii_lowercase()))
            .then_some((name, "Knowtation needs the value of FREQ in upper case; change it"))
    })?;
    let error = Error::new(Code::InvalidRrule, name.trim().to_uppercase(), message);
    let respelled = rule.replace(char::is_whitespace, "").to_uppercase();
    Some(error.with_pointer("/recurrence/rrule").with_suggestion(respelled))
}

fn fault(code: Code, field: &str, message: &str) -> Error {
    Error::new(code, field, message).with_pointer(format!("/{field}"))
}
