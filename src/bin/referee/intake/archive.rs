//! Zips and tar files, which are read without being unpacked to disk.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Seek};
use std::sync::{Mutex, PoisonError};

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

use crate::files::{extension, too_large};

const READABLE: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];
const UNREADABLE: [&str; 8] = [".7z", ".rar", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tar.zst", ".zipx"];
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub trait Source: BufRead + Seek + Send {}
impl<T: BufRead + Seek + Send> Source for T {}

pub struct Archive {
    contents: Contents,
    /// By path, with `/` between folders and after a folder's own name.
    pub entries: BTreeMap<String, Entry>,
}

enum Contents {
    Zip(Mutex<ZipArchive<Box<dyn Source>>>),
    /// A tar file can only be read from its start, so its files are held in memory.
    Tar(Vec<Vec<u8>>),
}

#[derive(Clone, Copy)]
pub enum Entry {
    /// With its place in the archive.
    File(usize),
    /// A folder, a link or a device.
    Other,
}

fn without_ending<'a>(name: &'a str, endings: &[&str]) -> Option<&'a str> {
    endings.iter().find_map(|ending| {
        let (stem, rest) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        rest.eq_ignore_ascii_case(ending).then_some(stem)
    })
}

/// The name of an archive of any kind, without its extension.
pub fn stem(name: &str) -> Option<&str> {
    without_ending(name, &READABLE).or(without_ending(name, &UNREADABLE))
}

pub fn is_archive(name: &str) -> bool {
    stem(name).is_some()
}

pub fn is_readable(name: &str) -> bool {
    without_ending(name, &READABLE).is_some()
}

/// Some tools on Windows write backslashes. An empty first part, from a leading `/`, is kept so that it can be refused.
fn normal_path(name: &str, is_folder: bool) -> String {
    let parts = name.split(['/', '\\']).enumerate();
    let kept = parts.filter(|(place, part)| *part != "." && (*place == 0 || !part.is_empty()));
    let path = kept.map(|(_, part)| part).collect::<Vec<_>>().join("/");
    if is_folder { path + "/" } else { path }
}

impl Archive {
    /// A tar file may expand to `most` bytes.
    pub fn open(name: &str, source: Box<dyn Source>, most: u64) -> io::Result<Self> {
        let is_tar = is_readable(name) && extension(name) != "zip";
        let mut archive = if is_tar { Self::tar(source, most)? } else { Self::zip(source)? };
        // The entry `./` is the top itself.
        archive.entries.remove("/");
        Ok(archive)
    }

    fn zip(source: Box<dyn Source>) -> io::Result<Self> {
        let mut zip = ZipArchive::new(source)?;
        let mut entries = BTreeMap::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index)?;
            // Many tools write UTF-8 without saying so.
            let name = match str::from_utf8(entry.name_raw()) {
                Ok(name) => name.to_owned(),
                Err(_) => String::from(entry.name()?),
            };
            let kind = if entry.is_symlink() { Entry::Other } else { Entry::File(index) };
            entries.insert(normal_path(&name, name.ends_with(['/', '\\'])), kind);
        }
        Ok(Self { contents: Contents::Zip(Mutex::new(zip)), entries })
    }

    fn tar(mut source: Box<dyn Source>, most: u64) -> io::Result<Self> {
        // `tar cf work.tar.gz` compresses nothing, whatever the name says.
        let is_compressed = source.fill_buf()?.starts_with(&GZIP_MAGIC);
        let stream: Box<dyn Read> = if is_compressed { Box::new(MultiGzDecoder::new(source)) } else { source };
        let mut limited = stream.take(most + 1);
        let archive = Self::tar_entries(&mut limited);
        // Reading to the end makes gzip compare its checksum.
        let rest = io::copy(&mut limited, &mut io::sink());
        if limited.limit() == 0 {
            return Err(too_large(most));
        }
        rest.and(archive)
    }

    fn tar_entries(stream: impl Read) -> io::Result<Self> {
        let mut files = Vec::new();
        let mut entries = BTreeMap::new();
        for entry in tar::Archive::new(stream).entries()? {
            let mut entry = entry?;
            let kind = entry.header().entry_type();
            let path = normal_path(&String::from_utf8_lossy(&entry.path_bytes()), kind.is_dir());
            if kind.is_file() {
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes)?;
                entries.insert(path, Entry::File(files.len()));
                files.push(bytes);
            } else if !kind.is_pax_global_extensions() {
                entries.insert(path, Entry::Other);
            }
        }
        Ok(Self { contents: Contents::Tar(files), entries })
    }

    /// The size that a file claims, which a zip may understate.
    pub fn size(&self, index: usize) -> io::Result<u64> {
        match &self.contents {
            Contents::Zip(zip) => Ok(zip.lock().unwrap_or_else(PoisonError::into_inner).by_index_raw(index)?.size()),
            Contents::Tar(files) => Ok(files[index].len() as u64),
        }
    }

    /// Appends up to `most` bytes of a file to `bytes`.
    pub fn read(&self, index: usize, most: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
        match &self.contents {
            Contents::Zip(zip) => {
                zip.lock().unwrap_or_else(PoisonError::into_inner).by_index(index)?.take(most).read_to_end(bytes)
            }
            Contents::Tar(files) => files[index].as_slice().take(most).read_to_end(bytes),
        }
    }
}
