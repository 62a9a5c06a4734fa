//! Sharing large work between a few threads.

/// Applies `work` to each part, and returns the results in order. The calling thread does all the
/// work if there is only one part, or if threads are unavailable.
pub fn map<T: Send, R: Send>(
    parts: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let parts: Vec<_> = parts.collect();
    #[cfg(not(target_family = "wasm"))]
    if let Some(pool) = (parts.len() > 1).then(pool).flatten() {
        use rayon::prelude::*;

        return pool.install(|| parts.into_par_iter().map(&work).collect());
    }
    parts.into_iter().map(work).collect()
}

/// A store is read under a lock. On rayon's global pool, or from a thread of any pool, the wait for
/// the parts could pick up a caller's job that needs the same lock.
#[cfg(not(target_family = "wasm"))]
fn pool() -> Option<&'static rayon::ThreadPool> {
    static POOL: std::sync::LazyLock<Option<rayon::ThreadPool>> = std::sync::LazyLock::new(|| {
        let threads = std::thread::available_parallelism().ok()?.get().min(4);
        (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok())?
    });
    POOL.as_ref().filter(|_| rayon::current_thread_index().is_none())
}
