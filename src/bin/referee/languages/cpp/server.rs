//! Keeps a driver running between requests. The other side is `runtime/referee_server.hpp`.
//!
//! A request is sent after its length. The reply is frames, each a byte for its kind and then a number: a part of the
//! log and its length, or the end and the CPU time in microseconds. Numbers take eight bytes. Any text between frames is
//! what the driver said on its standard error.

use std::io::{self, BufReader, Read, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::sandbox::{Channel, Ending, Finished, Limit, Scratch};

const LOG_FRAME: u8 = 1;
const END_FRAME: u8 = 2;
const LONGEST_REPLY: u64 = 128 << 20;
/// The sandbox's limits hold for the whole life of a server, so an old one would leave a request too little.
const OLDEST: Duration = Duration::from_secs(2);

/// A driver that runs in a sandbox.
pub struct Server {
    channel: Channel,
    started: Instant,
    /// By the requests that it has answered.
    cpu_used: Duration,
    _scratch: Scratch,
}

/// The servers of one program that are waiting for a request.
#[derive(Default)]
pub struct Servers(Mutex<Vec<Server>>);

/// What has come back for one request.
#[derive(Default)]
struct Reply {
    log: Vec<u8>,
    said: Vec<u8>,
}

impl Reply {
    /// Reads up to the end frame, and gives its CPU time.
    fn read(&mut self, from: &mut impl Read) -> io::Result<Duration> {
        loop {
            let [kind] = read_array(from)?;
            match kind {
                LOG_FRAME => {
                    let length = u64::from_ne_bytes(read_array(from)?);
                    from.take(length).read_to_end(&mut self.log)?;
                }
                END_FRAME => return Ok(Duration::from_micros(u64::from_ne_bytes(read_array(from)?))),
                _ => self.said.push(kind),
            }
        }
    }
}

fn read_array<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}

impl Server {
    pub fn new(mut channel: Channel, scratch: Scratch) -> Result<Self> {
        channel.wait_for_ever()?;
        Ok(Self { channel, started: Instant::now(), cpu_used: Duration::ZERO, _scratch: scratch })
    }

    /// Gives the server back too, unless it has ended.
    pub fn ask(mut self, request: &[u8]) -> Result<(Finished, Option<Self>)> {
        let length = (request.len() as u64).to_ne_bytes();
        // A driver that cannot start reads nothing, and its reply says why.
        let _ = self.channel.write_all(&length).and_then(|()| self.channel.write_all(request));
        let mut reply = Reply::default();
        let mut bounded = BufReader::new(&mut self.channel).take(LONGEST_REPLY);
        let answered = reply.read(&mut bounded);
        let is_too_long = bounded.limit() == 0;
        let finished = |ending, cpu| Finished { ending, cpu, stdout: reply.log, stderr: reply.said };
        if let Ok(cpu) = answered {
            self.cpu_used += cpu;
            return Ok((finished(Ending::Exited(0), cpu), Some(self)));
        }
        if is_too_long {
            return Ok((finished(Ending::Exceeded(Limit::Output), self.started.elapsed()), None));
        }
        let (ending, cpu) = self.channel.ending()?;
        Ok((finished(ending, cpu.saturating_sub(self.cpu_used)), None))
    }
}

impl Servers {
    /// The reply of a waiting server, or else of one that `start` gives.
    pub fn ask(&self, request: &[u8], start: impl FnOnce() -> Result<Server>) -> Result<Finished> {
        let waiting = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let last = waiting().pop();
        let young = last.filter(|server| server.started.elapsed() < OLDEST);
        let (finished, server) = match young.map(|server| server.ask(request)).transpose()? {
            // It had stopped waiting, or was no longer as new.
            Some((Finished { ending: Ending::Exited(0), .. }, None)) | None => start()?.ask(request)?,
            Some(answered) => answered,
        };
        waiting().extend(server);
        Ok(finished)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(kind: u8, number: u64) -> Vec<u8> {
        [&[kind][..], &number.to_ne_bytes()].concat()
    }

    #[test]
    fn the_parts_of_a_log_are_joined_and_kept_apart_from_what_the_driver_says() {
        let parts = [b"warning".to_vec(), frame(LOG_FRAME, 2), vec![END_FRAME, b';'], frame(LOG_FRAME, 1), vec![b'.']];
        let sent = [parts.concat(), frame(END_FRAME, 1500)].concat();
        let mut reply = Reply::default();
        assert_eq!(reply.read(&mut sent.as_slice()).unwrap(), Duration::from_micros(1500));
        assert_eq!(reply.log, [END_FRAME, b';', b'.']);
        assert_eq!(reply.said, b"warning");
    }

    #[test]
    fn a_reply_that_is_cut_short_keeps_the_log_so_far() {
        let sent = [frame(LOG_FRAME, 100), b";.".to_vec()].concat();
        let mut reply = Reply::default();
        assert!(reply.read(&mut sent.as_slice()).is_err());
        assert_eq!(reply.log, b";.");
    }
}
