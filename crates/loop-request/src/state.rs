//! Questions about a state record.

use loop_schema::{Report, Result, Severity};
use loop_state::{Checker, Document, Policy};
use serde_json::value::RawValue;

use crate::arguments::{bad, json};
use crate::macros::operations;

operations! {
    /// A question about a state record.
    StateRequest {
        Check = "check_state" {
            record: Box<RawValue>, previous: Option<Box<RawValue>>, policy: Option<Box<RawValue>>,
            audit: Option<Vec<String>>,
        }
        Admit = "admit" { recurs: bool, record: Option<Box<RawValue>> }
    }
}

impl StateRequest {
    /// The answer, as JSON.
    ///
    /// # Errors
    /// If a record or a policy cannot be read.
    pub fn answer(self) -> Result<String> {
        let document = |json: Box<RawValue>| Document::parse(json.get());
        match self.0 {
            Operation::Check { record, previous, policy, audit } => {
                let (record, previous) = (document(record)?, previous.map(document).transpose()?);
                let no_file = |_: &str| Err(bad("text_file", "no file can be read here".into()));
                let policy = policy.map(|json| Policy::parse(json.get(), no_file));
                let policy = policy.transpose()?.unwrap_or_default();
                let lookup = audit.map(|index| {
                    move |reference: &str| index.iter().any(|known| known == reference)
                });
                let checker = Checker::new().policy(&policy);
                let checker = previous.as_ref().map_or(checker, |record| checker.previous(record));
                let checker = lookup.as_ref().map_or(checker, |lookup| checker.audit(lookup));
                json(Report::new(checker.check(&record), Severity::Error))
            }
            Operation::Admit { recurs, record } => {
                json(Checker::new().admit(recurs, record.map(document).transpose()?.as_ref()).ok)
            }
        }
    }
}
