use anyhow::Result;

use crate::cache;
use crate::exit::{self, Exit};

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
        exit::print(&format!("{}: {} of {} MB used\n", cache.folder().display(), used.div_ceil(1 << 20), most >> 20))?;
        Ok(Exit::Done)
    }
}
