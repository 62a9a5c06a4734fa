//! Parsers for the values of flags.

use std::str::FromStr;
use std::time::Duration;

use chrono::{DateTime, Utc};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use loop_repo::Age;
use loop_schema::{Error, Timestamp};

pub(crate) fn instant(text: &str) -> Result<DateTime<Utc>, Error> {
    Timestamp::read_argument(text)
}

pub(super) fn duration(text: &str) -> Result<Duration, Error> {
    text.parse().map(|Age(duration)| duration)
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
