//! Changes the mode and the times of a job's own files on its behalf.
//!
//! A linker must make its output executable. Landlock does not cover `chmod`, and a seccomp filter cannot see a
//! path, so without namespaces neither can keep the call inside the job's folder. Instead the kernel pauses the call
//! and tells the supervisor, which finds the file and makes the change if the file is in that folder.

use std::ffi::{CString, OsStr};
use std::fs::{self, File, OpenOptions, Permissions};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::{io, mem, ptr};

use anyhow::Result;
use libc::{c_int, c_long};

use super::{checked, descriptors};

/// The calls that the supervisor makes for the job.
pub const CALLS: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
];
/// The bits for reading, writing and running. A job gets no set-user-id file.
const ORDINARY_MODE_BITS: u32 = 0o777;

/// Has the kernel pass this process's `CALLS` to the supervisor, which is at the other end of `socket`.
pub fn delegate(socket: &UnixStream) -> Result<()> {
    let step = |code: u32, jf, k| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    // Another filter ends a process that uses a different architecture's numbers.
    let mut steps = vec![step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    for &call in CALLS {
        steps.push(step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, 1, call as u32));
        steps.push(step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_USER_NOTIF));
    }
    steps.push(step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ALLOW));
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: `program` describes `steps`, and the new descriptor has no other owner.
    let listener = unsafe {
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        let made = libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program);
        OwnedFd::from_raw_fd(checked("cannot delegate calls", made)? as RawFd)
    };
    descriptors::send(socket, listener)
}

/// The supervisor's end.
pub struct Broker {
    listener: OwnedFd,
    /// The job's folder, with no link in its path.
    work: PathBuf,
}

/// A thread of the job that is paused in one of `CALLS`.
struct Caller {
    /// Its folder in /proc.
    process: PathBuf,
}

impl Broker {
    /// Waits for the job to call `delegate`. Gives nothing if it starts without doing so.
    pub fn accept(socket: &UnixStream, work: PathBuf) -> Option<Self> {
        Some(Self { listener: descriptors::receive(socket)?, work })
    }

    /// Can be read when a call is waiting.
    pub fn descriptor(&self) -> RawFd {
        self.listener.as_raw_fd()
    }

    /// Carries out or refuses the call that is waiting.
    pub fn answer(&self) {
        // SAFETY: the request is plain numbers, and the kernel wants it zeroed.
        let mut request: libc::seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: the pointer is to a live request. This fails if the caller has been killed meanwhile.
        if unsafe { libc::ioctl(self.descriptor(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut request) } != 0 {
            return;
        }
        let error = match self.carry_out(&request) {
            Ok(()) => 0,
            Err(error) => -error.raw_os_error().unwrap_or(libc::EPERM),
        };
        let mut response = libc::seccomp_notif_resp { id: request.id, val: 0, error, flags: 0 };
        // SAFETY: the pointer is to a live response.
        unsafe { libc::ioctl(self.descriptor(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response) };
    }

    fn carry_out(&self, request: &libc::seccomp_notif) -> io::Result<()> {
        let caller = Caller { process: format!("/proc/{}", request.pid).into() };
        let [first, second, third, fourth, ..] = request.data.args;
        match c_long::from(request.data.nr) {
            libc::SYS_fchmod => self.set_mode(&caller.open(first as c_int, 0, 0)?, second),
            libc::SYS_fchmodat => self.set_mode(&caller.open(first as c_int, second, 0)?, third),
            libc::SYS_utimensat => {
                self.set_times(&caller.open(first as c_int, second, fourth as c_int)?, caller.times(third)?)
            }
            // Only `chmod` is left.
            _ => self.set_mode(&caller.open(libc::AT_FDCWD, first, 0)?, second),
        }
    }

    /// A path to an open file of the job's own. The job cannot make it lead elsewhere after this check.
    fn own_path(&self, file: &File) -> io::Result<String> {
        let path = format!("/proc/self/fd/{}", file.as_raw_fd());
        if fs::read_link(&path)?.starts_with(&self.work) {
            Ok(path)
        } else {
            Err(io::Error::from_raw_os_error(libc::EPERM))
        }
    }

    fn set_mode(&self, file: &File, mode: u64) -> io::Result<()> {
        fs::set_permissions(self.own_path(file)?, Permissions::from_mode(mode as u32 & ORDINARY_MODE_BITS))
    }

    fn set_times(&self, file: &File, times: Option<[libc::timespec; 2]>) -> io::Result<()> {
        let path = CString::new(self.own_path(file)?)?;
        let times = times.as_ref().map_or(ptr::null(), |times| times.as_ptr());
        // SAFETY: the path ends in NUL, and `times` is null or points to two live values.
        match unsafe { libc::utimensat(libc::AT_FDCWD, path.as_ptr(), times, 0) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Caller {
    /// The file that the arguments of an `…at` call name. With no address of a path, that is `folder` itself.
    fn open(&self, folder: c_int, address: u64, flags: c_int) -> io::Result<File> {
        let mut path = match folder {
            libc::AT_FDCWD => self.process.join("cwd"),
            _ => self.process.join(format!("fd/{folder}")),
        };
        if address != 0 {
            let named = self.path_at(address)?;
            path = match named.strip_prefix("/proc/self") {
                Ok(own) => self.process.join(own),
                Err(_) => path.join(named),
            };
        }
        let no_follow = if flags & libc::AT_SYMLINK_NOFOLLOW == 0 { 0 } else { libc::O_NOFOLLOW };
        OpenOptions::new().read(true).custom_flags(libc::O_PATH | no_follow).open(path)
    }

    fn path_at(&self, address: u64) -> io::Result<PathBuf> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        let count = File::open(self.process.join("mem"))?.read_at(&mut bytes, address)?;
        match bytes[..count].iter().position(|&byte| byte == 0) {
            Some(0) => Err(io::Error::from_raw_os_error(libc::ENOENT)),
            Some(end) => Ok(Path::new(OsStr::from_bytes(&bytes[..end])).to_owned()),
            None => Err(io::Error::from_raw_os_error(libc::ENAMETOOLONG)),
        }
    }

    /// The two times that `utimensat` was given. None means now.
    fn times(&self, address: u64) -> io::Result<Option<[libc::timespec; 2]>> {
        if address == 0 {
            return Ok(None);
        }
        let mut bytes = [0_u8; size_of::<[libc::timespec; 2]>()];
        File::open(self.process.join("mem"))?.read_exact_at(&mut bytes, address)?;
        // SAFETY: the sizes are equal, and a `timespec` is plain numbers.
        Ok(Some(unsafe { ptr::read_unaligned(bytes.as_ptr().cast()) }))
    }
}
