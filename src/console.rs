//! What the three games have in common: each takes a typed line and returns text.
//!
//! ```
//! use pieces::chess::SanChess;
//! use pieces::console::{Console, MemoryStore};
//!
//! let (mut game, mut files) = (SanChess::default(), MemoryStore::default());
//! assert!(game.opening().starts_with("-- New game started --\n"));
//! assert_eq!(game.enter("e5", &mut files), "Illegal move: e5\n");
//! assert_eq!(game.prompt(), Some("white> "));
//! game.enter("quit", &mut files);
//! assert_eq!(game.prompt(), None);
//! ```

use std::collections::BTreeMap;

/// What every game prints when its input ends at a prompt.
pub const AT_END_OF_INPUT: &str = "\n";

/// A console game, as a state machine.
pub trait Console {
    /// What a new game prints before its first prompt.
    fn opening(&self) -> String;

    /// What is printed before the next line is read, or `None` once the program has ended.
    fn prompt(&self) -> Option<&str>;

    /// Takes one typed line, and returns what is printed before the next prompt.
    /// A program that has ended ignores it.
    fn enter(&mut self, line: &str, files: &mut dyn Store) -> String;
}

/// Where a game saves and loads. An error is the reason that the player is given.
pub trait Store {
    /// Replaces the file `name`, whole or not at all.
    fn save(&mut self, name: &str, contents: &str) -> Result<(), String>;

    /// Reads the file `name`.
    fn load(&mut self, name: &str) -> Result<String, String>;
}

/// Files that last as long as this value does.
#[derive(Clone, Debug, Default)]
pub struct MemoryStore(BTreeMap<String, String>);

impl Store for MemoryStore {
    fn save(&mut self, name: &str, contents: &str) -> Result<(), String> {
        self.0.insert(name.to_owned(), contents.to_owned());
        Ok(())
    }

    fn load(&mut self, name: &str) -> Result<String, String> {
        self.0.get(name).cloned().ok_or_else(|| format!("there is no file {name}"))
    }
}
