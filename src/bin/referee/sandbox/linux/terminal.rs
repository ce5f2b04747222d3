//! A job on a pseudo-terminal, to which the grader types.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::time::{Duration, Instant};
use std::{mem, ptr};

use anyhow::{Context, Result};

use super::super::{Ending, Limit, Limits, Pause, Plan};
use super::checked;
use super::supervisors::{Supervisor, Supervisors};
use super::waiting::Watch;

const END_OF_INPUT: u8 = 4;
const SHORTEST_WAIT: Duration = Duration::from_micros(40);
const LONGEST_WAIT: Duration = Duration::from_millis(4);
/// A program that is using the CPU may be waiting for a busy machine.
const BUSY_PATIENCE: u32 = 20;

pub struct Terminal {
    supervisor: Supervisor,
    keyboard: File,
    /// The job's end, which tells whether typed text is still unread.
    far_end: File,
    watch: Watch,
    /// What the supervisor reported, once it has.
    ended: Option<(Ending, Duration)>,
}

/// Both ends of a terminal that hands over whole lines, and neither echoes, signals nor translates.
fn open() -> Result<(File, File)> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).custom_flags(libc::O_NOCTTY | libc::O_NONBLOCK);
    let keyboard = options.open("/dev/ptmx").context("cannot open a pseudo-terminal")?;
    // SAFETY: `keyboard` is open, `termios` is plain numbers, and the new descriptor has no other owner.
    unsafe {
        checked("cannot unlock the terminal", libc::unlockpt(keyboard.as_raw_fd()))?;
        let flags = libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC;
        let far_end = match libc::ioctl(keyboard.as_raw_fd(), libc::TIOCGPTPEER, flags) {
            -1 => {
                let mut number: libc::c_uint = 0;
                checked("cannot name the terminal", libc::ioctl(keyboard.as_raw_fd(), libc::TIOCGPTN, &mut number))?;
                options.custom_flags(libc::O_NOCTTY).open(format!("/dev/pts/{number}"))?
            }
            descriptor => File::from_raw_fd(descriptor),
        };
        let mut modes: libc::termios = mem::zeroed();
        checked("cannot read the terminal's modes", libc::tcgetattr(far_end.as_raw_fd(), &mut modes))?;
        (modes.c_iflag, modes.c_oflag, modes.c_lflag) = (0, 0, libc::ICANON);
        checked("cannot set the terminal's modes", libc::tcsetattr(far_end.as_raw_fd(), libc::TCSANOW, &modes))?;
        Ok((keyboard, far_end))
    }
}

/// Which of the descriptors can be read, after waiting at most `patience` for one.
fn readable<const N: usize>(descriptors: [BorrowedFd<'_>; N], patience: Duration) -> [bool; N] {
    let mut waited = descriptors.map(|fd| libc::pollfd { fd: fd.as_raw_fd(), events: libc::POLLIN, revents: 0 });
    let timeout = libc::timespec { tv_sec: 0, tv_nsec: patience.subsec_nanos().into() };
    // SAFETY: the pointer and the count describe `waited`, and `timeout` is live.
    unsafe { libc::ppoll(waited.as_mut_ptr(), N as libc::nfds_t, &timeout, ptr::null()) };
    waited.map(|waited| waited.revents != 0)
}

impl Terminal {
    pub(in super::super) fn start(supervisors: &Supervisors, plan: &Plan) -> Result<Self> {
        let (keyboard, far_end) = open()?;
        let supervisor = supervisors.start(plan, &far_end, &far_end)?;
        let watch = Watch::new(supervisor.id, far_end.metadata()?.rdev());
        Ok(Self { supervisor, keyboard, far_end, watch, ended: None })
    }

    pub fn type_line(&mut self, line: &str) -> Result<()> {
        self.keyboard.write_all(format!("{line}\n").as_bytes()).context("cannot type to the program")
    }

    pub fn end_input(&mut self) -> Result<()> {
        self.keyboard.write_all(&[END_OF_INPUT]).context("cannot type to the program")
    }

    /// Adds what has been printed, until `printed` holds more than `most` bytes.
    fn drain(&mut self, printed: &mut Vec<u8>, most: usize) -> Result<()> {
        // Asking first makes the kernel pass on what is still on its way.
        while printed.len() <= most && readable([self.keyboard.as_fd()], Duration::ZERO) == [true] {
            let mut buffer = [0; 4096];
            match self.keyboard.read(&mut buffer) {
                Ok(0) => break,
                Ok(count) => printed.extend(&buffer[..count]),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(error) => return Err(error).context("cannot read the program's output"),
            }
        }
        Ok(())
    }

    /// What the job prints until it waits for a line, ends, or goes over the time or output in `limits`.
    pub fn listen(&mut self, limits: &Limits) -> Result<(Vec<u8>, Pause)> {
        let mut printed = Vec::new();
        let most = limits.output_kb as usize * 1024;
        let started = Instant::now();
        let mut wait = SHORTEST_WAIT;
        let wall = Duration::from_secs(limits.wall_seconds);
        self.watch.restart();
        let pause = loop {
            let [has_printed, has_ended] = readable([self.keyboard.as_fd(), self.supervisor.lifeline.as_fd()], wait);
            wait = if has_printed { SHORTEST_WAIT } else { (wait * 2).min(LONGEST_WAIT) };
            // In this order: a thread that is found waiting after the line was taken waits for the next one.
            let is_waiting =
                readable([self.far_end.as_fd()], Duration::ZERO) == [false] && self.watch.is_waiting(has_printed);
            self.drain(&mut printed, most)?;
            let exceeded = match self.watch.cpu_since_restart() {
                _ if printed.len() > most => Limit::Output,
                _ if has_ended => break Pause::Ended(self.finish()?.0),
                _ if is_waiting => break Pause::Waiting,
                cpu if cpu > Duration::from_secs(limits.cpu_seconds) => Limit::Cpu,
                _ if started.elapsed() > wall * BUSY_PATIENCE || self.watch.asleep_for() > wall => Limit::Wall,
                _ => continue,
            };
            break Pause::Ended(Ending::Exceeded(exceeded));
        };
        printed.truncate(most);
        Ok((printed, pause))
    }

    fn finish(&mut self) -> Result<(Ending, Duration)> {
        let ended = match self.ended {
            Some(ended) => ended,
            None => self.supervisor.finish()?,
        };
        Ok(*self.ended.insert(ended))
    }

    /// Ends the job if it still runs, and gives the CPU time that it used.
    pub fn stop(&mut self) -> Result<Duration> {
        let so_far = self.watch.cpu();
        let _ = (&self.supervisor.lifeline).write_all(b"stop");
        Ok(self.finish()?.1.max(so_far))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.ended.is_none() {
            let _ = self.stop();
        }
    }
}
