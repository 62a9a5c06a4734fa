//! Sharing large work between a few short-lived threads.

use std::sync::Mutex;
use std::thread;

use crate::store::lock;

const MOST_THREADS: usize = 4;

/// The result of each part, in order. A single part starts no thread, and if none can be started,
/// the caller does all the work.
pub(crate) fn map<T, R: Send>(
    parts: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    if parts.len() < 2 {
        return parts.map(work).collect();
    }
    let threads =
        thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(parts.len());
    let (parts, done) = (Mutex::new(parts.enumerate()), Mutex::new(Vec::new()));
    let worker = || {
        for (index, part) in std::iter::from_fn(|| lock(&parts).next()) {
            let result = work(part);
            lock(&done).push((index, result));
        }
    };
    thread::scope(|scope| {
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, worker)));
        worker();
    });
    let mut done = std::mem::take(&mut *lock(&done));
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
