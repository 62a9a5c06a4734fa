//! The arguments of `new`.

use std::num::NonZeroU32;
use std::ops::RangeInclusive;

use chrono::NaiveDate;
use clap::ArgGroup;
use loop_schema::{
    BoundaryPolicy, Code, Error, IntervalUnit, LoopStatus, MemoryLink, NonBlank, Result, Scope,
    TaskKind, Timestamp,
};
use loop_state::Stated;

use super::values::one_of;

#[derive(clap::Subcommand)]
pub(crate) enum New {
    New(Box<Record>),
}

/// Print a valid record for a new loop, or save it in a records folder
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loops new loop_triage --when 'every weekday at 7:30' --save -- ./triage.sh
  loops new loop_triage --when 'every weekday at 8:00' --save --replace
  loops new loop_swim --title Swimming --tz Europe/Berlin --rrule 'FREQ=WEEKLY;BYDAY=TU' --dtstart 2026-09-01T16:00 --skip 2026-10-19..2026-10-31 --until 2026-12-15
  loops new loop_rent --title 'Pay the rent' --tz Asia/Tokyo --every 1 --unit month --dtstart 2026-01-31T09:00
  loops new loop_backup --tz UTC --cron '30 2 * * *' --scope project --save

A time with no offset is a local time in --tz. Without --save nothing is written: hand the
record to `loops propose --create` or `loops seed --from`.")]
#[command(group(ArgGroup::new("schedule").args(["when", "rrule", "cron", "every", "wake_from", "manual"])))]
pub(crate) struct Record {
    /// loop_ and then lower-case letters, digits or underscores
    pub(crate) loop_id: String,
    /// What to call it [default: the words of the id]
    #[arg(long, value_name = "TEXT")]
    pub(crate) title: Option<NonBlank>,
    /// The IANA zone of its occurrences [default: this machine's]
    #[arg(long, value_name = "ZONE")]
    pub(crate) tz: Option<String>,
    #[command(flatten)]
    pub(crate) timing: Timing,
    #[command(flatten)]
    pub(crate) fields: Fields,
    #[command(flatten)]
    pub(crate) saving: Saving,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Saving")]
pub(crate) struct Saving {
    /// Write the loop and its first state record to the records folder, or to a new .loops
    #[arg(long)]
    pub(crate) save: bool,
    /// The goal of the state record [default: the title]
    #[arg(long, value_name = "TEXT", requires = "save")]
    pub(crate) goal: Option<NonBlank>,
    /// The first action of the state record [default: Start the first run]
    #[arg(long, value_name = "TEXT", requires = "save")]
    pub(crate) next: Option<Stated>,
    /// Change only what the other flags name in a loop that exists; it keeps its state and its runs
    #[arg(long, requires = "save")]
    pub(crate) replace: bool,
    /// The program and its arguments, to save as the command of the loop's job.yaml
    #[arg(last = true, requires = "save")]
    pub(crate) command: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Schedule")]
pub(crate) struct Timing {
    /// In English, such as 'every other Tuesday at 9:30'
    #[arg(long, value_name = "TEXT")]
    pub(crate) when: Option<String>,
    /// By a rule, such as FREQ=WEEKLY;BYDAY=MO; one outside the subset is rewritten
    #[arg(long, value_name = "RULE", requires = "dtstart")]
    pub(crate) rrule: Option<String>,
    /// By a five-field cron expression
    #[arg(long, value_name = "EXPRESSION")]
    pub(crate) cron: Option<String>,
    /// Every so many days, weeks or months
    #[arg(long, value_name = "N", requires_all = ["unit", "dtstart"])]
    pub(crate) every: Option<NonZeroU32>,
    /// The unit of --every
    #[arg(long, conflicts_with_all = ["when", "rrule", "cron", "wake_from", "manual"], value_parser = one_of::<IntervalUnit>(&["day", "week", "month"]))]
    pub(crate) unit: Option<IntervalUnit>,
    /// When this other loop wakes it
    #[arg(long, value_name = "LOOP_ID")]
    pub(crate) wake_from: Option<String>,
    /// Only on demand
    #[arg(long)]
    pub(crate) manual: bool,
    /// The start, as a local time such as 2026-09-01T16:00 [default with --when: the start of today]
    #[arg(long, value_name = "T", conflicts_with_all = ["cron", "wake_from", "manual"], value_parser = time)]
    pub(crate) dtstart: Option<Timestamp>,
    /// Local days on which a rule does not occur, both ends included; may be repeated
    #[arg(long, value_name = "DATE[..DATE]", value_parser = days)]
    pub(crate) skip: Vec<RangeInclusive<NaiveDate>>,
    /// The last time at which it may occur; a date lasts through that local day
    #[arg(long, value_name = "T", value_parser = time)]
    pub(crate) until: Option<Timestamp>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Other fields")]
pub(crate) struct Fields {
    /// What sort of work it is [default: personal]
    #[arg(long, value_parser = one_of::<TaskKind>(&["personal", "assignment", "mentor_checkin", "org_work_job"]))]
    pub(crate) kind: Option<TaskKind>,
    /// Who may see it [default: personal]
    #[arg(long, value_parser = one_of::<Scope>(&["personal", "project", "org"]))]
    pub(crate) scope: Option<Scope>,
    /// Whether it is running [default: active]
    #[arg(long, value_parser = one_of::<LoopStatus>(&["active", "paused", "cancelled"]))]
    pub(crate) status: Option<LoopStatus>,
    /// The workspace that it belongs to [default: ws-personal]
    #[arg(long, alias = "workspace-id", value_name = "ID")]
    pub(crate) workspace: Option<NonBlank>,
    /// How much an agent may do in one run [default: observe_only]
    #[arg(long, value_name = "POLICY", value_parser = one_of::<BoundaryPolicy>(&["observe_only", "draft_only", "propose_only", "execute_with_consent"]))]
    pub(crate) boundary_policy: Option<BoundaryPolicy>,
    /// The flow that an agent follows in each run
    #[arg(long, alias = "flow-id", value_name = "ID")]
    pub(crate) flow: Option<NonBlank>,
    /// A pointer to what the series remembers, such as note=note:trip; may be repeated
    #[arg(long, value_name = "KIND=REF", value_parser = memory_link)]
    pub(crate) memory_link: Vec<MemoryLink>,
    /// A graph that it takes part in; may be repeated
    #[arg(long, alias = "handoff-ref", value_name = "GRAPH_ID")]
    pub(crate) handoff: Vec<String>,
}

impl Timing {
    pub(crate) fn has_schedule(&self) -> bool {
        let texts = [&self.when, &self.rrule, &self.cron, &self.wake_from];
        texts.iter().any(|text| text.is_some()) || self.every.is_some() || self.manual
    }
}

fn time(text: &str) -> Result<Timestamp> {
    Timestamp::read(text.trim())
}

fn days(text: &str) -> Result<RangeInclusive<NaiveDate>> {
    let day = |text| {
        let day = time(text)?;
        day.wall().filter(|_| day.is_date()).map(|wall| wall.date()).ok_or_else(|| {
            usage("give a date with no time, as `2026-12-24`, or `2026-12-24..2027-01-02`")
        })
    };
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let days = day(first)?..=day(last)?;
    if days.is_empty() { Err(usage("the days end before they start; swap them")) } else { Ok(days) }
}

fn memory_link(text: &str) -> Result<MemoryLink> {
    let (kind, target) = text
        .split_once('=')
        .ok_or_else(|| usage("write it as KIND=REF, such as `note=note:trip`"))?;
    Ok(MemoryLink { kind: kind.parse()?, target: target.parse()? })
}

fn usage(message: &str) -> Error {
    Error::new(Code::Usage, "arguments", message)
}
