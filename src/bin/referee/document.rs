//! A roster or a policy as text, with the name that its errors cite.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::exit::{bad_input, unreadable};
use crate::{files, text};

const LARGEST_DOCUMENT: u64 = 32 << 20;

/// A file of the user's, kept whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub file: String,
    pub text: String,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let file = path.display().to_string();
        let bytes = files::read_at_most(path, LARGEST_DOCUMENT).map_err(|error| unreadable(path, error))?;
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(bad_input(format!("{file}:1: this is a workbook or a zip; save it as text or CSV")));
        }
        Ok(Self { file, text: text::decode(&bytes) })
    }
}
