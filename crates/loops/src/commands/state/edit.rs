//! The commands that change a record in place.

use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use loop_schema::{Code, Error, NonBlank, Result, Timestamp, inert};
use loop_state::internal::open_counts;
use loop_state::{Checker, Document, Evidence, NextRun};

use super::{given, policy};
use crate::args::state::{Edit, Target};
use crate::context::Context;
use crate::output::{Status, counted, note};

pub(super) fn edit(context: &Context, edit: &Edit) -> Result<Status> {
    let Target { file, keep_last_run, policies } = target(edit);
    if file.as_os_str() == "-" {
        let message = "an edit changes a file in place, so name one instead of `-`";
        return Err(Error::new(Code::Usage, "file", message));
    }
    let (policy, now) = (policy(policies)?, Timestamp::try_from(context.now)?);
    // A `--now` in the past must not make a valid `last_run` appear to be in the future.
    let latest = context.now.max(SystemTime::now().into());
    let mut notes = Vec::new();
    let record = loop_repo::edit_state(file, |last| {
        let run = last.next_run(now.clone(), &policy).now(latest);
        let run = step(if *keep_last_run { run.keep_last_run() } else { run }, edit)?;
        notes = run.notes().to_vec();
        run.write()
    })?;
    notes.iter().for_each(note);

    let findings = Checker::new().policy(&policy).check(&record);
    if let errors @ 1.. = findings.iter().filter(|found| found.is_error()).count() {
        note(format_args!(
            "the record still has {}; `loops check` shows where",
            counted(errors, "error")
        ));
    }
    context.output.answer(&record.withheld(&policy), |out| report(out, file, &record))
}

fn target(edit: &Edit) -> &Target {
    match edit {
        Edit::Start { target, .. }
        | Edit::Done { target, .. }
        | Edit::Escalate { target, .. }
        | Edit::Risk { target, .. }
        | Edit::Learn { target, .. }
        | Edit::Drop { target, .. }
        | Edit::Rename { target, .. }
        | Edit::Next { target, .. }
        | Edit::Stop { target, .. }
        | Edit::Reopen { target, .. } => target,
    }
}

fn step<'a>(run: NextRun<'a>, edit: &Edit) -> Result<NextRun<'a>> {
    let text = |text, name| given::<NonBlank>(text, name, Code::InvalidState);
    Ok(match edit {
        Edit::Start { item, next, .. } => {
            run.progress(text(item, "ITEM")?, given(next, "--next", Code::MissingNextAction)?)
        }
        Edit::Done { item, evidence, .. } => {
            run.complete(text(item, "ITEM")?, Evidence::new(evidence)?)
        }
        Edit::Escalate { item, reason, owner, .. } => run.escalate(
            text(item, "ITEM")?,
            given(reason, "--reason", Code::MissingReason)?,
            given(owner, "--owner", Code::MissingOwner)?,
        ),
        Edit::Risk { risk, mitigation, .. } => run
            .risk(text(risk, "RISK")?, given(mitigation, "--mitigation", Code::MissingMitigation)?),
        Edit::Learn { note, .. } => run.learn(text(note, "NOTE")?),
        Edit::Drop { item, reason, .. } => {
            let item = text(item, "ITEM")?;
            run.require(&item).retire(item, given(reason, "--reason", Code::MissingReason)?)
        }
        Edit::Rename { old, new, .. } => run.rename(text(old, "OLD")?, text(new, "NEW")?),
        Edit::Next { text, .. } => run.next_action(given(text, "TEXT", Code::MissingNextAction)?),
        Edit::Stop { condition, evidence, .. } => {
            run.meet(text(condition, "CONDITION")?, Evidence::new(evidence)?)
        }
        Edit::Reopen { reason, next, .. } => run.reopen(
            given(reason, "--reason", Code::MissingReason)?,
            given(next, "--next", Code::MissingNextAction)?,
        ),
    })
}

/// The counts show at once if an item was mistyped, and so left its entry open.
fn report(out: &mut dyn Write, file: &Path, record: &Document) -> io::Result<()> {
    let [work, escalations, risks] = open_counts(record);
    let (escalations, risks) = (counted(escalations, "escalation"), counted(risks, "risk"));
    writeln!(
        out,
        "Updated {}: {work} in progress, {escalations}, {risks}.",
        inert(&file.to_string_lossy())
    )
}
