//! What the journal knows about a loop beyond its files, which a run or Git may have spoilt.

use std::collections::BTreeSet;

use loop_schema::{LoopId, Result};
use loop_state::internal::Repair;
use loop_state::{Checker, Document, Policy};

use super::Survey;
use crate::decide::has_stopped;
use crate::journal::{Accepted, Liveness, Role, Unsettled};
use crate::read::{Loop, StateFile, compile, parse_run, parse_state};
use crate::series::{Series, due_from};
use crate::settle::with_all_edits;

/// What the journal adds to a loop's files.
#[derive(Default)]
pub(super) struct Memory {
    pub(super) accepted: Accepted,
    pub(super) attempt: Option<(Unsettled, Liveness)>,
    /// Why it is held, if a person put it behind.
    pub(super) behind: Option<String>,
    /// Whether an attempt may have spoilt its files, which a gate has yet to put right.
    pub(super) is_in_flux: bool,
    /// Whether the accepted copy says more about it than its files do.
    pub(super) has_lost_files: bool,
    pub(super) is_gone: bool,
}

impl Survey<'_> {
    pub(super) fn remember(&self, id: &LoopId, read: Option<&Loop>) -> Result<Memory> {
        let Some(journal) = self.journal else { return Ok(Memory::default()) };
        let accepted = journal.accepted(id)?.unwrap_or_default();
        if let Some(attempt) = journal.unsettled(id)? {
            let attempt = Some((attempt.clone(), journal.liveness(id, Some(&attempt))?));
            return Ok(Memory { accepted, attempt, is_in_flux: true, ..Memory::default() });
        }
        let comparison =
            self.snapshot.compare(id, &accepted, read.map(|it| &*it.series.runs), self.now)?;
        if !comparison.is_behind() {
            return Ok(Memory { accepted, ..Memory::default() });
        }
        let is_in_flux = comparison.may_be_restored();
        let (behind, is_gone) =
            ((!is_in_flux).then(|| comparison.explain(id)), !is_in_flux && comparison.is_gone());
        Ok(Memory {
            behind,
            is_gone,
            is_in_flux,
            has_lost_files: is_in_flux || !comparison.has_damage(),
            attempt: None,
            accepted,
        })
    }

    /// The loop as the journal has it.
    pub(super) fn read_accepted(&self, Memory { accepted, attempt, .. }: &Memory) -> Result<Loop> {
        let text = accepted.file(&Role::Loop).map(|kept| kept.text()).transpose()?;
        let (record, schedule) = compile(&text.unwrap_or_default())?;
        let kept = accepted.files.iter().filter(|kept| matches!(kept.role, Role::Run(_)));
        let texts = attempt
            .iter()
            .map(|(it, _)| it.task.clone())
            .chain(kept.filter_map(|it| it.text().ok()));
        let mut keys = BTreeSet::new();
        let runs: Vec<_> = texts
            .filter_map(|text| parse_run(&text))
            .filter(|run| keys.insert(run.key.clone()))
            .collect();
        let (due_from, run_count) = (due_from(record.raw()), runs.len());
        Ok(Loop {
            series: Series::new(record, schedule, runs, due_from, self.now),
            damage: None,
            run_count,
        })
    }

    /// The state record with whatever its file has lost, and whether it has stopped the loop. A stop
    /// by an unsettled attempt does not count yet.
    pub(super) fn true_state(
        &self,
        id: &LoopId,
        memory: &Memory,
        on_disk: Option<&StateFile>,
    ) -> (Option<Document>, bool) {
        let kept = memory
            .accepted
            .file(&Role::State)
            .filter(|_| memory.is_in_flux || memory.behind.is_some());
        let Some(accepted) =
            kept.and_then(|kept| parse_state(&kept.path, kept.bytes().into()).ok())
        else {
            return (
                on_disk.map(|it| it.record.clone()),
                on_disk.is_some_and(|it| has_stopped(&it.record)),
            );
        };
        let edits = self.snapshot.journal.edits(id, &self.snapshot.attempts).unwrap_or_default();
        let scratch = memory.attempt.as_ref().map(|(attempt, _)| &attempt.scratch);
        let outside = edits.iter().filter(|edit| scratch.is_none() || edit.by.as_ref() != scratch);
        let has_stopped = has_stopped(&with_all_edits(&accepted, outside, Checker::new()).0);
        let expected = with_all_edits(&accepted, &edits, Checker::new()).0;
        let merged = on_disk
            .and_then(|it| Repair(&it.record).put_back(&expected, &Policy::default(), true).ok());
        (Some(merged.unwrap_or(expected)), has_stopped)
    }
}
