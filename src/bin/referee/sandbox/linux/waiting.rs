//! Tells when a job waits for a line: one of its threads is blocked reading or polling its terminal.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use libc::c_long;

use super::{identity, usage};

#[cfg(target_arch = "x86_64")]
const SELECTS: &[c_long] = &[libc::SYS_pselect6, libc::SYS_select];
#[cfg(not(target_arch = "x86_64"))]
const SELECTS: &[c_long] = &[libc::SYS_pselect6];
#[cfg(target_arch = "x86_64")]
const POLLS: &[c_long] = &[libc::SYS_ppoll, libc::SYS_poll];
#[cfg(not(target_arch = "x86_64"))]
const POLLS: &[c_long] = &[libc::SYS_ppoll];
#[cfg(target_arch = "x86_64")]
const EPOLLS: &[c_long] = &[libc::SYS_epoll_pwait, libc::SYS_epoll_wait];
#[cfg(not(target_arch = "x86_64"))]
const EPOLLS: &[c_long] = &[libc::SYS_epoll_pwait];

const MOST_POLLED: u64 = 64;
/// Listing every process is slow, so it is done this often while the job is new.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(4);
const LONGEST_INTERVAL: Duration = Duration::from_millis(40);
/// Where the kernel does not show system calls, a job that has been still for this long is taken to wait.
const STILLNESS: Duration = Duration::from_millis(100);

pub struct Watch {
    census: usage::Census,
    terminal: u64,
    /// The thread that waited last, which nearly always waits next.
    reader: Option<PathBuf>,
    started: Instant,
    searched: Instant,
    last_active: Instant,
    /// The job's CPU time at the first and the latest search since the restart.
    cpu: Option<(Duration, Duration)>,
    is_blind: bool,
}

/// The descriptors on which a blocked thread waits to read.
fn awaited(thread: &Path) -> io::Result<Vec<u64>> {
    let call = fs::read_to_string(thread.join("syscall"))?;
    let mut words = call.split_whitespace();
    let number: c_long = words.next().and_then(|word| word.parse().ok()).unwrap_or(-1);
    let mut argument = || words.next().and_then(|word| u64::from_str_radix(word.get(2..)?, 16).ok()).unwrap_or(0);
    let first = argument();
    let second = argument();
    let memory = |address, length: u64| {
        let mut bytes = vec![0; length as usize];
        File::open(thread.join("mem"))?.read_exact_at(&mut bytes, address).map(|()| bytes)
    };
    Ok(match number {
        libc::SYS_read | libc::SYS_readv => vec![first],
        _ if SELECTS.contains(&number) && second != 0 => {
            let count = first.min(MOST_POLLED);
            let set = memory(second, MOST_POLLED / 8)?;
            (0..count).filter(|&fd| set[fd as usize / 8] >> (fd % 8) & 1 == 1).collect()
        }
        _ if POLLS.contains(&number) => {
            let entries = memory(first, second.min(MOST_POLLED) * 8)?;
            let reading =
                entries.chunks(8).filter(|entry| i16::from_ne_bytes([entry[4], entry[5]]) & libc::POLLIN != 0);
            reading.map(|entry| u32::from_ne_bytes([entry[0], entry[1], entry[2], entry[3]]).into()).collect()
        }
        _ if EPOLLS.contains(&number) => {
            let about = fs::read_to_string(thread.join(format!("fdinfo/{first}")))?;
            about
                .lines()
                .filter_map(|line| line.strip_prefix("tfd:")?.split_whitespace().next()?.parse().ok())
                .collect()
        }
        _ => Vec::new(),
    })
}

impl Watch {
    pub fn new(supervisor: u32, terminal: u64) -> Self {
        let now = Instant::now();
        let is_blind = !Path::new("/proc/self/syscall").exists();
        Self {
            census: usage::Census::new(supervisor),
            terminal,
            reader: None,
            started: now,
            searched: now,
            last_active: now,
            cpu: None,
            is_blind,
        }
    }

    /// Begins the wait for another answer.
    pub fn restart(&mut self) {
        self.searched = Instant::now();
        self.last_active = self.searched;
        self.cpu = None;
    }

    fn reads_terminal(&self, thread: &Path) -> io::Result<bool> {
        let look = || {
            let is_terminal =
                |fd| fs::metadata(thread.join(format!("fd/{fd}"))).is_ok_and(|about| about.rdev() == self.terminal);
            Ok(awaited(thread)?.into_iter().any(is_terminal))
        };
        look().or_else(|error: io::Error| match error.kind() {
            // Root in a container may not inspect another user's process, except as that user.
            io::ErrorKind::PermissionDenied => identity::as_owner_of(thread, look),
            _ => Err(error),
        })
    }

    pub fn is_waiting(&mut self, has_printed: bool) -> bool {
        if has_printed {
            self.last_active = Instant::now();
        }
        if self.reader.as_ref().is_some_and(|thread| self.reads_terminal(thread).unwrap_or(false)) {
            return true;
        }
        let interval = match self.reader {
            Some(_) => LONGEST_INTERVAL,
            None => (self.started.elapsed() / 4).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL),
        };
        if self.searched.elapsed() < interval {
            return false;
        }
        let used = self.census.take();
        self.searched = Instant::now();
        if used.is_running || self.cpu.is_some_and(|(_, before)| before != used.cpu) {
            self.last_active = self.searched;
        }
        self.cpu = Some((self.cpu.map_or(used.cpu, |(first, _)| first), used.cpu));
        // The first is the sandbox's own init.
        let folders = used.processes.iter().skip(1).filter_map(|id| fs::read_dir(format!("/proc/{id}/task")).ok());
        let mut is_hidden = self.is_blind;
        for thread in folders.flatten().flatten().map(|entry| entry.path()) {
            match self.reads_terminal(&thread) {
                Ok(true) => {
                    self.reader = Some(thread);
                    return true;
                }
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => is_hidden = true,
                _ => {}
            }
        }
        is_hidden && used.processes.len() > 1 && self.asleep_for() > STILLNESS
    }

    pub fn asleep_for(&self) -> Duration {
        self.searched.saturating_duration_since(self.last_active)
    }

    pub fn cpu_since_restart(&self) -> Duration {
        self.cpu.map_or(Duration::ZERO, |(first, latest)| latest.saturating_sub(first))
    }

    pub fn cpu(&mut self) -> Duration {
        self.census.take().cpu
    }
}
