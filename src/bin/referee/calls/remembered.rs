//! A solution's answers. Submissions ask much the same, so each is worked out once.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use crate::model::{Script, Step, Trace};

const MOST_REMEMBERED: usize = 20_000;

#[derive(Default)]
pub struct Remembered(Mutex<HashMap<Script, Trace>>);

impl Remembered {
    /// `ask` gets those of the scripts that are new.
    pub fn answers(
        &self,
        scripts: &[&[Step]],
        ask: impl FnOnce(&[&[Step]]) -> Result<Vec<Trace>>,
    ) -> Result<Vec<Trace>> {
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if answers.len() > MOST_REMEMBERED {
            answers.clear();
        }
        let new: Vec<&[Step]> = scripts.iter().copied().filter(|script| !answers.contains_key(*script)).collect();
        let traces = ask(&new)?;
        answers.extend(new.iter().map(|script| script.to_vec()).zip(traces));
        Ok(scripts.iter().map(|script| answers[*script].clone()).collect())
    }
}
