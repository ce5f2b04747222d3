//! A bar on a terminal, for work that takes a while.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::calls::Progress;

pub struct Bar {
    pub bar: ProgressBar,
    counted: ProgressStyle,
    uncounted: ProgressStyle,
}

impl Bar {
    pub fn new() -> Result<Self> {
        let counted = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")?;
        let uncounted = ProgressStyle::with_template("{msg} {spinner} {elapsed}")?;
        let bar = ProgressBar::no_length().with_style(uncounted.clone());
        bar.enable_steady_tick(std::time::Duration::from_millis(200));
        Ok(Self { bar, counted, uncounted })
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &'static str, count: usize) {
        self.bar.set_style(if count == 0 { &self.uncounted } else { &self.counted }.clone());
        self.bar.set_message(stage);
        self.bar.set_length(count as u64);
        self.bar.reset();
    }

    fn advance(&self) {
        self.bar.inc(1);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
