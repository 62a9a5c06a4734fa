//! A child process, together with whatever it starts.

use std::io;
use std::process::{Child, Command, ExitStatus};

/// An adapter is often started through `sh -c` or `npm`, so killing the child alone would leave it
/// running. Outside Unix there are no process groups, and only the child is killed.
#[derive(Debug)]
pub(super) struct Group {
    pub(super) leader: Child,
    ended: bool,
}

impl Group {
    pub(super) fn spawn(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        command.spawn().map(|leader| Self { leader, ended: false })
    }

    pub(super) fn end(&mut self) -> io::Result<ExitStatus> {
        // Once the leader has been waited for, its process id may be reused.
        if !std::mem::replace(&mut self.ended, true) {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                // It fails only if the group is empty already.
                let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
            }
            self.leader.kill()?;
        }
        self.leader.wait()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
