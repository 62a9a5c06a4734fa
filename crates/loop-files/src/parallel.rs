//! Sharing large work between a few short-lived threads.

use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

const MOST_THREADS: usize = 4;

/// Applies `work` to each part, and returns the results in order. The calling thread does all the
/// work if there is only one part, or if threads are unavailable, as in WebAssembly.
pub fn map<T, R: Send>(
    parts: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let threads = if parts.len() < 2 { 1 } else { threads().min(parts.len()) };
    if threads == 1 {
        return parts.map(work).collect();
    }
    let parts = Mutex::new(parts.enumerate());
    let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
    let worker = || -> Vec<_> {
        std::iter::from_fn(next).map(|(index, part)| (index, work(part))).collect()
    };
    let mut done = thread::scope(|scope| {
        let start = |_| thread::Builder::new().spawn_scoped(scope, worker).ok();
        let others: Vec<_> = (1..threads).filter_map(start).collect();
        let mut done = worker();
        for other in others {
            done.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// How many parts can be worked on at once.
pub fn threads() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
}
