//! Parsers for the values of flags.

use std::str::FromStr;

use chrono::{DateTime, Utc};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use loop_schema::{Error, Timestamp};

pub(super) fn instant(text: &str) -> Result<DateTime<Utc>, Error> {
    // An offset can push an instant past the years that we can write.
    Timestamp::try_from(Timestamp::read_unambiguous(text.trim())?.instant())
        .map(|time| time.instant())
}

pub(super) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

/// For text that clap leaves alone, since a malformed id or filter is no usage error.
pub(crate) fn parsed<T: FromStr<Err = Error>>(text: Option<String>) -> Result<Option<T>, Error> {
    text.map(|text| text.parse()).transpose()
}
