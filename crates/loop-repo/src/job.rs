//! A loop's job: finding it, deciding whether to trust it, and writing a new one.

use std::path::{Path, PathBuf};

use loop_files::{Limit, read_text};
use loop_gate::job::{Job, JobCommand, line_of};
use loop_gate::layout::JOB_FILE;
use loop_schema::{Code, Error, LoopId, Result};
use loop_state::Policy;
use loop_state::internal::restricted_in;

use crate::execute::is_trusted;
use crate::read::loop_ids_in;
use crate::{Folder, RunOptions};

/// What follows the `command` of a new job.
const TEMPLATE: &str = include_str!("job/template.yaml");

impl Folder {
    pub(crate) fn job_file(&self, id: &LoopId) -> PathBuf {
        self.root.join(id.as_str()).join(JOB_FILE)
    }

    /// The loops that have a job, valid or not, sorted.
    pub(crate) fn loops_with_jobs(&self) -> Vec<LoopId> {
        let mut ids = loop_ids_in(&self.root);
        ids.retain(|id| self.job_file(id).symlink_metadata().is_ok());
        ids
    }

    pub(crate) fn read_job(&self, id: &LoopId) -> Result<Option<Job>> {
        let file = self.job_file(id);
        file.symlink_metadata().is_ok().then(|| Job::read(&file)).transpose()
    }

    /// The text of a job's prompt.
    pub(crate) fn read_prompt(&self, id: &LoopId, job: &Job) -> Result<Option<String>> {
        let read = |prompt| read_text(&self.root.join(id.as_str()).join(prompt), Limit::Record);
        Ok(job.prompt.as_ref().map(read).transpose()?.map(|(text, _)| text))
    }

    /// A folder that was found in a parent directory may be somebody else's. So, as Git does with a
    /// repository, we run nothing from it unless it is ours.
    pub(crate) fn require_trusted_job(&self, id: &LoopId) -> Result<()> {
        let file = self.job_file(id);
        if [file.symlink_metadata(), file.metadata()].iter().flatten().all(is_trusted) {
            return Ok(());
        }
        let message = format!(
            "this job belongs to another user, so it was not run; if you trust it, name the folder with `--records {}`",
            self.root.display()
        );
        Err(Error::new(Code::UntrustedJob, "owner", message).in_file(file))
    }

    /// The caller's options, with the job's values for those that are not set.
    pub(crate) fn overriding(
        &self,
        id: &LoopId,
        job: Option<&Job>,
        options: &RunOptions,
    ) -> RunOptions {
        let (mut options, home) = (options.clone(), self.root.join(id.as_str()));
        let Some(job) = job else { return options };
        options.max_late = options.max_late.or(job.max_late.map(|age| age.0));
        options.timeout = options.timeout.or(job.timeout);
        options.audit = options.audit.or(job.audit.as_ref().map(|path| home.join(path)));
        if options.policies.is_empty() {
            options.policies = job.policies().iter().map(|path| home.join(path)).collect();
        }
        options
    }
}

/// The text of a job with this command. If there is a job already, all its other lines are kept.
pub(crate) fn with_command(old: Option<&str>, command: &[String], file: &Path) -> Result<String> {
    if !restricted_in(&Policy::default(), &command.join(" ")).is_empty() {
        let message =
            "rule 5: the command seems to hold a secret; pass that in an environment variable";
        return Err(Error::new(Code::RestrictedContent, "command", message));
    }
    let words: Vec<_> = command.iter().map(|word| quoted(word)).collect();
    let line = format!("command: [{}]", words.join(", "));
    let text = match old {
        None => format!(
            "# How this loop is run. A list is started directly, and a string by the shell.\n{line}\n{TEMPLATE}"
        ),
        Some(old) => {
            let lines: Vec<_> = old.split_inclusive('\n').collect();
            let (before, own) = lines.split_at(line_of(old, "command") - 1);
            // A blank line may be part of a script, but those after its last line are not.
            let is_within = |line: &&&str| line.starts_with([' ', '\t', '-', ']', '\r', '\n']);
            let within: Vec<_> =
                own.iter().take(1).chain(own.iter().skip(1).take_while(is_within)).collect();
            let length = within.iter().rposition(|line| !line.trim().is_empty()).unwrap_or(0) + 1;
            let after = own.iter().skip(length).copied();
            let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
            before.iter().copied().chain([&*line, end]).chain(after).collect()
        }
    };

    // Read it back, since YAML has layouts that the lines above do not handle.
    let new = Job::parse(&text).map_err(|error| error.in_file(file))?;
    let mut expected =
        old.map_or(Ok(new.clone()), Job::parse).map_err(|error| error.in_file(file))?;
    expected.command = JobCommand::Direct(command.into());
    if new != expected {
        let message =
            "this job's `command` cannot be replaced without changing other keys; edit the file";
        return Err(Error::new(Code::InvalidJob, "command", message).in_file(file));
    }
    Ok(text)
}

/// A word as YAML reads it back.
fn quoted(word: &str) -> String {
    let is_plain = word.contains(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "./_-=".contains(c))
        && !word.starts_with(|c: char| c.is_ascii_digit())
        && !["null", "true", "false"].contains(&&*word.to_ascii_lowercase());
    if is_plain { word.into() } else { serde_json::Value::from(word).to_string() }
}
