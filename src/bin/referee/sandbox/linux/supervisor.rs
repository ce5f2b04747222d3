//! Starts each job, holds it to its limits, and sees that nothing of it is left.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use std::{ptr, thread};

use anyhow::{Result, bail};

use super::super::scratch::{self, WORK};
use super::super::{Ending, Input, Layer, Limit, Plan};
use super::broker::Broker;
use super::{Report, checked, child, descriptors, identity, usage};

const TICK_MS: i32 = 50;

/// Why the supervisor stopped waiting.
enum Outcome {
    Ended,
    Exceeded(Limit),
    /// The grader is gone, or wants no more.
    Abandoned,
}

/// Makes three files this process's standard input, output and error.
fn redirect(files: [impl AsFd; 3]) -> Result<()> {
    for (standard, file) in (0..).zip(files) {
        // SAFETY: the descriptor is open, and nothing owns the standard one that it replaces.
        checked("cannot redirect", unsafe { libc::dup2(file.as_fd().as_raw_fd(), standard) })?;
    }
    Ok(())
}

/// The socket to the grader, while there is a job.
fn lifeline() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

/// Takes jobs until the grader has no more. Each comes as its lifeline, its output and its error, and then its plan.
pub fn supervise() -> Result<()> {
    // SAFETY: takes no pointers. Orphans of a job now come to this process.
    checked("cannot adopt orphans", unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) })?;
    let requests = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let nothing = File::open("/dev/null")?;
    while let [Some(input), Some(output), Some(error)] = [(); 3].map(|()| descriptors::receive(&requests)) {
        redirect([input, output, error])?;
        let mut plan = String::new();
        BufReader::new(&requests).read_line(&mut plan)?;
        let before = usage::cpu_of_ended_children();
        let report: Report = match run(&serde_json::from_str(&plan)?) {
            Ok(ending) => Ok((ending, usage::cpu_of_ended_children() - before)),
            Err(cause) => Err(format!("{cause:#}")),
        };
        lifeline()?.write_all(&serde_json::to_vec(&report)?)?;
        // After a failure some of the job may be left, and that ends with this process.
        if report.is_err() {
            break;
        }
        redirect([&nothing; 3])?;
    }
    Ok(())
}

/// Sends a job its input. Only what a pipe may not hold at once needs a thread.
fn feed(mut pipe: PipeWriter, input: Vec<u8>) -> io::Result<Option<JoinHandle<()>>> {
    let fits = input.len() <= libc::PIPE_BUF;
    // The write fails if the job ends without reading it all, which is no fault.
    let mut write = move || _ = pipe.write_all(&input);
    if fits {
        write();
        return Ok(None);
    }
    thread::Builder::new().spawn(write).map(Some)
}

/// Forks, into new namespaces if the plan has them. Returns 0 in the child.
fn fork(plan: &Plan) -> Result<libc::pid_t> {
    let mut flags = libc::SIGCHLD;
    if plan.layers.has(Layer::Namespaces) {
        flags |= libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWIPC;
        flags |= if identity::is_root() { 0 } else { libc::CLONE_NEWUSER };
        // It is slow to make, and seccomp does the same job.
        flags |= if plan.layers.has(Layer::Seccomp) { 0 } else { libc::CLONE_NEWNET };
    }
    // SAFETY: with no stack and no pointers, `clone` is a `fork`, and this process has one thread.
    let child = unsafe { libc::syscall(libc::SYS_clone, flags as libc::c_ulong, 0_usize, 0_usize, 0_usize, 0_usize) };
    Ok(checked("cannot create namespaces or a process", child)? as libc::pid_t)
}

fn run(plan: &Plan) -> Result<Ending> {
    let identity = identity::Identity::choose(plan)?;
    let (mut news, sender) = io::pipe()?;
    let (from_job, to_broker) = UnixStream::pair()?;
    let work = plan.scratch.join(WORK).canonicalize()?;
    let (input, to_input) = io::pipe()?;
    let init = fork(plan)?;
    if init == 0 {
        drop((news, from_job, to_input));
        child::become_init(plan, &identity, input, sender, to_broker);
    }
    drop((input, sender, to_broker));
    let piped = if plan.input == Input::Pipe { fs::read(plan.scratch.join(scratch::INPUT))? } else { Vec::new() };
    let feeder = feed(to_input, piped)?;
    let broker = Broker::accept(&from_job, work);
    let outcome = watch(plan, &news, broker.as_ref());
    kill_everything(init, plan.layers.has(Layer::Namespaces));
    // The next job is forked from this process, which must have one thread by then.
    let _ = feeder.map(JoinHandle::join);
    let mut said = String::new();
    news.read_to_string(&mut said)?;
    let status = match (outcome, said.parse()) {
        (Outcome::Exceeded(limit), _) => return Ok(Ending::Exceeded(limit)),
        (Outcome::Abandoned, _) => {
            // A grader that asked for the stop still wants the folder.
            if !lifeline()?.read(&mut [0; 8]).is_ok_and(|count| count > 0) {
                scratch::remove(&plan.scratch);
            }
            return Ok(Ending::Exceeded(Limit::Output));
        }
        (Outcome::Ended, Ok(status)) => ExitStatus::from_raw(status),
        (Outcome::Ended, Err(_)) => bail!("{}", said.lines().next().unwrap_or("the sandbox was killed from outside")),
    };
    Ok(match (status.code(), status.signal().unwrap_or(0)) {
        (_, libc::SIGXCPU) => Ending::Exceeded(Limit::Cpu),
        (_, libc::SIGXFSZ) => Ending::Exceeded(Limit::Disk),
        (code, signal) => code.map_or(Ending::Signalled(signal), Ending::Exited),
    })
}

fn watch(plan: &Plan, news: &PipeReader, mut broker: Option<&Broker>) -> Outcome {
    let limits = &plan.limits;
    let started = Instant::now();
    let mut census = usage::Census::new(std::process::id());
    loop {
        // `poll` passes over a negative descriptor.
        let mut waited = [news.as_raw_fd(), libc::STDIN_FILENO, broker.map_or(-1, Broker::descriptor)]
            .map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
        // SAFETY: the pointer and the count describe `waited`.
        unsafe { libc::poll(waited.as_mut_ptr(), waited.len() as libc::nfds_t, TICK_MS) };
        match waited.map(|waited| waited.revents != 0) {
            [_, true, _] => return Outcome::Abandoned,
            [true, _, _] => return Outcome::Ended,
            [_, _, true] => match broker {
                Some(broker) if waited[2].revents & libc::POLLIN != 0 => broker.answer(),
                // The job has ended, and the news of that is on its way.
                _ => broker = None,
            },
            _ => {}
        }
        let used = census.take();
        let checks = [
            (Limit::Cpu, used.cpu > Duration::from_secs(limits.cpu_seconds)),
            (Limit::Memory, used.resident_bytes > limits.memory_mb << 20),
            (Limit::Processes, used.tasks > limits.processes + 1),
            (Limit::Disk, usage::is_over(&plan.scratch.join(WORK), limits.disk_mb << 20)),
            (Limit::Wall, started.elapsed() > Duration::from_secs(limits.wall_seconds)),
        ];
        if let Some((limit, _)) = checks.into_iter().find(|(_, is_over)| *is_over) {
            return Outcome::Exceeded(limit);
        }
    }
}

/// The end of a PID namespace's first process is the end of all of them. Without one, orphans come
/// to this process, so it has no descendants once it has no children.
fn kill_everything(init: libc::pid_t, in_namespace: bool) {
    // SAFETY: `init` is this process's own child and has not been reaped, so the id is still its.
    unsafe {
        libc::kill(init, libc::SIGKILL);
        libc::waitpid(init, ptr::null_mut(), 0);
    }
    loop {
        // SAFETY: a null status is allowed.
        match unsafe { libc::waitpid(-1, ptr::null_mut(), libc::WNOHANG | libc::__WALL) } {
            0 if !in_namespace => {}
            -1 | 0 => return,
            _ => continue,
        }
        for child in usage::children() {
            // SAFETY: as above. A job's groups are in sessions of their own, so they hold nothing else.
            unsafe {
                if libc::getsid(child) != libc::getsid(0) && libc::getpgid(child) > 1 {
                    libc::kill(-libc::getpgid(child), libc::SIGKILL);
                }
                libc::kill(child, libc::SIGKILL);
            }
        }
        thread::sleep(Duration::from_millis(1));
    }
}
