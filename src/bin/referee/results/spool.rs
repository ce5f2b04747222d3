//! Keeps texts by their names in a file with no name, so that memory does not grow with the class.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
struct Contents {
    file: Option<File>,
    /// Where each text starts, and its length.
    places: HashMap<String, (u64, u64)>,
}

#[derive(Default)]
pub struct Spool(Mutex<Contents>);

impl Spool {
    /// It replaces any earlier text of that name.
    pub fn put(&self, name: &str, text: &str) -> io::Result<()> {
        let mut contents = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut file = contents.file.take().map_or_else(tempfile::tempfile, Ok)?;
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(text.as_bytes())?;
        contents.places.insert(name.to_owned(), (start, text.len() as u64));
        contents.file = Some(file);
        Ok(())
    }

    pub fn names(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).places.keys().cloned().collect()
    }

    pub fn get(&self, name: &str) -> io::Result<String> {
        let contents = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut file, &(start, length)) =
            contents.file.as_ref().zip(contents.places.get(name)).ok_or(io::ErrorKind::NotFound)?;
        let mut text = String::with_capacity(length as usize);
        file.seek(SeekFrom::Start(start))?;
        file.take(length).read_to_string(&mut text)?;
        Ok(text)
    }
}
