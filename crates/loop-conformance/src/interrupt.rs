//! Ending a run early, so that its adapter and its data directories are cleaned up.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

/// Not 0 once a signal has asked the command to end. Only the command sets it.
#[doc(hidden)]
pub static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

pub(crate) fn interrupted() -> bool {
    SIGNAL.load(Ordering::SeqCst) != 0
}
