//! The kinds of value in a job.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use loop_schema::{Code, Error, Result};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A command of a job.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(untagged))]
pub enum JobCommand {
    /// A program and its arguments, which no shell interprets.
    Direct(#[cfg_attr(feature = "schemars", schemars(length(min = 1)))] Vec<String>),
    /// A script for the system's shell.
    Shell(#[cfg_attr(feature = "schemars", schemars(length(min = 1)))] String),
}

/// One path, or a list of them.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "write a path, or a list of paths")]
pub enum Paths {
    /// One path.
    One(PathBuf),
    /// Several paths.
    Many(Vec<PathBuf>),
}

/// A whole number and a unit: `45s`, `90m`, `6h` or `2d`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(extend("pattern" = "^[0-9]+[smhd]$")))]
#[serde(try_from = "String")]
pub struct Age(pub Duration);

/// A whole number and a unit, such as `30m`, or `none` for no limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(extend("pattern" = "^(0*[1-9][0-9]*[smhd]|none)$")))]
#[serde(try_from = "String")]
pub struct TimeLimit(pub Option<Duration>);

impl FromStr for Age {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let units = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400)];
        let seconds = units.into_iter().find_map(|(unit, seconds)| {
            text.trim().strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(seconds)
        });
        let message = "write a whole number and a unit, such as 90m, 6h or 2d";
        let seconds = seconds.ok_or_else(|| Error::new(Code::BadRequest, "duration", message))?;
        Ok(Self(Duration::from_secs(seconds)))
    }
}

impl FromStr for TimeLimit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse() {
            Ok(Age(limit)) if !limit.is_zero() => Ok(Self(Some(limit))),
            _ if text.trim() == "none" => Ok(Self(None)),
            _ => {
                let message = "write a number above 0 and a unit, such as 30m or 6h, or `none`";
                Err(Error::new(Code::BadRequest, "timeout", message))
            }
        }
    }
}

/// Six hours.
impl Default for TimeLimit {
    fn default() -> Self {
        Self(Some(Duration::from_secs(6 * 3600)))
    }
}

impl TryFrom<String> for Age {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl TryFrom<String> for TimeLimit {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

// A derived implementation would refuse the `5` of `[sleep, 5]`, or respell `1.10` as `1.1`.
impl<'de> Deserialize<'de> for JobCommand {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(CommandVisitor)
    }
}

struct CommandVisitor;

impl<'de> Visitor<'de> for CommandVisitor {
    type Value = JobCommand;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a command, as text or as a list of arguments")
    }

    /// `true` and `false` are also programs.
    fn visit_bool<E: de::Error>(self, value: bool) -> Result<JobCommand, E> {
        Ok(JobCommand::Shell(value.to_string()))
    }

    fn visit_str<E: de::Error>(self, script: &str) -> Result<JobCommand, E> {
        if script.trim().is_empty() {
            return self.visit_unit();
        }
        Ok(JobCommand::Shell(script.into()))
    }

    fn visit_unit<E: de::Error>(self) -> Result<JobCommand, E> {
        Err(E::custom("this command is empty; write one, or remove the key"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<JobCommand, A::Error> {
        let mut words = Vec::<String>::new();
        while let Some(word) = list.next_element()? {
            words.push(word);
        }
        match words.first() {
            None => self.visit_unit(),
            Some(program) if program.starts_with('-') || program.is_empty() => {
                Err(de::Error::custom(
                    "a list must start with a program; put a shell test such as `[ -f x ]` in quotes",
                ))
            }
            Some(_) => Ok(JobCommand::Direct(words)),
        }
    }
}
