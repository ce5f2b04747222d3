//! What a job is using.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::mem;
use std::ops::Range;
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::Path;
use std::time::Duration;

/// Each file counts as at least this much, so that empty ones are bounded too.
const SMALLEST_FILE: u64 = 16 << 10;
/// What a listing of /proc gives when the kernel could not make the inode.
const UNKNOWN_INODE: u64 = 1;

// These are places in /proc/ID/stat, counted from the field after the name.
const PARENT: usize = 1;
const CPU_TICKS: Range<usize> = 11..15;
const THREADS: usize = 17;
const STARTED: usize = 19;
const RESIDENT_PAGES: usize = 21;

struct Process {
    id: i32,
    parent: i32,
    /// In ticks since the machine started.
    started: u64,
    is_running: bool,
    cpu_ticks: u64,
    threads: u64,
    resident_pages: u64,
}

fn read(entry: &fs::DirEntry) -> Option<Process> {
    let id = entry.file_name().to_str()?.parse().ok()?;
    let mut buffer = [0; 2048];
    let length = File::open(entry.path().join("stat")).ok()?.read(&mut buffer).ok()?;
    // The name before it is the process's own choice, and may hold anything.
    let after_name = str::from_utf8(buffer[..length].rsplit(|&byte| byte == b')').next()?).ok()?;
    let fields: Vec<u64> =
        after_name.split_ascii_whitespace().take(RESIDENT_PAGES + 1).map(|it| it.parse().unwrap_or(0)).collect();
    Some(Process {
        resident_pages: *fields.get(RESIDENT_PAGES)?,
        id,
        parent: fields[PARENT] as i32,
        is_running: after_name.trim_start().starts_with(['R', 'D']),
        cpu_ticks: fields[CPU_TICKS].iter().sum(),
        threads: fields[THREADS],
        started: fields[STARTED],
    })
}

fn entries() -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir("/proc").into_iter().flatten().flatten()
}

pub fn children() -> Vec<i32> {
    let is_child = |process: &Process| process.parent == std::process::id() as i32;
    entries().filter_map(|entry| read(&entry)).filter(is_child).map(|process| process.id).collect()
}

pub fn tasks_of_user(user: u32) -> u64 {
    let own = entries().filter(|entry| entry.metadata().is_ok_and(|about| about.uid() == user));
    own.filter_map(|entry| read(&entry)).map(|process| process.threads).sum()
}

#[derive(Default)]
pub struct Usage {
    pub cpu: Duration,
    pub resident_bytes: u64,
    /// Processes and their threads.
    pub tasks: u64,
    /// Parents come before their children.
    pub processes: Vec<i32>,
    pub is_running: bool,
}

/// Measures the descendants of one process, again and again.
pub struct Census {
    ancestor: i32,
    /// The inodes of the processes that began before it, which need no second look. A reused id has another inode.
    elders: HashSet<u64>,
}

impl Census {
    pub fn new(ancestor: u32) -> Self {
        Self { ancestor: ancestor as i32, elders: HashSet::new() }
    }

    pub fn take(&mut self) -> Usage {
        let unknown = entries().filter(|entry| !self.elders.contains(&entry.ino()));
        let found: Vec<_> = unknown.filter_map(|entry| Some((entry.ino(), read(&entry)?))).collect();
        let birth = found.iter().find(|(_, process)| process.id == self.ancestor).map_or(0, |(_, it)| it.started);
        let mut by_parent: HashMap<i32, Vec<Process>> = HashMap::new();
        for (inode, process) in found {
            if process.started < birth && inode > UNKNOWN_INODE {
                self.elders.insert(inode);
            }
            by_parent.entry(process.parent).or_default().push(process);
        }
        // SAFETY: `sysconf` takes no pointers.
        let [page, ticks_per_second] =
            [libc::_SC_PAGESIZE, libc::_SC_CLK_TCK].map(|name| unsafe { libc::sysconf(name) }.max(1) as u64);
        let mut usage = Usage::default();
        let mut parents = vec![self.ancestor];
        while let Some(parent) = parents.pop() {
            for process in by_parent.remove(&parent).unwrap_or_default() {
                usage.cpu += Duration::from_millis(process.cpu_ticks * 1000 / ticks_per_second);
                usage.resident_bytes += process.resident_pages * page;
                usage.tasks += process.threads;
                usage.is_running |= process.is_running;
                usage.processes.push(process.id);
                parents.push(process.id);
            }
        }
        usage
    }
}

pub fn cpu_of_ended_children() -> Duration {
    // SAFETY: `rusage` is plain numbers, and the pointer is to a live one.
    let used = unsafe {
        let mut used: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut used);
        used
    };
    [used.ru_utime, used.ru_stime]
        .iter()
        .map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000))
        .sum()
}

/// Whether a folder holds more than `most` bytes. One with a part that cannot be measured does.
pub fn is_over(folder: &Path, most: u64) -> bool {
    let mut total = 0;
    let mut unread = vec![folder.to_owned()];
    while let Some(folder) = unread.pop() {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::InvalidFilename) => {
                return true;
            }
            Err(_) => continue,
        };
        for (about, path) in entries.flatten().filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))) {
            total += (about.blocks() * 512).max(SMALLEST_FILE);
            if about.is_dir() {
                unread.push(path);
            }
            if total > most {
                return true;
            }
        }
    }
    false
}
