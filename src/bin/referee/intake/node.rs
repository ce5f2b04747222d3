//! Folders and files, on disk or inside an archive, listed without being read.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::{self, Contents, Source, Zip};
use crate::files::too_large;

/// No folder is listed beyond this.
const MOST_CHILDREN: usize = 100_000;

#[derive(Clone)]
pub enum Node {
    Folder(PathBuf),
    File(PathBuf),
    /// With the start of its entries' paths.
    ZippedFolder(Arc<Contents>, String),
    /// With its place in the zip.
    ZippedFile(Arc<Zip>, usize),
    /// A tar file can only be read from its start, so its files are held in memory.
    TarredFile(Arc<Vec<u8>>),
    Memory(Arc<Vec<u8>>),
    /// A link, a device or a pipe. It is never opened.
    Special,
}

impl Node {
    /// Follows a link, since the user named it.
    pub fn at(path: &Path) -> io::Result<Self> {
        let about = path.metadata()?;
        Ok(Self::of_kind(about.file_type(), path.to_owned()))
    }

    fn of_kind(kind: fs::FileType, path: PathBuf) -> Self {
        if kind.is_dir() {
            Self::Folder(path)
        } else if kind.is_file() {
            Self::File(path)
        } else {
            Self::Special
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder(_) | Self::ZippedFolder(..))
    }

    pub fn is_file(&self) -> bool {
        matches!(self, Self::File(_) | Self::ZippedFile(..) | Self::TarredFile(_) | Self::Memory(_))
    }

    pub fn is_zipped(&self) -> bool {
        matches!(self, Self::ZippedFolder(..) | Self::ZippedFile(..) | Self::TarredFile(_))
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
            Self::ZippedFolder(contents, prefix) => {
                let from_here = contents.range(prefix.clone()..);
                let below = from_here.map_while(|(path, node)| Some((path.strip_prefix(prefix)?, node)));
                for (path, node) in below.filter(|(path, _)| !path.is_empty()) {
                    let (name, node) = match path.split_once('/') {
                        Some((folder, _)) => {
                            (folder, Self::ZippedFolder(contents.clone(), format!("{prefix}{folder}/")))
                        }
                        None => (path, node.clone()),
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
            Self::ZippedFile(zip, index) => Ok(archive::lock(zip).by_index_raw(*index)?.size()),
            Self::TarredFile(held) | Self::Memory(held) => Ok(held.len() as u64),
            _ => Ok(0),
        }
    }

    /// Its bytes, unless there are more than `most`.
    pub fn read(&self, most: u64) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        match self {
            Self::TarredFile(held) | Self::Memory(held) => held.as_slice().take(most + 1).read_to_end(&mut bytes)?,
            Self::File(path) => File::open(path)?.take(most + 1).read_to_end(&mut bytes)?,
            Self::ZippedFile(zip, index) => {
                archive::lock(zip).by_index(*index)?.take(most + 1).read_to_end(&mut bytes)?
            }
            _ => return Err(io::Error::other("it is not a regular file")),
        };
        Ok(Some(bytes).filter(|bytes| bytes.len() as u64 <= most))
    }

    /// The top folder of this file, which is the archive `name`. Up to `most` bytes may be held in memory.
    pub fn opened(&self, name: &str, most: u64) -> io::Result<Self> {
        let source: Box<dyn Source> = match self {
            Self::File(path) => Box::new(io::BufReader::new(File::open(path)?)),
            _ => Box::new(Cursor::new(self.read(most)?.ok_or_else(|| too_large(most))?)),
        };
        Ok(Self::ZippedFolder(Arc::new(archive::open(name, source, most)?), String::new()))
    }
}
