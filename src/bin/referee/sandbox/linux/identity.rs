//! Who a job runs as, and the privileges that it gives up.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::path::Path;
use std::time::SystemTime;
use std::{io, ptr};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::super::scratch::WORK;
use super::super::{Layer, Plan};
use super::{checked, usage};

const CAP_DAC_READ_SEARCH: u32 = 2;
const CAPABILITY_VERSION: u32 = 0x2008_0522;
/// Room for the user's other programs to start processes while a job runs.
const SHARED_TASK_MARGIN: u64 = 512;

pub fn is_root() -> bool {
    // SAFETY: takes nothing and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

/// Calls `look` with this thread's access to files set to that of the owner of `path`. Only root can.
pub fn as_owner_of<T>(path: &Path, look: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let owner = path.metadata()?;
    // SAFETY: these take no pointers, and change only this thread.
    unsafe {
        let group = libc::setfsgid(owner.gid());
        let user = libc::setfsuid(owner.uid());
        let seen = look();
        libc::setfsuid(user as u32);
        libc::setfsgid(group as u32);
        seen
    }
}

pub struct Identity {
    /// The grader's user and group.
    own: (u32, u32),
    /// The job's user and group, if it gets its own.
    assigned: Option<u32>,
    /// How many tasks outside the job count towards its `RLIMIT_NPROC`.
    pub other_tasks: u64,
}

/// Hands the working folder to a user that no other job and no account has.
fn assign(work: &Path) -> Result<u32> {
    ensure!(is_root(), "only root can change user; nothing is lost by that");
    let supervisor = std::process::id();
    // A container may map only the first 65,536 ids.
    let candidates = [0x6000_0000 + supervisor, 35_000 + supervisor % 25_000];
    let user = candidates
        .into_iter()
        .find(|&user| lchown(work, Some(user), Some(user)).is_ok())
        .context("no other user id can be used")?;
    for entry in WalkDir::new(work) {
        lchown(entry?.path(), Some(user), Some(user))?;
    }
    Ok(user)
}

fn is_closed_to_others(path: &Path) -> bool {
    path.ancestors().skip(1).any(|folder| folder.metadata().is_ok_and(|about| about.mode() & 1 == 0))
}

impl Identity {
    pub fn choose(plan: &Plan) -> Result<Self> {
        let work = plan.scratch.join(WORK);
        fs::set_permissions(&work, fs::Permissions::from_mode(0o700))?;
        // Lets a program see at a glance whether anything has been written there.
        File::open(&work)?.set_modified(SystemTime::UNIX_EPOCH)?;
        // SAFETY: these take nothing and cannot fail.
        let own = unsafe { (libc::geteuid(), libc::getegid()) };
        let assigned = plan.layers.has(Layer::User).then(|| assign(&work)).transpose()?;
        // Before Linux 5.14 even a user namespace shares the count with the rest of the user's processes.
        let other_tasks = if is_root() { 0 } else { usage::tasks_of_user(own.0) + SHARED_TASK_MARGIN };
        Ok(Self { own, assigned, other_tasks })
    }

    /// Gives a new user namespace the grader's own ids, without which it cannot create files.
    pub fn map_into_namespace(&self) -> Result<()> {
        let (user, group) = self.own;
        let maps = [
            ("setgroups", "deny".to_owned()),
            ("uid_map", format!("{user} {user} 1")),
            ("gid_map", format!("{group} {group} 1")),
        ];
        for (file, text) in maps.into_iter().filter(|_| user != 0) {
            fs::write(format!("/proc/self/{file}"), text).context("cannot map ids into a user namespace")?;
        }
        Ok(())
    }

    /// Changes user and gives up every capability, for good.
    pub fn assume(&self, plan: &Plan) -> Result<()> {
        // A toolchain in root's home folder stays reachable, where Landlock keeps the rest out of reach.
        let keeps_search = self.assigned.is_some()
            && plan.layers.has(Layer::Landlock)
            && plan.layers.has(Layer::Seccomp)
            && !plan.layers.has(Layer::Namespaces)
            && plan.toolchain.readable.iter().any(|path| is_closed_to_others(path));
        let kept = u32::from(keeps_search) << CAP_DAC_READ_SEARCH;
        let header = [CAPABILITY_VERSION, 0];
        let sets = [kept, kept, kept, 0, 0, 0];
        // SAFETY: `header` and `sets` have the layout that `capset` reads, and no other call here takes data.
        unsafe {
            if keeps_search {
                checked(
                    "cannot keep a capability",
                    libc::prctl(libc::PR_SET_SECUREBITS, libc::SECBIT_NO_SETUID_FIXUP, 0, 0, 0),
                )?;
            }
            if let Some(user) = self.assigned {
                checked("cannot drop groups", libc::setgroups(0, ptr::null()))?;
                checked("cannot change group", libc::setresgid(user, user, user))?;
                checked("cannot change user", libc::setresuid(user, user, user))?;
            }
            checked("cannot drop capabilities", libc::syscall(libc::SYS_capset, header.as_ptr(), sets.as_ptr()))?;
            if keeps_search {
                checked(
                    "cannot keep a capability",
                    libc::prctl(libc::PR_CAP_AMBIENT, libc::PR_CAP_AMBIENT_RAISE, CAP_DAC_READ_SEARCH, 0, 0),
                )?;
            }
            checked("cannot give up new privileges", libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))?;
        }
        Ok(())
    }
}
