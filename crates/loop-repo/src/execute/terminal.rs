//! Lending our terminal to a command's process group, as a shell does for a job.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use nix::sys::signal::{SigSet, SigmaskHow, Signal, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, getpgrp, tcgetpgrp, tcsetpgrp};

use super::system::{pid, shell};

/// While it exists, a new process group has the terminal.
pub(super) struct Loan {
    terminal: File,
    /// Ctrl-C and Ctrl-Z now go to that group and not to us, and the command may trap them. So the
    /// group has one more member, which does nothing, and whose fate tells us what was typed.
    witness: Child,
    has_witness_ended: bool,
}

/// Whether we were started from a terminal, and are its foreground job.
pub(super) fn has_terminal() -> bool {
    (io::stdin().is_terminal() || io::stdout().is_terminal() || io::stderr().is_terminal())
        && File::open("/dev/tty").is_ok_and(|terminal| tcgetpgrp(terminal) == Ok(getpgrp()))
}

impl Loan {
    pub(super) fn new() -> io::Result<Self> {
        let terminal = File::open("/dev/tty")?;
        // SIGQUIT must not make it dump core.
        let mut witness = shell("ulimit -c 0; read -r _");
        witness.stdin(Stdio::piped()).process_group(0);
        let loan = Self { terminal, witness: witness.spawn()?, has_witness_ended: false };
        loan.pass(getpgrp(), loan.group());
        Ok(loan)
    }

    pub(super) fn group(&self) -> Pid {
        pid(&self.witness)
    }

    /// Whether a signal has ended the witness. If the group was suspended, this suspends our own job
    /// too, and continues the group when that is continued.
    pub(super) fn was_interrupted(&mut self) -> bool {
        if self.has_witness_ended {
            return false;
        }
        match waitpid(self.group(), Some(WaitPidFlag::WNOHANG | WaitPidFlag::WUNTRACED)) {
            Ok(WaitStatus::StillAlive) => false,
            Ok(WaitStatus::Stopped(..)) => {
                if tcgetpgrp(&self.terminal) != Ok(getpgrp()) {
                    self.pass(self.group(), getpgrp());
                    let _ = killpg(getpgrp(), Signal::SIGTSTP);
                }
                self.pass(getpgrp(), self.group());
                let _ = killpg(self.group(), Signal::SIGCONT);
                false
            }
            ended => {
                self.has_witness_ended = true;
                // A script that ends its own children with `kill 0` sends SIGTERM.
                matches!(ended, Ok(WaitStatus::Signaled(_, signal, _)) if signal != Signal::SIGTERM)
            }
        }
    }

    /// Makes `to` the foreground group, if `from` is that now.
    fn pass(&self, from: Pid, to: Pid) {
        // A background process that does this is suspended, unless it blocks SIGTTOU.
        if tcgetpgrp(&self.terminal) == Ok(from)
            && let Ok(mask) = SigSet::from(Signal::SIGTTOU).thread_swap_mask(SigmaskHow::SIG_BLOCK)
        {
            let _ = tcsetpgrp(&self.terminal, to);
            let _ = mask.thread_set_mask();
        }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.pass(self.group(), getpgrp());
        if !self.has_witness_ended {
            let _ = self.witness.kill();
            let _ = self.witness.wait();
        }
    }
}
