//! Making logged edits again, on a version of the state record that has lost them.

use loop_schema::Code;
use loop_state::internal::new_errors;
use loop_state::{Checker, Document};

use crate::journal::Edit;

/// `before` with every edit that the checker allows, and the codes for which it refused the others.
pub(crate) fn with_all_edits<'a>(
    before: &Document,
    edits: impl IntoIterator<Item = &'a Edit>,
    checker: Checker<'_>,
) -> (Document, Vec<Code>) {
    let (mut record, mut refused) = (before.clone(), Vec::new());
    for edit in edits {
        match redo(edit, &record, &record, checker) {
            Ok(next) => record = next,
            Err(code) => refused.push(code),
        }
    }
    (record, refused)
}

/// Like [`with_all_edits`], for a `record` that was derived from `before`, and may have some of the
/// edits. Once one edit is made again, so are all later ones, since they may undo it.
pub(crate) fn redo_lost_edits(
    before: &Document,
    record: &Document,
    edits: &[Edit],
    checker: Checker<'_>,
) -> (Document, Vec<Code>) {
    let (mut record, mut refused, mut is_redoing) = (record.clone(), Vec::new(), false);
    for (edit, expected) in edits.iter().zip(versions(before, edits)) {
        is_redoing = is_redoing || edit.diff.is_lost_in(&record, &expected);
        match is_redoing.then(|| redo(edit, &record, &expected, checker)) {
            Some(Ok(next)) => record = next,
            Some(Err(code)) => refused.push(code),
            None => {}
        }
    }
    (record, refused)
}

/// Whether making the edits again would change `record`.
pub(crate) fn has_lost_edits(before: &Document, record: &Document, edits: &[Edit]) -> bool {
    let redone = redo_lost_edits(before, record, edits, Checker::new()).0;
    super::state_hash(&redone) != super::state_hash(record)
}

/// The edits that a record still has.
pub(crate) fn surviving_edits(record: &Document, mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.retain(|edit| !edit.diff.is_lost_in(record, record));
    edits
}

/// The record after each edit, if nothing but the edits had changed it.
fn versions<'a>(before: &Document, edits: &'a [Edit]) -> impl Iterator<Item = Document> + use<'a> {
    edits.iter().scan(before.clone(), |record, edit| {
        if let Ok(next) = edit.diff.apply(record, record) {
            *record = next;
        }
        Some(record.clone())
    })
}

fn redo(
    edit: &Edit,
    record: &Document,
    expected: &Document,
    checker: Checker<'_>,
) -> Result<Document, Code> {
    let next = edit.diff.apply(record, expected).map_err(|error| error.code())?;
    // An edit that closes an entry has a completion or a lesson for it, but `record` may have that
    // already. So only the entries that the edit adds are judged.
    let is_drop =
        |code| matches!(code, Code::DroppedWork | Code::DroppedEscalation | Code::DroppedRisk);
    let refusal = new_errors(checker, record, &next)
        .into_iter()
        .map(|it| it.code)
        .find(|code| !is_drop(*code));
    refusal.map_or(Ok(next), Err)
}
