//! Reads text as people save it: UTF-8, UTF-16 with its BOM, or Windows-1252, with any line ending.

use std::borrow::{Borrow, Cow};
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::sync::LazyLock;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::Regex;

/// The longest line of a stream, in bytes. A whole file has no such limit.
const LONGEST_LINE: usize = 1 << 20;
/// The detector takes a country's domain as a hint. Without a Western one, it reads a lone `Hélène` as `Hélčne`.
const WESTERN: &[u8] = b"fr";
/// Old DOS files end in Ctrl-Z.
const END_OF_FILE: char = '\x1a';
const MOST_NAMED: usize = 5;

/// The one place where saved bytes become text. A BOM overrules the detector, and is dropped.
fn characters(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(WESTERN), Utf8Detection::Allow).decode(bytes).0
}

/// A whole file as UTF-8, with every line ending in LF.
pub fn decode(bytes: &[u8]) -> String {
    let mut text = characters(bytes).trim_end_matches(END_OF_FILE).replace("\r\n", "\n").replace('\r', "\n");
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    // Files that were joined together have a BOM on later lines too.
    text.replace("\n\u{feff}", "\n")
}

/// The lines of a stream, without their endings. Only one is held at a time.
pub struct Lines<'a> {
    reader: Box<dyn BufRead + 'a>,
    after_carriage_return: bool,
}

impl<'a> Lines<'a> {
    pub fn new(reader: impl Read + 'a) -> io::Result<Self> {
        let mut reader = BufReader::with_capacity(1 << 16, reader);
        // UTF-16 cannot be split into lines as bytes.
        let utf16 = Encoding::for_bom(reader.fill_buf()?).map(|(encoding, _)| encoding).filter(|it| *it != UTF_8);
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
        let text = |bytes: Vec<u8>| characters(&bytes).trim_end_matches(END_OF_FILE).to_owned();
        self.read_line().transpose().map(|line| line.map(text))
    }
}

/// A regular expression that is written in this program.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a valid constant")
}

static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[()].|[c=>78])|\x0c"));

/// The sequences that set a colour or move the cursor.
pub fn escapes(printed: &str) -> impl Iterator<Item = Range<usize>> {
    ESCAPE.find_iter(printed).map(|found| found.range())
}

pub fn without_escapes(printed: &str) -> String {
    ESCAPE.replace_all(printed, "").into_owned()
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_of(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[impl Borrow<str>]) -> String {
    at_most(MOST_NAMED, names)
}

pub fn at_most(most: usize, names: &[impl Borrow<str>]) -> String {
    let named = names[..names.len().min(most)].join(", ");
    if names.len() > most { format!("{named} and {} more", names.len() - most) } else { named }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let utf16 = || "\u{feff}café\r\n\r\nb".encode_utf16();
        let saved: [Vec<u8>; 7] = [
            "café\n\nb".into(),
            "\u{feff}café\r\n\r\nb\r\n".into(),
            "café\r\rb\x1a".into(),
            b"caf\xe9\n\nb\n".to_vec(),
            utf16().flat_map(u16::to_le_bytes).collect(),
            utf16().flat_map(u16::to_be_bytes).collect(),
            "\u{feff}café\n\n\u{feff}b\n".into(),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes), "café\n\nb\n", "{bytes:?}");
            let lines: io::Result<Vec<_>> = Lines::new(&bytes[..]).unwrap().collect();
            assert_eq!(lines.unwrap(), ["café", "", "b"], "{bytes:?}");
        }
    }

    #[test]
    fn a_single_western_letter_or_sign_is_not_taken_for_another_script() {
        for symbol in ('\u{a0}'..='ÿ').chain("€‘’“”–—…ŠšŽžŒœ".chars()) {
            for text in [format!("1,Lo{symbol}c\n"), format!("1,{symbol}sa\n"), format!("// 5 {symbol}\n")] {
                assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(&text).0), text);
            }
        }
    }

    #[test]
    fn a_line_of_a_whole_file_may_be_of_any_length() {
        let picture = "A".repeat(3 * LONGEST_LINE) + "\n";
        assert!(decode(picture.as_bytes()) == picture);
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = Lines::new(io::repeat(b'a')).unwrap().next().unwrap().unwrap_err();
        assert!(error.to_string().contains("1 MiB"));
    }
}
