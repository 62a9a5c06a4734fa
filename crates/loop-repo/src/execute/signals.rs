//! The signals that tell a run to stop. All of them are handled here.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use loop_schema::{Error, Result};

use super::system;

/// Whether this process has been told to stop. The default catches no signal.
#[derive(Debug, Clone, Default)]
pub struct StopSignals {
    /// The signal that has not been acted on yet, or 0.
    pending: Arc<AtomicUsize>,
    has_come: Arc<AtomicBool>,
}

impl StopSignals {
    /// Catches SIGINT, SIGTERM, SIGHUP and SIGQUIT for the rest of this process's life. They then
    /// end the running command, and its attempt still goes through the gate. A signal that is
    /// ignored now, as SIGHUP is under `nohup`, stays ignored.
    ///
    /// # Errors
    /// [`Code::IoError`](crate::Code::IoError) if a handler cannot be installed.
    pub fn catch() -> Result<Self> {
        let signals = Self::default();
        let failed = |error| Error::io("handle signals", &error);
        for signal in system::stop_signals() {
            let number = signal.unsigned_abs() as usize;
            signal_hook::flag::register_usize(signal, signals.pending.clone(), number)
                .map_err(failed)?;
            signal_hook::flag::register(signal, signals.has_come.clone()).map_err(failed)?;
        }
        // With SIGXFSZ caught, a limit on file sizes is an ordinary write error.
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())
            .map_err(failed)?;
        Ok(signals)
    }

    /// Whether one of the signals has come.
    pub fn has_come(&self) -> bool {
        self.has_come.load(SeqCst)
    }

    pub(super) fn is_pending(&self) -> bool {
        self.pending.load(SeqCst) != 0
    }

    /// The signal that has come since the last call.
    pub(super) fn take(&self) -> Option<i32> {
        self.pending.swap(0, SeqCst).try_into().ok().filter(|signal| *signal != 0)
    }
}
