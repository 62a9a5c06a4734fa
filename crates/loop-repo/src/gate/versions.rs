//! Reading versions of files from Git, and parsing them on all cores.

use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::thread;

use loop_schema::Result;

use super::git::Entry;
use super::scope::{Read, Scope};

/// Versions are parsed in batches of about this size, which stay in a processor's cache.
const BATCH_BYTES: usize = 1 << 17;

/// Lets `take` have what each entry turns out to be, in their order.
pub(super) fn read_all<T>(
    scope: &Scope,
    entries: &[&Entry],
    take: impl FnOnce(&mut dyn Iterator<Item = Result<Read>>) -> Result<T>,
) -> Result<T> {
    if entries.is_empty() {
        return take(&mut std::iter::empty());
    }
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get).min(4);
    scope.repository.blobs(entries.iter().map(|entry| &*entry.blob), |blobs| {
        thread::scope(|threads| {
            // Batches go to the parsers in turn and come back in turn, which keeps their order.
            let (inboxes, outboxes): (Vec<_>, Vec<_>) = (0..cores)
                .map(|_| {
                    let (inbox, batches) = mpsc::sync_channel::<Vec<(&Entry, Result<_>)>>(1);
                    let (parsed, outbox) = mpsc::sync_channel::<Vec<_>>(1);
                    let parse =
                        |(entry, bytes): (&Entry, Result<_>)| Ok(scope.read(&entry.path, bytes?));
                    threads.spawn(move || {
                        let mut batches = batches.into_iter();
                        batches.try_for_each(|batch| {
                            parsed.send(batch.into_iter().map(parse).collect()).ok()
                        })
                    });
                    (inbox, outbox)
                })
                .unzip();
            threads.spawn(move || {
                let mut versions = entries.iter().copied().zip(blobs);
                inboxes.iter().cycle().try_for_each(|inbox| inbox.send(batch(&mut versions)?).ok())
            });
            take(&mut outboxes.iter().cycle().map_while(|outbox| outbox.recv().ok()).flatten())
        })
    })
}

fn batch<T>(
    versions: &mut impl Iterator<Item = (T, Result<Vec<u8>>)>,
) -> Option<Vec<(T, Result<Vec<u8>>)>> {
    let (mut batch, mut size) = (Vec::new(), 0);
    while size < BATCH_BYTES
        && let Some(version) = versions.next()
    {
        size += version.1.as_ref().map_or(BATCH_BYTES, |bytes| bytes.len() + 64);
        batch.push(version);
    }
    (!batch.is_empty()).then_some(batch)
}
