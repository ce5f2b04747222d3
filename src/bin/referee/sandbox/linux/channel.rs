//! A job that answers requests, on a socket that is its standard input and output.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::Result;

use super::super::{Ending, Plan};
use super::supervisors::{Supervisor, Supervisors};

/// A job that says nothing for this long has been suspended by its own code.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Channel {
    supervisor: Supervisor,
    socket: UnixStream,
}

impl Channel {
    pub(in super::super) fn start(supervisors: &Supervisors, plan: &Plan) -> Result<Self> {
        let (socket, far_end) = UnixStream::pair()?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;

        Ok(Self { supervisor: supervisors.start(plan, &far_end, &far_end)?, socket })
    }

    /// For a job that may be silent for as long as its own limits allow.
    pub fn wait_for_ever(&mut self) -> io::Result<()> {
        self.socket.set_read_timeout(None)
    }

    /// How a job that has closed the socket ended, and the CPU time that it used.
    pub fn ending(mut self) -> Result<(Ending, Duration)> {
        self.supervisor.finish()
    }
}

impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.read(buffer)
    }
}

impl Write for Channel {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        let _ = self.supervisor.lifeline.shutdown(Shutdown::Write);
        let _ = self.supervisor.finish();
    }
}
