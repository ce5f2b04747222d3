//! The two processes below the supervisor: an init that only waits, and the job itself.

use std::fs::File;
use std::io::{PipeReader, PipeWriter, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};

use super::super::scratch::WORK;
use super::super::{Input, Layer, Plan};
use super::identity::Identity;
use super::{checked, filter, mounts};

const MOST_OPEN_FILES: u64 = 128;
const MOST_OPEN_FILES_OF_A_RUNTIME: u64 = 1024;
const MOST_INHERITED_FILES: i32 = 4096;
const LAST_STANDARD_SIGNAL: i32 = 31;
const MOST_TRIES_TO_START: usize = 1000;
const PAUSE_BETWEEN_TRIES: Duration = Duration::from_millis(5);
const STACK_BYTES: u64 = 8 << 20;
/// The supervisor stops a job first and can name the reason; the kernel's limit is for when it cannot.
const CPU_MARGIN_SECONDS: u64 = 5;

/// Tells the supervisor the job's wait status, or why it did not start.
fn tell_and_exit(mut supervisor: &PipeWriter, news: Result<String>) -> ! {
    let _ = supervisor.write_all(news.unwrap_or_else(|cause| format!("{cause:#}\n")).as_bytes());
    // SAFETY: ends the process, without running the handlers that it inherited.
    unsafe { libc::_exit(0) }
}

fn die_with_parent() -> Result<()> {
    // SAFETY: takes no pointers.
    checked("cannot follow the supervisor", unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL, 0, 0, 0) })
        .map(drop)
}

pub fn become_init(
    plan: &Plan,
    identity: &Identity,
    pipe: PipeReader,
    supervisor: PipeWriter,
    broker: UnixStream,
) -> ! {
    let status = redirect_input(plan, pipe).and_then(|()| run_init(plan, identity, &supervisor, broker));
    tell_and_exit(&supervisor, status.map(|status| status.to_string()))
}

fn redirect_input(plan: &Plan, pipe: PipeReader) -> Result<()> {
    let nothing = File::open("/dev/null")?;
    let input = match plan.input {
        Input::Nothing => nothing.as_raw_fd(),
        Input::Terminal | Input::Socket => libc::STDOUT_FILENO,
        Input::Pipe => pipe.as_raw_fd(),
    };
    // SAFETY: both descriptors are open. This closes the job's copy of the socket to the grader.
    checked("cannot redirect input", unsafe { libc::dup2(input, libc::STDIN_FILENO) }).map(drop)
}

fn run_init(plan: &Plan, identity: &Identity, supervisor: &PipeWriter, broker: UnixStream) -> Result<i32> {
    die_with_parent()?;
    // SAFETY: takes no pointers. What this process creates must be open to the job's user.
    unsafe { libc::umask(0o022) };
    if plan.layers.has(Layer::Namespaces) {
        identity.map_into_namespace()?;
        mounts::enter(plan)?;
    } else {
        env::set_current_dir(plan.scratch.join(WORK))?;
    }
    // SAFETY: this process has one thread.
    let job = checked("cannot start a process", unsafe { libc::fork() })?;
    if job == 0 {
        tell_and_exit(supervisor, confine(plan, identity, broker).and_then(|()| execute(plan)).map(|()| String::new()));
    }
    drop(broker);
    let mut status = 0;
    // SAFETY: the pointer is to a live integer.
    while checked("cannot wait for the job", unsafe { libc::wait(&mut status) })? != job {}
    Ok(status)
}

fn set_limits(plan: &Plan, identity: &Identity) -> Result<()> {
    let limits = &plan.limits;
    let all = [
        (libc::RLIMIT_CPU, limits.cpu_seconds + CPU_MARGIN_SECONDS),
        // The JVM and the sanitizers reserve far more than they use; the supervisor bounds what is resident.
        (libc::RLIMIT_AS, if plan.toolchain.is_runtime { libc::RLIM_INFINITY } else { limits.memory_mb << 20 }),
        (libc::RLIMIT_FSIZE, limits.disk_mb << 20),
        (libc::RLIMIT_NPROC, limits.processes + 2 + identity.other_tasks),
        (libc::RLIMIT_NOFILE, if plan.toolchain.is_runtime { MOST_OPEN_FILES_OF_A_RUNTIME } else { MOST_OPEN_FILES }),
        (libc::RLIMIT_STACK, STACK_BYTES),
        (libc::RLIMIT_CORE, 0),
    ];
    for (resource, most) in all {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the pointers are to a live `rlimit`.
        unsafe {
            checked("cannot read a limit", libc::getrlimit(resource, &mut limit))?;
            let most = most.min(limit.rlim_max);
            checked("cannot set a limit", libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }))?;
        }
    }
    Ok(())
}

fn confine(plan: &Plan, identity: &Identity, broker: UnixStream) -> Result<()> {
    // SAFETY: none of these takes a pointer.
    unsafe {
        checked("cannot leave the terminal", libc::setsid())?;
        for signal in 1..=LAST_STANDARD_SIGNAL {
            libc::signal(signal, libc::SIG_DFL);
        }
        // Fixed addresses make a stray pointer do the same on every run. Some containers refuse this.
        libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong);
        // The job must not get the descriptors that the grader was started with.
        if libc::syscall(libc::SYS_close_range, 3_u32, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) != 0 {
            for descriptor in 3..MOST_INHERITED_FILES {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
        }
    }
    if plan.layers.has(Layer::Landlock) {
        filter::landlock(plan)?;
    }
    identity.assume(plan)?;
    // Changing user clears it, so it comes after.
    die_with_parent()?;
    if plan.layers.has(Layer::Seccomp) {
        filter::seccomp(plan, &broker)?;
    }
    set_limits(plan, identity)
}

/// Returns only if the plan has no command, or it cannot be started.
fn execute(plan: &Plan) -> Result<()> {
    let Some((program, arguments)) = plan.command.split_first() else { return Ok(()) };
    let mut command = Command::new(program);
    command.args(arguments).env_clear().envs(&plan.toolchain.environment);
    if plan.toolchain.is_runtime {
        // Build tools change folder, so these cannot be relative.
        let work = env::current_dir()?;
        command.env("HOME", &work).env("TMPDIR", &work);
    }
    let mut error = command.exec();
    // Another job's supervisor may still hold the new program open, between its fork and its exec.
    for _ in 0..MOST_TRIES_TO_START {
        if error.raw_os_error() != Some(libc::ETXTBSY) {
            break;
        }
        thread::sleep(PAUSE_BETWEEN_TRIES);
        error = command.exec();
    }
    let advice = if program.starts_with("./") {
        " (if the temporary folder is mounted noexec, set TMPDIR to another)"
    } else {
        ""
    };
    Err(error).with_context(|| format!("cannot start {program}{advice}"))
}
