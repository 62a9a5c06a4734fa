//! Questions about a state record.

use std::collections::BTreeMap;
use std::time::Duration;

use loop_json::Json;
use loop_schema::{Finding, Report, Result, Severity};
use loop_state::{AuditIndex, Checker, Document, LogScanner, Policy, PolicyFile};

use crate::arguments::{Argument, bad};
use crate::macros::operations;
use crate::values::{Instant, json};

const DAY: Duration = Duration::from_secs(86_400);

operations! {
    /// A question about a state record.
    StateRequest {
        Check = "check_state" {
            record: FileText, previous: Option<FileText>, policy: Option<FileTexts>, files: Option<Files>,
            audit: Option<FileText>, now: Option<Instant>, max_age_days: Option<u32>,
            strict: Option<bool>, file: Option<String>,
        }
        Brief = "brief" { record: FileText, policy: Option<FileTexts>, files: Option<Files> }
        CheckLog = "check_log" { log: FileText, policy: Option<FileTexts>, files: Option<Files> }
        Admit = "admit" { recurs: bool, record: Option<FileText> }
    }
}

/// The text of a file: a string as it is, and any other value as its JSON.
#[derive(Debug, Clone)]
struct FileText(String);

/// One text, or a list of them.
#[derive(Debug, Clone)]
struct FileTexts(Vec<FileText>);

/// The contents of the files that policies refer to, by name. These operations read no files.
type Files = BTreeMap<String, String>;

impl StateRequest {
    /// The answer, as JSON.
    ///
    /// # Errors
    /// If a record, a policy or an audit cannot be read.
    pub fn answer(self) -> Result<String> {
        match self.0 {
            Operation::Check {
                record,
                previous,
                policy,
                files,
                audit,
                now,
                max_age_days,
                strict,
                file,
            } => {
                if max_age_days.is_some() && now.is_none() {
                    return Err(bad("now", "`max_age_days` needs `now`; add it"));
                }
                let (policy, mut findings) = read_policy(policy, files)?;
                let previous = previous.map(FileText::document).transpose()?;
                let audit = audit.map(|audit| AuditIndex::parse(&audit.0)).transpose()?;
                let checker = Checker::new().policy(&policy);
                let checker = previous.iter().fold(checker, Checker::previous);
                let checker = audit.iter().fold(checker, Checker::audit_index);
                let checker = now.into_iter().fold(checker, Checker::now);
                let checker = max_age_days.map_or(checker, |days| checker.max_age(DAY * days));
                findings.extend(
                    checker.check(&file.into_iter().fold(record.document()?, Document::in_file)),
                );
                let fail_on =
                    if strict == Some(true) { Severity::Warning } else { Severity::Error };
                json(Report::new(findings, fail_on))
            }
            Operation::Brief { record, policy, files } => {
                json(record.document()?.briefing(&read_policy(policy, files)?.0)?)
            }
            Operation::CheckLog { log, policy, files } => {
                let (policy, mut findings) = read_policy(policy, files)?;
                let mut scanner = LogScanner::new(&policy);
                findings.extend(scanner.push(&log.0));
                findings.extend(scanner.finish());
                json(Report::new(findings, Severity::Error))
            }
            Operation::Admit { recurs, record } => {
                let record = record.map(FileText::document).transpose()?;
                json(Checker::new().admit(recurs, record.as_ref()).ok)
            }
        }
    }
}

/// The policy of all the sources, and their warnings.
fn read_policy(sources: Option<FileTexts>, files: Option<Files>) -> Result<(Policy, Vec<Finding>)> {
    let load = |name: &str, _| {
        let text = files.as_ref().and_then(|files| files.get(name)).cloned();
        text.ok_or_else(|| {
            bad("files", &format!("a policy names `{name}`; give its text in `files`"))
        })
    };
    let sources = sources.iter().flat_map(|sources| &sources.0);
    let read: Vec<_> =
        sources.map(|source| PolicyFile::parse(&source.0, load)).collect::<Result<_>>()?;
    let mut warnings: Vec<_> = read.iter().flat_map(PolicyFile::findings).cloned().collect();
    // Without a file name, their positions would seem to refer to the record.
    warnings.iter_mut().for_each(|warning| warning.file = Some("policy".into()));
    Ok((Policy::merge(read)?, warnings))
}

impl FileText {
    fn document(self) -> Result<Document> {
        Document::parse(&self.0)
    }
}

impl Argument for FileText {
    fn read(json: Json<'_>) -> Result<Self> {
        Ok(Self(json.as_str().map_or_else(|| json.text().into(), String::from)))
    }
}

impl Argument for FileTexts {
    fn read(json: Json<'_>) -> Result<Self> {
        let sources = json.items().unwrap_or_else(|| vec![json]);
        sources.into_iter().map(FileText::read).collect::<Result<_>>().map(Self)
    }
}

/// Serde's own message could repeat restricted text.
impl Argument for Files {
    fn read(json: Json<'_>) -> Result<Self> {
        json.decode().map_err(|_| bad("", "it must be an object of names and texts"))
    }
}
