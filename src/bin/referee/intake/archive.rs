//! Zips and tar files, which are read without being unpacked to disk.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Seek};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

use super::node::Node;
use crate::files::{extension, too_large};

const READABLE: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];
const UNREADABLE: [&str; 8] = [".7z", ".rar", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tar.zst", ".zipx"];
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub trait Source: BufRead + Seek + Send {}
impl<T: BufRead + Seek + Send> Source for T {}

pub type Zip = Mutex<ZipArchive<Box<dyn Source>>>;
/// What an archive holds by path, with `/` between folders and after a folder's own name.
pub type Contents = BTreeMap<String, Node>;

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

/// A tar file may expand to `most` bytes.
pub fn open(name: &str, source: Box<dyn Source>, most: u64) -> io::Result<Contents> {
    let is_tar = is_readable(name) && extension(name) != "zip";
    let mut contents = if is_tar { open_tar(source, most)? } else { open_zip(source)? };
    // The entry `./` is the top itself.
    contents.remove("/");
    Ok(contents)
}

pub fn lock(zip: &Zip) -> MutexGuard<'_, ZipArchive<Box<dyn Source>>> {
    zip.lock().unwrap_or_else(PoisonError::into_inner)
}

fn open_zip(source: Box<dyn Source>) -> io::Result<Contents> {
    let shared = Arc::new(Mutex::new(ZipArchive::new(source)?));
    let mut zip = lock(&shared);
    let mut contents = Contents::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index)?;
        // Many tools write UTF-8 without saying so.
        let name = match str::from_utf8(entry.name_raw()) {
            Ok(name) => name.to_owned(),
            Err(_) => String::from(entry.name()?),
        };
        let node = if entry.is_symlink() { Node::Special } else { Node::ZippedFile(shared.clone(), index) };
        contents.insert(normal_path(&name, name.ends_with(['/', '\\'])), node);
    }
    Ok(contents)
}

fn open_tar(mut source: Box<dyn Source>, most: u64) -> io::Result<Contents> {
    // `tar cf work.tar.gz` compresses nothing, whatever the name says.
    let is_compressed = source.fill_buf()?.starts_with(&GZIP_MAGIC);
    let stream: Box<dyn Read> = if is_compressed { Box::new(MultiGzDecoder::new(source)) } else { source };
    let mut limited = stream.take(most + 1);
    let contents = tar_contents(&mut limited);
    // Reading to the end makes gzip compare its checksum.
    let rest = io::copy(&mut limited, &mut io::sink());
    if limited.limit() == 0 {
        return Err(too_large(most));
    }
    rest.and(contents)
}

fn tar_contents(stream: impl Read) -> io::Result<Contents> {
    let mut contents = Contents::new();
    for entry in tar::Archive::new(stream).entries()? {
        let mut entry = entry?;
        let kind = entry.header().entry_type();
        let path = normal_path(&String::from_utf8_lossy(&entry.path_bytes()), kind.is_dir());
        if kind.is_file() {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            contents.insert(path, Node::TarredFile(Arc::new(bytes)));
        } else if !kind.is_pax_global_extensions() {
            contents.insert(path, Node::Special);
        }
    }
    Ok(contents)
}
