//! Parsers for the values of flags.

use std::str::FromStr;
use std::time::Duration;

use chrono::{DateTime, Utc};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use loop_schema::{Error, Timestamp};

pub(crate) fn instant(text: &str) -> Result<DateTime<Utc>, Error> {
    Timestamp::read_argument(text)
}

pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400)];
    let seconds =
        |(unit, seconds)| text.trim().strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(seconds);
    let seconds = units.into_iter().find_map(seconds);
    seconds.map(Duration::from_secs).ok_or("write a whole number and a unit, such as 90m, 6h or 2d")
}

pub(super) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

/// Parses an id or a filter after clap has run, so that a malformed one is not a usage error.
pub(crate) fn parsed<T: FromStr<Err = Error>>(text: Option<String>) -> Result<Option<T>, Error> {
    text.map(|text| text.parse()).transpose()
}
