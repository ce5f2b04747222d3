use std::io::{self, Write};

use anyhow::Result;

use crate::exit::Exit;
use crate::{cache, visible};

/// Show or empty the cache
#[derive(clap::Subcommand)]
#[command(after_help = "Example: referee cache clear")]
pub enum Cache {
    /// Show where it is and how full
    #[command(after_help = "Example: referee cache show")]
    Show,
    /// Empty it; no mark changes, and the next run is slower
    #[command(after_help = "Example: referee cache clear")]
    Clear,
}

impl Cache {
    pub fn run(self) -> Result<Exit> {
        let cache = cache::Cache::open()?;
        if matches!(self, Self::Clear) {
            cache.clear()?;
        }
        let (used, most) = cache.size();
        let folder = visible::harmless(&cache.folder().to_string_lossy());
        writeln!(io::stdout(), "{folder}: {} of {} MB used", used.div_ceil(1 << 20), most >> 20)?;
        Ok(Exit::Done)
    }
}
