//! Keeps the log of decisions in the folder of results, one entry to a line. Lines are only ever added.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;

use crate::course::decisions::migrate::{self, HandMarks};
use crate::course::decisions::{Entry, FORMAT, Log};
use crate::exit::bad_input;
use crate::files;

pub const FILE: &str = "decisions.jsonl";
const RELEASED: &str = "hand-marks.json";
const MIGRATED: &str = "hand-marks.old.json";

/// Who is running this command.
pub fn user() -> String {
    ["USER", "LOGNAME"].into_iter().find_map(|name| std::env::var(name).ok()).unwrap_or("unknown".to_owned())
}

fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match files::read(path) {
        Err(_) if !path.exists() => Ok(None),
        read => read.map(Some),
    }
}

/// Without a last line that a crash cut short. Nobody was told that it was saved.
fn whole_lines(bytes: &[u8]) -> &[u8] {
    let last = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let is_cut = serde_json::from_slice::<serde::de::IgnoredAny>(&bytes[last..]).is_err_and(|error| error.is_eof());
    if is_cut { &bytes[..last] } else { bytes }
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let entry = |(line, number): (&[u8], usize)| {
        let mistake = |cause: String| bad_input(format!("{}:{number}: {cause}", path.display()));
        if let Ok(Version { format }) = serde_json::from_slice(line)
            && format > FORMAT
        {
            return Err(mistake(format!("this release reads format {FORMAT}, not {format}; upgrade referee")));
        }
        serde_json::from_slice(line).map_err(|error| mistake(format!("this is not as referee stores it: {error}")))
    };
    let lines = whole_lines(bytes).split(|&byte| byte == b'\n').zip(1..);
    lines.filter(|(line, _)| !line.trim_ascii().is_empty()).map(entry).collect()
}

fn stored(folder: &Path) -> Result<Vec<Entry>> {
    let path = folder.join(FILE);
    parse(&path, &read_if_there(&path)?.unwrap_or_default())
}

fn released(folder: &Path) -> Result<Vec<Entry>> {
    let path = folder.join(RELEASED);
    let Some(bytes) = read_if_there(&path)? else { return Ok(Vec::new()) };
    let marks: HandMarks = files::parse_versioned(&path, &bytes, "format", migrate::FORMAT)?;
    let saved = path.metadata().and_then(|about| about.modified()).ok().and_then(|it| Timestamp::try_from(it).ok());
    Ok(marks.into_entries(saved.unwrap_or_default()))
}

/// Adds a folder's entries to `log`, with the whole path of each sheet.
pub fn load(folder: &Path, log: &mut Log) -> Result<()> {
    let whole = files::whole_path(folder);
    // In this order, since another shard may be moving the entries from the one to the other.
    let released = released(folder)?;
    for mut entry in stored(folder)?.into_iter().chain(released) {
        entry.rename_sheet(|sheet| whole.join(sheet).display().to_string());
        log.add(entry);
    }
    Ok(())
}

/// Makes the file end with a whole line.
fn mend_end(mut file: &File) -> io::Result<()> {
    let Some(end) = file.metadata()?.len().checked_sub(1) else { return Ok(()) };
    let mut last = [0];
    file.read_exact_at(&mut last, end)?;
    if last == *b"\n" {
        return Ok(());
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let whole = whole_lines(&bytes).len();
    if whole < bytes.len() { file.set_len(whole as u64) } else { file.write_all(b"\n") }
}

fn append_lines(folder: &Path, lines: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = File::options().read(true).append(true).create(true).open(folder.join(FILE))?;
    // Shards may share the folder. Where it cannot be locked, the run has said so already.
    let _ = file.lock();
    mend_end(&file)?;
    let length = file.metadata()?.len();
    file.write_all(lines).and_then(|()| file.sync_data()).inspect_err(|_| _ = file.set_len(length))?;
    if length == 0 {
        // Not every file system can sync a folder.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
    Ok(())
}

/// The entries are on the disk when it returns. A sheet inside the folder is stored by its place there, so that the
/// folder may be moved.
pub fn append<'a>(folder: &Path, entries: impl IntoIterator<Item = &'a Entry>) -> Result<()> {
    let whole = files::whole_path(folder);
    let mut lines = Vec::new();
    for entry in entries {
        let mut entry = entry.clone();
        entry.rename_sheet(|sheet| {
            Path::new(sheet).strip_prefix(&whole).unwrap_or(sheet.as_ref()).display().to_string()
        });
        serde_json::to_writer(&mut lines, &entry)?;
        lines.push(b'\n');
    }
    if lines.is_empty() {
        return Ok(());
    }
    append_lines(folder, &lines).with_context(|| format!("cannot write {}", folder.join(FILE).display()))
}

/// Adds what the folder's file lacks of `log`, which has been loaded from it.
pub fn store(folder: &Path, log: &Log) -> Result<()> {
    let known: HashSet<String> = stored(folder)?.into_iter().map(|entry| entry.id).collect();
    append(folder, log.entries().iter().filter(|entry| !known.contains(&entry.id)))?;
    // If it stays, it only gives the same entries again.
    let _ = fs::rename(folder.join(RELEASED), folder.join(MIGRATED));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::course::decisions::Decision;

    fn entry(who: &str) -> Entry {
        Entry::new(Timestamp::UNIX_EPOCH, who, Some("al"), None, Decision::Confirm)
    }

    #[test]
    fn a_line_that_was_cut_short_anywhere_costs_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, path) = (folder.path(), folder.path().join(FILE));
        append(folder, &[entry("Ann"), entry("Zoë")]).unwrap();
        let bytes = fs::read(&path).unwrap();
        for length in bytes.iter().position(|&byte| byte == b'\n').unwrap()..bytes.len() {
            fs::write(&path, &bytes[..length]).unwrap();
            let kept = if length == bytes.len() - 1 { vec![entry("Ann"), entry("Zoë")] } else { vec![entry("Ann")] };
            assert_eq!(stored(folder).unwrap(), kept, "{length}");
            append(folder, &[entry("Bo")]).unwrap();
            assert_eq!(stored(folder).unwrap(), [kept, vec![entry("Bo")]].concat(), "{length}");
        }
    }

    #[test]
    fn a_damaged_or_later_line_is_refused_by_its_number() {
        let line = serde_json::to_string(&entry("Ann")).unwrap();
        let parsed = |text: String| parse(Path::new("log"), text.as_bytes()).map_err(|error| error.to_string());
        assert_eq!(parsed(format!("\u{feff}{line}\r\n\r\n")), Ok(vec![entry("Ann")]));
        assert!(parsed(format!("{line}\n{{\n{line}\n")).unwrap_err().starts_with("log:2: this is not as"));
        assert!(parsed(format!("{line}\n{{\"format\":2}}\n")).unwrap_err().ends_with("upgrade referee"));
    }
}
