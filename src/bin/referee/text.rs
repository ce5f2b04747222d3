//! Reads text as people save it: UTF-8, UTF-16 or Latin-1, with or without a BOM, with any line ending.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::Regex;

/// The longest line that is read, in bytes.
pub const LONGEST_LINE: usize = 1 << 20;

/// The lines of a stream, without their endings. Only one is held at a time.
pub struct Lines<'a> {
    reader: Box<dyn BufRead + 'a>,
    after_carriage_return: bool,
}

impl<'a> Lines<'a> {
    pub fn new(reader: impl Read + 'a) -> io::Result<Self> {
        let mut reader = BufReader::with_capacity(1 << 16, reader);
        let utf16 = match reader.fill_buf()? {
            [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
            [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
            _ => None,
        };
        let reader: Box<dyn BufRead> = match utf16 {
            None => Box::new(reader),
            some => Box::new(BufReader::new(DecodeReaderBytesBuilder::new().encoding(some).build(reader))),
        };
        Ok(Self { reader, after_carriage_return: false })
    }

    fn read_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let available = self.reader.fill_buf()?;
            let Some(&first) = available.first() else {
                return Ok((!line.is_empty()).then_some(line));
            };
            if std::mem::take(&mut self.after_carriage_return) && first == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = available.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.unwrap_or(available.len());
            line.extend_from_slice(&available[..length]);
            self.after_carriage_return = available.get(length) == Some(&b'\r');
            self.reader.consume(length + usize::from(end.is_some()));
            if line.len() > LONGEST_LINE {
                return Err(io::Error::other("the line is longer than the limit of 1 MiB"));
            }
            if end.is_some() {
                return Ok(Some(line));
            }
        }
    }
}

impl Iterator for Lines<'_> {
    type Item = io::Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_line().transpose().map(|line| line.map(decode_line))
    }
}

fn decode_line(bytes: Vec<u8>) -> String {
    let mut line = String::from_utf8(bytes).unwrap_or_else(|error| {
        let bytes = error.as_bytes();
        WINDOWS_1252.decode_without_bom_handling(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)).0.into_owned()
    });
    // Files that were joined together have a BOM on later lines too, and old DOS ones end in Ctrl-Z.
    line.drain(..line.len() - line.trim_start_matches('\u{feff}').len());
    line.truncate(line.trim_end_matches('\x1a').len());
    line
}

/// A whole file as UTF-8, with every line ending in LF.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    Lines::new(bytes)?.map(|line| line.map(|line| line + "\n")).collect()
}

/// A file that a program wrote, whose lines may be of any length.
pub fn decode_long(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// A regular expression that is written in this program.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a valid constant")
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_of(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let utf16 = |bom: &str| format!("{bom}café\r\n\r\nb").encode_utf16().collect::<Vec<_>>();
        let saved: [Vec<u8>; 7] = [
            "café\n\nb".into(),
            "\u{feff}café\r\n\r\nb\r\n".into(),
            "café\r\rb\x1a".into(),
            b"caf\xe9\n\nb\n".to_vec(),
            utf16("\u{feff}").into_iter().flat_map(u16::to_le_bytes).collect(),
            utf16("\u{feff}").into_iter().flat_map(u16::to_be_bytes).collect(),
            utf16("").into_iter().flat_map(u16::to_le_bytes).collect(),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes).unwrap(), "café\n\nb\n", "{bytes:?}");
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = Lines::new(io::repeat(b'a')).unwrap().next().unwrap().unwrap_err();
        assert!(error.to_string().contains("1 MiB"));
    }
}
