//! A policy as it was when an attempt started, so that the command cannot loosen it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use loop_gate::input;
use loop_schema::{Finding, LoopId, Result};
use loop_state::{Policy, PolicyFile};
use serde::{Deserialize, Serialize};

use super::{Journal, read};

const FILE: &str = "policy.json";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedPolicy {
    files: Vec<SavedFile>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SavedFile {
    text: String,
    /// The texts of its sources, by the names that it gives them.
    sources: BTreeMap<String, String>,
}

impl SavedPolicy {
    /// Reads policy files, and returns their warnings too.
    pub(crate) fn read(paths: &[PathBuf]) -> Result<(Self, Vec<Finding>)> {
        let (mut saved, mut warnings) = (Self::default(), Vec::new());
        for path in paths {
            input::parse(path, |text| {
                let mut sources = BTreeMap::new();
                let file = PolicyFile::parse(text, |name, search| {
                    let source = input::policy_source(path, name, search)?;
                    sources.insert(name.into(), source.clone());
                    Ok(source)
                })?;
                warnings.extend(input::in_file(file.findings().into(), path));
                saved.files.push(SavedFile { text: text.into(), sources });
                Ok(())
            })?;
        }
        Ok((saved, warnings))
    }

    pub(crate) fn compile(&self) -> Result<Policy> {
        let parse = |file: &SavedFile| {
            PolicyFile::parse(&file.text, |name, _| {
                Ok(file.sources.get(name).cloned().unwrap_or_default())
            })
        };
        Policy::merge(self.files.iter().map(parse).collect::<Result<Vec<_>>>()?)
    }
}

/// Leaves the texts out, since they are restricted.
impl std::fmt::Debug for SavedPolicy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SavedPolicy").finish_non_exhaustive()
    }
}

impl Journal {
    /// The policy of the loop's last attempt.
    pub(crate) fn policy(&self, id: &LoopId) -> Result<Policy> {
        read::<SavedPolicy>(&self.path(id, FILE))?.unwrap_or_default().compile()
    }

    pub(crate) fn save_policy(&self, id: &LoopId, policy: &SavedPolicy) -> Result<()> {
        if policy.files.is_empty() { self.remove(id, FILE) } else { self.write(id, FILE, policy) }
    }
}
