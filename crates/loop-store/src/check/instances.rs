//! Checks across the instances of one loop, and the check for missing state records.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use loop_rrule::internal::{Claim, pair};
use loop_schema::{Code, LoopId, LoopStatus};

use super::ledger::{Ledger, Origin, Purpose};
use super::rows::{Loop, Name, Task};
use loop_files::parallel;

const LOOPS_IN_A_PART: usize = 512;

type Repeat = (Code, &'static str);

const SAME_KEY: Repeat = (
    Code::DuplicateOccurrence,
    "an earlier task has the same `loop_ref` and `occurrence_key`; remove one, or change its key",
);
const SAME_OCCURRENCE: Repeat = (
    Code::DoubleInstance,
    "an earlier task stands for the same occurrence under another key, so its work may be done twice; remove one",
);

/// A `loop_ref`, and the tasks that have it.
type Family<'r, 'a> = (&'r str, Vec<&'r Task<'a>>);

/// Groups tasks by `loop_ref`. The groups, and the tasks in each, are in file order.
pub(super) fn group<'r, 'a>(tasks: &[&'r Task<'a>], ledger: &Ledger<'_>) -> Vec<Family<'r, 'a>> {
    let (mut families, mut numbers) = (Vec::new(), HashMap::new());
    for &task in tasks.iter().filter(|task| ledger.holds_claims(task.record.origin)) {
        let Some(Name { text, .. }) = &task.loop_ref else { continue };
        let number = *numbers.entry(&**text).or_insert_with(|| {
            families.push((&**text, Vec::new()));
            families.len() - 1
        });
        families[number].1.push(task);
    }
    families
}

/// Reports each task that has the same key or the same occurrence as an earlier task.
pub(super) fn check_occurrences<'r, 'a>(
    families: &[Family<'r, 'a>],
    loops: &HashMap<&str, &Loop<'_>>,
    ledger: &mut Ledger<'_>,
) {
    // A records folder can have two runs on the day on which a schedule was changed.
    let may_be_inexact = ledger.purpose != Purpose::Folder;
    let check = |part: &[Family<'r, 'a>]| {
        let several = part.iter().filter(|(_, tasks)| tasks.len() > 1);
        several
            .flat_map(|(id, tasks)| repeats(loops.get(id).copied(), tasks, may_be_inexact))
            .collect::<Vec<_>>()
    };
    for (origin, offset, (code, message)) in
        parallel::map(families.chunks(LOOPS_IN_A_PART), check).into_iter().flatten()
    {
        ledger.report(origin, code, "/occurrence_key", offset, message);
    }
}

/// Each task that duplicates an earlier one, with the byte offset of its key.
fn repeats<'r, 'a>(
    task_loop: Option<&Loop<'_>>,
    tasks: &[&'r Task<'a>],
    may_be_inexact: bool,
) -> Vec<(Origin<'a>, usize, Repeat)> {
    let claim = |task: &&'r Task<'a>| Claim {
        key: task.key.as_ref().map(|key| (*key.text).into()),
        at: task.at,
        may_be_inexact,
    };
    let timing = task_loop.and_then(|row| row.timing.compile().zip(row.timing.recurrence));
    let pairings = timing.map_or_else(Vec::new, |(schedule, recurrence)| {
        pair(&schedule, recurrence, tasks.iter().map(claim))
    });
    let mut keys = HashSet::with_capacity(tasks.len());
    let mut occurrences = HashSet::with_capacity(pairings.len());
    let mut repeats = Vec::new();
    for (index, &task) in tasks.iter().enumerate() {
        let Some(key) = &task.key else { continue };
        let pairing = pairings.get(index).and_then(Option::as_ref);
        let is_double = pairing.is_some_and(|pairing| !occurrences.insert(pairing.at));
        if !keys.insert(&key.text) {
            repeats.push((task.record.origin, key.offset, SAME_KEY));
        } else if is_double {
            repeats.push((task.record.origin, key.offset, SAME_OCCURRENCE));
        }
    }
    repeats
}

/// Rule 1: every active loop that recurs needs a state record.
pub(super) fn check_states(
    loops: &[&Loop<'_>],
    families: &[Family<'_, '_>],
    has_state: &dyn Fn(&str) -> bool,
    ledger: &mut Ledger<'_>,
) {
    let (mut repeated, mut seen) = (None::<HashSet<_>>, HashSet::new());
    let several =
        || families.iter().filter(|(_, tasks)| tasks.len() > 1).map(|(id, _)| *id).collect();
    for Loop { record, manual, .. } in
        loops.iter().filter(|row| row.status == Some(LoopStatus::Active))
    {
        let Some(id) = record.id.as_ref().filter(|id| !has_state(&id.text)) else { continue };
        let recurs = !manual || repeated.get_or_insert_with(several).contains(&*id.text);
        if recurs && LoopId::validate(&id.text).is_ok() && seen.insert(&id.text) {
            let message = format_args!(
                "rule 1: `{}` recurs, and has no state record; write one with that `loop_id`",
                id.text
            );
            ledger.report(record.origin, Code::MissingState, "/loop_id", id.offset, message);
        }
    }
}
