#![doc = include_str!("../README.md")]

mod bits;
#[cfg(feature = "chrono")]
mod chrono;
mod cron;
mod error;
mod moment;
mod occurrence;
mod pattern;
mod phrase;
mod recurrence;
mod rule;
mod scan;
mod set;
mod sorted;
mod text;
mod timeline;
mod units;
mod when;
mod words;
mod zone;

pub use cron::{Cron, Dialect};
pub use error::{Error, ErrorKind, Result};
#[doc(no_inline)]
pub use jiff;
pub use moment::Moment;
pub use occurrence::Occurrence;
pub use recurrence::{Occurrences, Recurrence, RecurrenceBuilder, Start};
pub use rule::{ByDay, Frequency, Rule, RuleBuilder, Skip};
pub use when::When;
pub use words::Description;
pub use zone::{Zone, tzdb_version};
