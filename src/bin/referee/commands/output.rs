//! Standard output for transcripts, which repeat what was typed.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use crate::visible;

/// Exact on a pipe or in a file. On a terminal, control characters are shown and not obeyed.
pub struct Output {
    stdout: BufWriter<StdoutLock<'static>>,
    is_terminal: bool,
}

impl Output {
    pub fn new() -> Self {
        Self { stdout: BufWriter::with_capacity(1 << 16, io::stdout().lock()), is_terminal: io::stdout().is_terminal() }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_terminal {
            return self.stdout.write(bytes);
        }
        let cells: Vec<_> = String::from_utf8_lossy(bytes).split('\t').map(visible::harmless).collect();
        self.stdout.write_all(cells.join("\t").as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}
