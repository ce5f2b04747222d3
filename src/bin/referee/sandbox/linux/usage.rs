//! What a job is using.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;
use std::{fs, io, mem};

/// Each file counts as at least this much, so that empty ones are bounded too.
const SMALLEST_FILE: u64 = 16 << 10;

struct Process {
    id: i32,
    parent: i32,
    owner: u32,
    is_running: bool,
    cpu_ticks: u64,
    threads: u64,
    resident_pages: u64,
}

fn processes() -> Vec<Process> {
    let read = |entry: fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let line = fs::read(entry.path().join("stat")).ok()?;
        // The name before it is the process's own choice, and may hold anything.
        let after_name = str::from_utf8(line.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields: Vec<u64> = after_name.split_whitespace().map(|field| field.parse().unwrap_or(0)).collect();
        let (cpu_ticks, threads, resident_pages) =
            (fields.get(11..15)?.iter().sum(), *fields.get(17)?, *fields.get(21)?);
        Some(Process {
            id,
            parent: fields[1] as i32,
            owner: entry.metadata().ok()?.uid(),
            is_running: after_name.trim_start().starts_with(['R', 'D']),
            cpu_ticks,
            threads,
            resident_pages,
        })
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

pub fn children() -> Vec<i32> {
    processes()
        .into_iter()
        .filter(|process| process.parent == std::process::id() as i32)
        .map(|process| process.id)
        .collect()
}

pub fn tasks_of_user(user: u32) -> u64 {
    processes().into_iter().filter(|process| process.owner == user).map(|process| process.threads).sum()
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

pub fn of_descendants(ancestor: i32) -> Usage {
    let mut by_parent: HashMap<i32, Vec<Process>> = HashMap::new();
    processes().into_iter().for_each(|process| by_parent.entry(process.parent).or_default().push(process));
    // SAFETY: `sysconf` takes no pointers.
    let [page, ticks_per_second] =
        [libc::_SC_PAGESIZE, libc::_SC_CLK_TCK].map(|name| unsafe { libc::sysconf(name) }.max(1) as u64);
    let (mut usage, mut parents) = (Usage::default(), vec![ancestor]);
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
    let (mut total, mut unread) = (0, vec![folder.to_owned()]);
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
            unread.extend(about.is_dir().then_some(path));
            if total > most {
                return true;
            }
        }
    }
    false
}
