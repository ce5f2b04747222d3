//! A root folder that holds only the toolchain, read-only, and the job's own folder.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{chroot, symlink};
use std::path::{Path, PathBuf};
use std::{env, fs, mem, ptr};

use anyhow::{Context, Result};

use super::super::Plan;
use super::super::scratch::WORK;
use super::checked;

const WORK_INSIDE: &str = "/scratch";

fn c_path(path: &Path) -> Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn mount(source: &Path, target: &Path, flags: libc::c_ulong) -> Result<()> {
    let from = c_path(source)?;
    let to = c_path(target)?;
    // SAFETY: all three strings end in NUL and outlive the call. The type counts only for a new mount.
    let result = unsafe { libc::mount(from.as_ptr(), to.as_ptr(), c"tmpfs".as_ptr(), flags, ptr::null()) };
    checked("cannot mount", result).map(drop)
}

fn make_read_only(target: &Path) -> Result<()> {
    let path = c_path(target)?;
    // SAFETY: `statvfs` is plain numbers, and both pointers are to live values.
    let about = unsafe {
        let mut about: libc::statvfs = mem::zeroed();
        checked("cannot inspect a mount", libc::statvfs(path.as_ptr(), &mut about))?;
        about
    };
    // A user namespace may not clear a flag that the mount came with.
    let kept = about.f_flag & (libc::ST_NOEXEC | libc::ST_NODEV);
    mount(target, target, libc::MS_REMOUNT | libc::MS_BIND | libc::MS_RDONLY | libc::MS_NOSUID | kept)
}

fn bind(source: &Path, target: &Path) -> Result<()> {
    if source.is_dir() {
        fs::create_dir_all(target)?;
    } else {
        fs::File::create(target)?;
    }
    mount(source, target, libc::MS_BIND | libc::MS_REC)
}

/// Runtimes find their own files through /proc, and so does the loader for a library path with `$ORIGIN` in it.
/// This one lists only the job's processes.
fn show_own_processes(target: &Path) -> Result<()> {
    fs::create_dir(target)?;
    let target = c_path(target)?;
    let flags = libc::MS_RDONLY | libc::MS_NOSUID | libc::MS_NODEV | libc::MS_NOEXEC;
    // The first options need Linux 5.8. Some containers refuse both, and then a runtime that needs it says so.
    for options in [c"hidepid=2,subset=pid", c"hidepid=2"] {
        // SAFETY: all the strings end in NUL and outlive the call.
        if unsafe { libc::mount(c"proc".as_ptr(), target.as_ptr(), c"proc".as_ptr(), flags, options.as_ptr().cast()) }
            == 0
        {
            break;
        }
    }
    Ok(())
}

/// Makes `path` appear at `target`, for reading. A compiler finds its own files by following its link, so a link stays
/// a link if it leads to something `readable`.
fn expose(path: &Path, target: &Path, readable: &[PathBuf]) -> Result<()> {
    if let Some(folder) = target.parent() {
        fs::create_dir_all(folder)?;
    }
    if path.is_symlink()
        && let Ok(real) = path.canonicalize()
        && readable.iter().any(|other| real.starts_with(other))
    {
        return Ok(symlink(real, target)?);
    }
    bind(path, target)?;
    make_read_only(target)
}

/// Builds the root, and moves this process into it.
pub fn enter(plan: &Plan) -> Result<()> {
    // The root covers the folder that holds the job's own, which saves making one. The job's stays in reach as `.`.
    let root = &plan.scratch;
    env::set_current_dir(root.join(WORK))?;
    let inside = |path: &Path| root.join(path.strip_prefix("/").unwrap_or(path));
    mount(Path::new("none"), Path::new("/"), libc::MS_REC | libc::MS_PRIVATE)?;

    mount(Path::new("none"), root, libc::MS_NOSUID)?;
    for path in plan.toolchain.readable.iter().map(|path| path.as_path()).chain([Path::new("/dev/null")]) {
        expose(path, &inside(path), &plan.toolchain.readable).with_context(|| path.display().to_string())?;
    }
    bind(Path::new("."), &inside(Path::new(WORK_INSIDE)))?;
    show_own_processes(&inside(Path::new("/proc")))?;
    make_read_only(root)?;
    chroot(root).context("cannot change root")?;
    Ok(env::set_current_dir(WORK_INSIDE)?)
}
