//! The Landlock rules and the seccomp filters.

use std::collections::BTreeMap;
use std::os::unix::net::UnixStream;
use std::ptr;

use anyhow::{Context, Result, ensure};
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};
use libc::c_long;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::super::{Layer, Plan};
use super::broker;

/// The first version of Landlock that can keep signals inside.
const SIGNAL_SCOPE: c_long = 6;

pub fn landlock(plan: &Plan) -> Result<()> {
    let abi = ABI::V6;
    let processes = if plan.layers.has(Layer::Namespaces) { "/proc" } else { "/proc/self" };
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(AccessNet::from_all(abi))?
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(&plan.toolchain.readable, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(plan.toolchain.is_runtime.then_some(processes), AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(["/dev/null"], AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate))?
        .add_rules(path_beneath_rules(["."], AccessFs::from_all(abi) & !(AccessFs::MakeChar | AccessFs::MakeBlock)))?
        .restrict_self()?;
    ensure!(status.ruleset != RulesetStatus::NotEnforced, "the kernel does not offer it");
    Ok(())
}

fn landlock_version() -> c_long {
    // SAFETY: with the flag 1 the call reads nothing, and only returns the version.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0_usize, 1_u32) }
}

/// Calls that a compiler or a first-year program never needs, and that reach outside the job.
const NEVER: &[c_long] = &[
    libc::SYS_socket,
    libc::SYS_connect,
    libc::SYS_bind,
    libc::SYS_socketpair,
    libc::SYS_io_uring_setup,
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_open,
    libc::SYS_pidfd_getfd,
    libc::SYS_pidfd_send_signal,
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_mount,
    libc::SYS_chroot,
    libc::SYS_open_by_handle_at,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_syslog,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_inotify_add_watch,
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
];

/// Changes to a file that Landlock does not cover, in some or all of its versions.
const METADATA: &[c_long] = &[
    libc::SYS_truncate,
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
];
/// More of them, which are refused as a file system without extended attributes would. `cp -p` then does without.
const ATTRIBUTES: &[c_long] = &[
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
];
/// fchmodat2, setxattrat, removexattrat and file_setattr, which have these numbers on every architecture. They are
/// refused as an older kernel would, so that the C library uses the older calls.
const NEW_METADATA: &[c_long] = &[452, 463, 466, 469];
#[cfg(target_arch = "x86_64")]
const OLD_METADATA: &[c_long] =
    &[libc::SYS_chmod, libc::SYS_chown, libc::SYS_lchown, libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLD_METADATA: &[c_long] = &[];

/// Each with the place of its flags.
const OPENS: &[(c_long, u8)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];

const SIGNALS: &[c_long] = &[libc::SYS_tkill, libc::SYS_tgkill, libc::SYS_rt_sigqueueinfo, libc::SYS_rt_tgsigqueueinfo];
/// Allowed only with a first argument of 0, which means the caller.
const ON_ITSELF: &[c_long] = &[
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setattr,
];
const F_SETOWN_EX: u64 = 15;
/// FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR.
const SET_FILE_FLAGS: [u64; 2] = [0x4008_6602, 0x401c_5820];

/// TIOCSTI and TIOCSETD, which fake input and load line disciplines.
const TAMPER_WITH_TERMINAL: [u64; 2] = [0x5412, 0x5423];

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

fn always(calls: &[c_long]) -> impl Iterator<Item = (i64, Vec<SeccompRule>)> {
    calls.iter().map(|&call| (call, Vec::new()))
}

fn when(argument: u8, comparison: SeccompCmpOp, value: u64) -> Result<SeccompRule> {
    Ok(SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?])?)
}

/// Several filters as one, since the kernel takes long over each. What one allows goes on to the next.
#[derive(Default)]
struct Filter(BpfProgram);

fn step(code: u32, jf: u8, k: u32) -> seccompiler::sock_filter {
    seccompiler::sock_filter { code: code as u16, jt: 0, jf, k }
}

impl Filter {
    fn then(&mut self, next: BpfProgram) {
        let length = self.0.len();
        for (place, earlier) in self.0.iter_mut().enumerate() {
            if *earlier == step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ALLOW) {
                *earlier = step(libc::BPF_JMP | libc::BPF_JA, 0, (length - place - 1) as u32);
            }
        }
        self.0.extend(next);
    }

    fn refuse(&mut self, rules: Rules, error: i32) -> Result<()> {
        let architecture = std::env::consts::ARCH.try_into()?;
        let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(error as u32), architecture)?;
        self.then(filter.try_into()?);
        Ok(())
    }

    /// Refuses every call of the x32 interface, whose numbers would slip past the rules.
    fn refuse_x32(&mut self) {
        self.then(vec![
            step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
            step(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, 1, 0x4000_0000),
            step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
            step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ALLOW),
        ]);
    }
}

pub fn seccomp(plan: &Plan, supervisor: &UnixStream) -> Result<()> {
    let has = |layer| plan.layers.has(layer);
    let mut filter = Filter::default();
    let mut rules: Rules = always(NEVER).collect();
    for &call in ON_ITSELF {
        rules.insert(call, vec![when(0, SeccompCmpOp::Ne, 0)?]);
    }
    let new_user = libc::CLONE_NEWUSER as u64;
    rules.insert(libc::SYS_clone, vec![when(0, SeccompCmpOp::MaskedEq(new_user), new_user)?]);
    if !has(Layer::Namespaces) {
        rules.extend(always(METADATA).chain(always(OLD_METADATA)));
        // Builds set modes and times. A user of the job's own owns no other file, so the kernel's check is enough.
        if plan.toolchain.is_runtime && (has(Layer::User) || broker::delegate(supervisor).is_ok()) {
            rules.retain(|call, _| !broker::CALLS.contains(call));
        }
        // With a listener of its own, a job could let its delegated calls through.
        let listens = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        rules.insert(libc::SYS_seccomp, vec![when(1, SeccompCmpOp::MaskedEq(listens), listens)?]);
        filter.refuse(always(ATTRIBUTES).collect(), libc::EOPNOTSUPP)?;
        filter.refuse(always(NEW_METADATA).collect(), libc::ENOSYS)?;
        // Before Linux 6.2, Landlock lets a file be truncated by an open that does not ask to write.
        let mask = (libc::O_ACCMODE | libc::O_TRUNC) as u64;
        for &(call, flags) in OPENS {
            let truncating = [libc::O_TRUNC as u64, mask].map(|value| when(flags, SeccompCmpOp::MaskedEq(mask), value));
            rules.insert(call, truncating.into_iter().collect::<Result<_>>()?);
        }
    }
    let requests = SET_FILE_FLAGS.into_iter().chain(TAMPER_WITH_TERMINAL);
    rules.insert(libc::SYS_ioctl, requests.map(|request| when(1, SeccompCmpOp::Eq, request)).collect::<Result<_>>()?);
    if plan.toolchain.is_runtime {
        // Rust starts programs through a connected pair. A datagram pair could be aimed at other sockets.
        let datagrams =
            [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| when(1, SeccompCmpOp::MaskedEq(0xf), kind as u64));
        rules.insert(libc::SYS_socketpair, datagrams.into_iter().collect::<Result<_>>()?);
    }
    if plan.sleep == super::super::Sleep::Skipped {
        filter.refuse(always(&[libc::SYS_nanosleep, libc::SYS_clock_nanosleep]).collect(), 0)?;
    }
    if !(has(Layer::Namespaces) || has(Layer::User) || has(Layer::Landlock) && landlock_version() >= SIGNAL_SCOPE) {
        // A filter cannot tell whose process an id is, so a job may signal only its own process group.
        rules.extend(always(SIGNALS));
        rules.insert(libc::SYS_kill, vec![when(0, SeccompCmpOp::Ne, 0)?]);
        rules.insert(
            libc::SYS_fcntl,
            vec![when(1, SeccompCmpOp::Eq, libc::F_SETOWN as u64)?, when(1, SeccompCmpOp::Eq, F_SETOWN_EX)?],
        );
    }
    filter.refuse_x32();
    // The C library can do without these. The first two hide their flags from a filter; fallocate fills a disk at once.
    filter.refuse(always(&[libc::SYS_clone3, libc::SYS_openat2]).collect(), libc::ENOSYS)?;
    filter.refuse(always(&[libc::SYS_fallocate]).collect(), libc::EOPNOTSUPP)?;
    filter.refuse(rules, libc::EPERM)?;
    seccompiler::apply_filter(&filter.0).context("the kernel refused the filter")
}
