//! Duplicate ids, and loops whose instances will get duplicate ids.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use loop_schema::{Code, LoopId};

use super::ledger::Ledger;
use super::rows::{Graph, Loop, Name, Record, Task};

const DUPLICATE: &str =
    "an earlier record has the same id, and reads return only one of them; remove or rename one";

/// How many characters of a loop's id, after `loop_`, Knowtation puts in the id of an instance.
const STEM_LENGTH: usize = 20;

pub(super) fn check(
    loops: &[&Loop<'_>],
    graphs: &[&Graph<'_>],
    tasks: &[&Task<'_>],
    ledger: &mut Ledger<'_>,
) {
    check_stems(loops, ledger);
    check_unique(loops.iter().map(|row| &row.record), "/loop_id", ledger);
    check_unique(graphs.iter().map(|row| &row.record), "/graph_id", ledger);
    check_tasks(tasks, ledger);
}

/// The part of a loop's id that Knowtation puts in its instances' ids, if it is long enough for
/// another loop to share it.
pub(super) fn stem(loop_id: &str) -> Option<&str> {
    loop_id.get(.."loop_".len() + STEM_LENGTH).filter(|_| LoopId::validate(loop_id).is_ok())
}

/// The message for a loop that has the same [`stem`] as the loop `other`.
pub(super) fn stem_collision(other: &str) -> String {
    format!(
        "Knowtation will give the instances of this loop and of `{other}` the same ids; make the two differ within {STEM_LENGTH} characters after `loop_`"
    )
}

fn check_stems(loops: &[&Loop<'_>], ledger: &mut Ledger<'_>) {
    let mut stems = HashMap::new();
    for Loop { record, .. } in loops {
        let Some(Name { text, offset }) = &record.id else { continue };
        let Some(stem) = stem(text).filter(|_| ledger.holds_claims(record.origin)) else {
            continue;
        };
        let first = *stems.entry(stem).or_insert(text);
        if first != text {
            let message = stem_collision(first);
            ledger.report(record.origin, Code::TaskIdCollision, "/loop_id", *offset, message);
        }
    }
}

fn check_unique<'r, 'a: 'r>(
    records: impl ExactSizeIterator<Item = &'r Record<'a>>,
    below: &str,
    ledger: &mut Ledger<'_>,
) {
    let mut ids = HashSet::with_capacity(records.len());
    for Record { origin, id, .. } in records {
        let Some(id) = id else { continue };
        if ids.contains(&*id.text) {
            ledger.report(*origin, Code::DuplicateId, below, id.offset, DUPLICATE);
        } else if ledger.holds_claims(*origin) {
            ids.insert(&*id.text);
        }
    }
}

/// Tasks that share an id are all served if they differ in their loop or their key.
fn check_tasks<'r, 'a>(tasks: &[&'r Task<'a>], ledger: &mut Ledger<'_>) {
    let identity = |task: &'r Task<'a>| {
        [&task.record.id, &task.loop_ref, &task.key]
            .map(|name| name.as_ref().map(|name| &name.text))
    };
    let (mut firsts, mut later) = (HashMap::with_capacity(tasks.len()), HashSet::new());
    for &task in tasks {
        let Record { origin, id: Some(id), .. } = &task.record else { continue };
        let holds = ledger.holds_claims(*origin);
        let Some(&first) = firsts.get(&*id.text) else {
            firsts.extend(holds.then_some((&*id.text, task)));
            continue;
        };
        let (code, message) = if identity(first) == identity(task)
            || later.contains(&identity(task))
        {
            (Code::DuplicateId, DUPLICATE)
        } else {
            later.extend(holds.then(|| identity(task)));
            let message = "an earlier task of another loop or key has the same id; both are listed, but a get by id gives the earlier one";
            (Code::TaskIdCollision, message)
        };
        ledger.report(*origin, code, "/task_id", id.offset, message);
    }
}
