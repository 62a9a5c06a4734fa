//! The commits between a ref and the working tree.

use std::collections::HashSet;

use loop_schema::{Error, Result};

use crate::Notes;
use crate::git::{Commit, Repository, no_history};

pub(crate) struct Range {
    /// In topological order, parents first.
    pub(crate) commits: Vec<Commit>,
    /// The baselines. The first is the merge base of the ref and the tips. The rest are the older
    /// commits from which merged branches forked.
    pub(crate) starts: Vec<String>,
    /// The parents of the working tree, of which there are two during a merge.
    pub(crate) tips: Vec<String>,
}

impl Range {
    pub(crate) fn since(repository: &Repository, reference: &str, note: Notes<'_>) -> Result<Self> {
        let lacking = |what: String, advice: &str| match repository.is_shallow() {
            Ok(true) => too_shallow(&what),
            Ok(false) => no_history(format!("{what}; {advice}")),
            Err(error) => error,
        };
        let Some(head) = repository.resolve("HEAD")? else {
            return Err(no_history("nothing is committed yet; check without --since until then"));
        };
        let start = repository.resolve(reference)?.ok_or_else(|| {
            let advice = "correct the ref, or get it with `git fetch`";
            lacking(format!("`{reference}` names no commit of this repository"), advice)
        })?;
        let tips: Vec<_> = [head].into_iter().chain(repository.resolve("MERGE_HEAD")?).collect();
        let base = repository.merge_base(&start, &tips)?.ok_or_else(|| {
            let advice = "name a commit from which this branch descends";
            lacking(format!("`{reference}` shares no history with HEAD"), advice)
        })?;
        if base != start {
            note(&format!(
                "`{reference}` is not an ancestor of HEAD, so records are followed from {}, where the two diverge",
                short(&base)
            ));
        }

        let commits = repository.commits(&start, &tips)?;
        // Where a shallow clone is cut off, a commit seems to have no parents.
        if commits.iter().any(|commit| commit.parents.is_empty()) && repository.is_shallow()? {
            return Err(too_shallow(&format!("some commits since `{reference}` are missing")));
        }
        let mut known: HashSet<_> = commits.iter().map(|commit| &commit.id).collect();
        let parents = commits.iter().flat_map(|commit| &commit.parents).chain(&tips);
        let starts = [&base].into_iter().chain(parents).filter(|id| known.insert(id));
        Ok(Self { starts: starts.cloned().collect(), commits, tips })
    }
}

/// A commit's id, as findings give it.
pub(crate) fn short(id: &str) -> &str {
    id.get(..12).unwrap_or(id)
}

pub(crate) fn too_shallow(what: &str) -> Error {
    no_history(format!(
        "{what}, and the clone is shallow; run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
    ))
}
