//! The arguments of `next`.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use clap::ArgGroup;
use loop_rrule::loop_recur::Dialect;

use super::values::instant;

/// Show the next occurrences of a loop, a phrase, a rule or a cron expression
#[derive(clap::Args)]
#[command(after_help = "Examples:
  loops next loop_weekly_checkin --after 2026-06-10
  loops next --when 'last Friday of the month at 5pm'
  loops next --rrule 'FREQ=MONTHLY;BYDAY=-1FR' --dtstart 2026-01-30T09:00 --tz Europe/Berlin
  loops next --rfc5545 --rrule 'FREQ=YEARLY;BYMONTH=11;BYDAY=4TH' --dtstart 2026-01-01T12:00 --tz UTC
  loops next --cron '30 7 * * MON-FRI' --tz America/Vancouver
  loops next --cron '0 15 10 ? * 6#3' --dialect quartz --tz UTC")]
#[command(group(ArgGroup::new("schedule").required(true).args(["target", "when", "rrule", "cron"])))]
pub(crate) struct Next {
    /// A loop's id, a file with one loop record, or - for stdin
    #[arg(value_name = "LOOP_ID|FILE|-", conflicts_with_all = ["dtstart", "tz", "exdate", "rfc5545"])]
    pub(crate) target: Option<PathBuf>,
    /// A schedule in English, such as 'every other Tuesday at 9:30'
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["rfc5545", "dialect"])]
    pub(crate) when: Option<String>,
    /// A rule, such as FREQ=WEEKLY;BYDAY=MO. With --rfc5545, any iCalendar text
    #[arg(long, value_name = "RULE")]
    pub(crate) rrule: Option<String>,
    /// The rule's start, with an offset, or as a local time in --tz [default with --when: the start of today]
    #[arg(long, value_name = "T", required_unless_present_any = ["target", "when", "cron", "rfc5545"])]
    pub(crate) dtstart: Option<String>,
    /// An occurrence of the rule to leave out, as a time or as a local date; may be repeated
    #[arg(long, value_name = "T")]
    pub(crate) exdate: Vec<String>,
    /// Read any rule or set of rules, and not just what a loop can store. --dtstart and --tz are
    /// then needed only for what the text lacks
    #[arg(long, requires = "rrule")]
    pub(crate) rfc5545: bool,
    /// A cron expression. It needs --tz, unless it starts with CRON_TZ=ZONE
    #[arg(long, value_name = "EXPRESSION", conflicts_with_all = ["dtstart", "exdate", "rfc5545"])]
    pub(crate) cron: Option<String>,
    /// The dialect of --cron: unix, vixie, kubernetes, node, spring, quartz, aws or cron-rs [default: unix]
    #[arg(long, value_name = "NAME", requires = "cron", conflicts_with_all = ["target", "rrule"])]
    pub(crate) dialect: Option<Dialect>,
    /// The IANA zone of the schedule [default with --when: this machine's]
    #[arg(long, value_name = "ZONE", required_unless_present_any = ["target", "when", "cron", "rfc5545"])]
    pub(crate) tz: Option<String>,
    /// Start strictly after this time [default: now]
    #[arg(long, value_name = "T", value_parser = instant)]
    pub(crate) after: Option<DateTime<Utc>>,
    /// How many to show, up to a million
    #[arg(short = 'n', value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    pub(crate) count: u32,
}
