//! Folders and files, on disk or inside a zip, listed without being read.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use zip::ZipArchive;

/// No folder is listed beyond this.
const MOST_CHILDREN: usize = 100_000;

trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

pub struct Archive {
    zip: Mutex<ZipArchive<Box<dyn Source>>>,
    /// Each entry's place in the zip, and whether it is a link, by its path with `/` between folders.
    entries: BTreeMap<String, (usize, bool)>,
}

#[derive(Clone)]
pub enum Node {
    Folder(PathBuf),
    File(PathBuf),
    /// With the start of its entries' paths.
    ZippedFolder(Arc<Archive>, String),
    ZippedFile(Arc<Archive>, usize),
    Memory(Arc<[u8]>),
    /// A link, a device or a pipe. It is never opened.
    Special,
}

pub fn is_zip(name: &str) -> bool {
    crate::files::extension(name) == "zip"
}

impl Node {
    /// Follows a link, since the user named it.
    pub fn at(path: &Path) -> io::Result<Self> {
        let about = path.metadata()?;
        Ok(Self::of_kind(about.file_type(), path.to_owned()))
    }

    fn of_kind(kind: fs::FileType, path: PathBuf) -> Self {
        match () {
            () if kind.is_dir() => Self::Folder(path),
            () if kind.is_file() => Self::File(path),
            () => Self::Special,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder(_) | Self::ZippedFolder(..))
    }

    pub fn is_file(&self) -> bool {
        matches!(self, Self::File(_) | Self::ZippedFile(..) | Self::Memory(_))
    }

    pub fn is_zipped(&self) -> bool {
        matches!(self, Self::ZippedFolder(..) | Self::ZippedFile(..))
    }

    /// In order of name. In a zip, a name may be `..`, or empty for a path that begins with `/`.
    pub fn children(&self) -> io::Result<Vec<(String, Self)>> {
        let mut children = BTreeMap::new();
        match self {
            Self::Folder(path) => {
                for entry in fs::read_dir(path)?.take(MOST_CHILDREN) {
                    let entry = entry?;
                    let name = entry.file_name().to_string_lossy().into_owned();
                    if children.insert(name.clone(), Self::of_kind(entry.file_type()?, entry.path())).is_some() {
                        return Err(io::Error::other(format!("two names both read as `{name}`; rename one")));
                    }
                }
            }
            Self::ZippedFolder(archive, prefix) => {
                let below = archive
                    .entries
                    .range(prefix.clone()..)
                    .map_while(|(path, entry)| Some((path.strip_prefix(prefix)?, entry)));
                for (path, &(index, is_link)) in below.filter(|(path, _)| !path.is_empty()) {
                    let (name, node) = match path.split_once('/') {
                        Some((folder, _)) => {
                            (folder, Self::ZippedFolder(archive.clone(), format!("{prefix}{folder}/")))
                        }
                        None if is_link => (path, Self::Special),
                        None => (path, Self::ZippedFile(archive.clone(), index)),
                    };
                    children.insert(name.to_owned(), node);
                }
            }
            _ => {}
        }
        Ok(children.into_iter().collect())
    }

    /// The size that it claims, which a zip may understate.
    pub fn size(&self) -> io::Result<u64> {
        match self {
            Self::File(path) => Ok(path.metadata()?.len()),
            Self::ZippedFile(archive, index) => {
                Ok(archive.zip.lock().unwrap_or_else(PoisonError::into_inner).by_index_raw(*index)?.size())
            }
            _ => Ok(0),
        }
    }

    /// Its bytes, unless there are more than `most`.
    pub fn read(&self, most: u64) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        match self {
            Self::Memory(held) => (&held[..]).take(most + 1).read_to_end(&mut bytes)?,
            Self::File(path) => File::open(path)?.take(most + 1).read_to_end(&mut bytes)?,
            Self::ZippedFile(archive, index) => archive
                .zip
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .by_index(*index)?
                .take(most + 1)
                .read_to_end(&mut bytes)?,
            _ => return Err(io::Error::other("it is not a regular file")),
        };
        Ok(Some(bytes).filter(|bytes| bytes.len() as u64 <= most))
    }

    /// The top folder of this file, which is a zip. One inside another is held in memory, up to `most` bytes.
    pub fn unzipped(&self, most: u64) -> io::Result<Self> {
        let too_large = || io::Error::other(format!("it is larger than the limit of {} MB", most >> 20));
        let source: Box<dyn Source> = match self {
            Self::File(path) => Box::new(io::BufReader::new(File::open(path)?)),
            _ => Box::new(Cursor::new(self.read(most)?.ok_or_else(too_large)?)),
        };
        let (mut zip, mut entries) = (ZipArchive::new(source)?, BTreeMap::new());
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index)?;
            // Many tools write UTF-8 without saying so, and some on Windows write backslashes.
            let name = str::from_utf8(entry.name_raw())
                .map_or_else(|_| entry.name().map(String::from), |name| Ok(name.to_owned()))?;
            let name = name.replace('\\', "/");
            let parts =
                name.split('/').enumerate().filter(|(place, part)| *part != "." && (*place == 0 || !part.is_empty()));
            let path = parts.map(|(_, part)| part).collect::<Vec<_>>().join("/");
            entries.insert(if name.ends_with('/') { path + "/" } else { path }, (index, entry.is_symlink()));
        }
        // The entry `./` is the top itself.
        entries.remove("/");
        Ok(Self::ZippedFolder(Arc::new(Archive { zip: Mutex::new(zip), entries }), String::new()))
    }
}
