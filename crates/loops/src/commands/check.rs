//! `check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use loop_schema::internal::Limit;
use loop_schema::{Code, Error, Finding, Report, Result, Severity};
use loop_state::{AuditIndex, Checker, Document};
use loop_store::internal::files_under;
use loop_store::{Posture, Store, check_records};
use serde::Serialize;

use super::sniff::{Content, sniff};
use crate::args::check::Check;
use crate::context::Context;
use crate::input;
use crate::output::{Status, counted, note};

pub(super) fn check(context: &Context, args: &Check) -> Result<Status> {
    let mut found = Found::default();
    match &args.proposed {
        Some(path) => {
            let mut posture = Posture::default();
            posture.rrule_enabled |= args.rrule_enabled;
            let view = context.view()?;
            found.add(Some(path), input::parse(path, |text| view.check_proposed(text, posture)));
        }
        None => found.gather(context, args)?,
    }
    found.print(context, if args.strict { Severity::Warning } else { Severity::Error })
}

#[derive(Default)]
struct Found {
    findings: Vec<Finding>,
    /// The first input that could not be read. The others are still checked.
    failure: Option<Error>,
    stores: Vec<(PathBuf, Store)>,
    states: Vec<(PathBuf, Document)>,
    seen: HashSet<PathBuf>,
}

impl Found {
    fn gather(&mut self, context: &Context, args: &Check) -> Result<()> {
        let policy = input::policy(args.policy.as_deref())?;
        let previous = args
            .previous
            .as_ref()
            .map(|path| input::parse(path, |text| input::state(path, text)))
            .transpose()?;
        let audit = args.audit.as_ref().map(|path| {
            AuditIndex::parse(&input::read(path, |_| Limit::Store)?.0)
                .map_err(|error| error.in_file(input::name(path)))
        });
        let audit = audit.transpose()?;
        args.paths.iter().for_each(|path| self.read(path));
        // A store that happens to lie among the states is not one of those to check.
        let stores = std::mem::take(&mut self.stores);
        args.states.iter().for_each(|path| self.read(path));
        let states = std::mem::take(&mut self.states);

        let known: HashSet<_> = states.iter().filter_map(|(_, record)| record.loop_id()).collect();
        let has_state = |id: &str| args.states.is_none() || known.contains(id);
        if args.paths.is_empty() || (args.states.is_some() && stores.is_empty()) {
            self.add(None, context.store()?.check_with_states(has_state));
        }
        for (path, store) in &stores {
            self.add(Some(path), store.check_with_states(has_state));
        }

        // Among several records, the previous one belongs to that of the same loop.
        let previous_of = |record: &Document| {
            previous.as_ref().filter(|old| states.len() == 1 || old.loop_id() == record.loop_id())
        };
        if previous.is_some()
            && self.failure.is_none()
            && states.iter().all(|(_, record)| previous_of(record).is_none())
        {
            return Err(Error::new(
                Code::Usage,
                "previous",
                "--previous needs that loop's current state record among the paths",
            ));
        }
        let lookup = audit.as_ref().map(|index| |reference: &str| index.contains(reference));
        for (path, record) in &states {
            let checker = Checker::new().policy(&policy);
            let checker = lookup.as_ref().map_or(checker, |lookup| checker.audit(lookup));
            let checker =
                previous_of(record).map_or(checker, |previous| checker.previous(previous));
            self.add(Some(path), Ok(checker.check(record)));
        }
        Ok(())
    }

    /// The records of a folder are checked against each other, and a named one is checked alone.
    fn read(&mut self, path: &Path) {
        let is_folder = path.as_os_str() != "-" && path.is_dir();
        let files = if is_folder {
            files_under(path, &["json", "yaml", "yml", "md", "markdown"])
        } else {
            vec![Ok(path.into())]
        };
        if files.is_empty() {
            note(format_args!("{} holds no JSON, YAML or Markdown file", path.display()));
        }
        let mut records = Vec::new();
        for file in files {
            let file = match file {
                Ok(file) if !self.seen.insert(file.clone()) => continue,
                Ok(file) => file,
                Err(error) => {
                    self.add(None, Err(error));
                    continue;
                }
            };
            let content = sniff(&file).and_then(|content| match content {
                Content::Foreign(taken_for) if !is_folder => *taken_for,
                content => Ok(content),
            });
            match content {
                Ok(Content::Store(store)) => self.stores.push((file, store)),
                Ok(Content::State(record)) => self.states.push((file, record)),
                Ok(Content::Record(text)) => {
                    records.push((input::name(&file).to_string_lossy().into_owned(), text))
                }
                Ok(Content::Policy) => {}
                Ok(Content::Foreign(_)) => note(format_args!(
                    "skipped {}: it is no store, record or state file",
                    file.display()
                )),
                Err(error) => self.add(Some(&file), Err(error)),
            }
        }
        self.add(None, Ok(check_records(records.iter().map(|(name, text)| (&**name, &**text)))));
    }

    fn add(&mut self, path: Option<&Path>, checked: Result<Vec<Finding>>) {
        let path = path.map(input::name);
        let mut findings = checked.unwrap_or_else(|error| {
            let error = path.into_iter().fold(error, Error::in_file);
            let finding = Finding::from(&error);
            self.failure.get_or_insert(error);
            vec![finding]
        });
        let file: Option<Arc<str>> = path.map(|path| path.to_string_lossy().into());
        findings
            .iter_mut()
            .filter(|finding| finding.file.is_none())
            .for_each(|finding| finding.file.clone_from(&file));
        self.findings.append(&mut findings);
    }

    fn print(self, context: &Context, fail_on: Severity) -> Result<Status> {
        /// Both a failure and a report.
        #[derive(Serialize)]
        struct Unreadable<'a> {
            #[serde(flatten)]
            failure: Error,
            findings: &'a [Finding],
        }

        let report = Report::new(self.findings, fail_on);
        let findings = &report.findings;
        let for_people = |out: &mut dyn std::io::Write| {
            findings.iter().try_for_each(|finding| writeln!(out, "{finding}"))?;
            let errors = findings.iter().filter(|finding| finding.is_error()).count();
            writeln!(
                out,
                "{}, {}.",
                counted(errors, "error"),
                counted(findings.len() - errors, "warning")
            )
        };
        let failure = self.failure.or_else(|| {
            let found =
                findings.iter().find(|finding| Status::of(finding.code) == Status::Unreadable)?;
            Some(Error::new(found.code, &found.path, found.to_string()))
        });
        match failure {
            Some(failure) => context
                .output
                .answer(&Unreadable { failure, findings }, for_people)
                .map(|_| Status::Unreadable),
            None => context
                .output
                .answer(&report, for_people)
                .map(|_| if report.ok { Status::Fine } else { Status::No }),
        }
    }
}
