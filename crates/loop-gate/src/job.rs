//! `job.yaml`, which says how a loop is run. This module reads the file, and runs nothing.

mod values;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use loop_schema::input::record_text;
use loop_schema::{Code, Error, Result};
use serde::{Deserialize, Deserializer};
use serde_saphyr::UserMessageFormatter;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

pub use values::{Age, JobCommand, Paths, TimeLimit};

/// How a loop is run. Paths are relative to the job's file.
///
/// ```
/// # use loop_gate::job::Job;
/// let job = Job::parse("command: [claude, -p]\nverify: cargo test\nretries: 2\n")?;
/// assert_eq!(job.retries, Some(2));
///
/// let error = Job::parse("command: ./triage.sh\nretrys: 2\n").unwrap_err();
/// assert_eq!((error.position(), error.suggestion()), (Some((2, 1)), Some("retries")));
/// # Ok::<(), loop_schema::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Job {
    /// The agent.
    pub command: JobCommand,
    /// A file whose text the agent gets on stdin, followed by the brief and the last failure.
    pub prompt: Option<PathBuf>,
    /// Runs after a command that exited with 0. The run is done only if this exits with 0 too.
    #[serde(default, deserialize_with = "given")]
    pub verify: Option<JobCommand>,
    /// Runs after `verify`. If it exits with 0, the loop stops. It needs `max_attempts`.
    #[serde(default, deserialize_with = "given")]
    pub until: Option<JobCommand>,
    /// The limit for each command. The default is six hours.
    pub timeout: Option<TimeLimit>,
    /// How often later calls try a blocked run again. The default is 0.
    pub retries: Option<u32>,
    /// The wait before the first retry, which then doubles. The default is ten minutes.
    pub retry_after: Option<Age>,
    /// After this many blocked runs in a row, the loop is held. The default is 5.
    pub max_failures: Option<NonZeroU32>,
    /// After this many attempts in all, the loop is held.
    pub max_attempts: Option<NonZeroU32>,
    /// A due occurrence that is older than this is cancelled.
    pub max_late: Option<Age>,
    /// The policies whose content the state record and the logs must not hold.
    pub policy: Option<Paths>,
    /// The audit records in which evidence must be found.
    pub audit: Option<PathBuf>,
    /// Runs after an attempt that needs a person, with a report on stdin.
    pub notify: Option<JobCommand>,
}

impl Job {
    /// Reads a job's file. Its prompt must be text, and its policies and audit records must exist.
    ///
    /// # Errors
    /// [`Code::IoError`], and those of [`parse`](Self::parse).
    pub fn read(path: &Path) -> Result<Self> {
        let (text, _) = loop_files::read_text(path, loop_files::Limit::Record)?;
        Self::parse_at(path, &text)
    }

    pub(crate) fn parse_at(path: &Path, text: &str) -> Result<Self> {
        let job = Self::parse(text).map_err(|error| error.in_file(path))?;
        let home = path.with_file_name("");
        let policies = job.policies().iter().map(|file| ("policy", file));
        let others = [("prompt", &job.prompt), ("audit", &job.audit)];
        let others = others.into_iter().filter_map(|(key, file)| Some((key, file.as_ref()?)));
        for (key, file) in others.chain(policies) {
            let refusal = |message| invalid(key, message, line_of(text, key)).in_file(path);
            let found = home.join(file);
            if !(found.is_file() || key == "audit" && found.is_dir()) {
                let name = file.display();
                return Err(refusal(format!(
                    "there is no file `{name}`; `{key}` is relative to the job"
                )));
            }
            if key == "prompt" {
                loop_files::read_text(&found, loop_files::Limit::Record)
                    .map_err(|error| refusal(format!("the prompt cannot be read: {error}")))?;
            }
        }
        Ok(job)
    }

    /// The files of its policies.
    pub fn policies(&self) -> &[PathBuf] {
        match &self.policy {
            Some(Paths::One(path)) => std::slice::from_ref(path),
            Some(Paths::Many(paths)) => paths,
            None => &[],
        }
    }

    /// Parses the text of a job.
    ///
    /// # Errors
    /// [`Code::InvalidJob`], with the line.
    pub fn parse(text: &str) -> Result<Self> {
        let text = record_text(text)?;
        refuse_surprises(text)?;
        let options = serde_saphyr::options! { strict_booleans: true };
        let job: Self = serde_saphyr::from_str_with_options(text, options).map_err(describe)?;
        if job.until.is_some() && job.max_attempts.is_none() {
            let message = "`until` needs a budget; add a line such as `max_attempts: 20`";
            return Err(invalid("max_attempts", message, line_of(text, "until")));
        }
        Ok(job)
    }
}

/// The line of a top-level key, or 1 if the text has no such line.
pub fn line_of(text: &str, key: &str) -> usize {
    let has_key =
        |line: &str| line.strip_prefix(key).is_some_and(|it| it.trim_start().starts_with(':'));
    text.lines().position(has_key).map_or(1, |index| index + 1)
}

/// Refuses a YAML tag, and a key with no value. Both are valid YAML, but are mistakes in a job.
fn refuse_surprises(text: &str) -> Result<()> {
    for (event, span) in Parser::new_from_str(text).map_while(|parsed| parsed.ok()) {
        let message = match event {
            // Dropping the `!` of `! grep TODO` would invert the command's result.
            Event::Scalar { tag: Some(_), .. }
            | Event::SequenceStart { tag: Some(_), .. }
            | Event::MappingStart { tag: Some(_), .. } => {
                "YAML takes a leading `!` for a tag, and drops it; put this value in quotes"
            }
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. }
                if value.is_empty() || value == "~" =>
            {
                "this key has no value; write one, or remove the key"
            }
            _ => continue,
        };
        return Err(invalid("job", message, span.start.line()));
    }
    Ok(())
}

/// Refuses a key with no value, so that a check is never skipped by mistake.
fn given<'de, D: Deserializer<'de>>(from: D) -> Result<Option<JobCommand>, D::Error> {
    JobCommand::deserialize(from).map(Some)
}

fn describe(error: serde_saphyr::Error) -> Error {
    let described = match error.without_snippet() {
        serde_saphyr::Error::SerdeUnknownField { field, expected, .. } => {
            let nearest = expected.iter().min_by_key(|key| strsim::osa_distance(field, key));
            let nearest = nearest.copied().unwrap_or_default();
            let message = format!("a job has no key `{field:.40}`; the nearest is `{nearest}`");
            Error::new(Code::InvalidJob, "key", message).with_suggestion(nearest)
        }
        other => {
            let message = other.render_with_formatter(&UserMessageFormatter);
            let message = message.rsplit_once(" at line ").map_or(&*message, |(start, _)| start);
            Error::new(Code::InvalidJob, "job", message)
        }
    };
    let number = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
    match error.location() {
        Some(at) => described.at_line(number(at.line()), number(at.column())),
        None => described.at_line(1, 1),
    }
}

fn invalid(key: &str, message: impl Into<String>, line: usize) -> Error {
    Error::new(Code::InvalidJob, key, message).at_line(line, 1)
}
