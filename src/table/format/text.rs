//! A text file as UTF-8, in blocks that end on a record.

use std::io::Read;

use bytesize::ByteSize;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter};

use crate::error::refuse;
use crate::message::message;
use crate::setting::Setting;
use crate::table::input::Input;
use crate::table::limits::LINE_BYTES;
use crate::table::{ReadOptions, ReadSchema, Reading};
use crate::{Error, Result, Task};

const ENCODING_SAMPLE: usize = 4 << 20;
/// The most bytes of lines beyond ASCII that the encoding is judged from.
const NON_ASCII_SAMPLE: usize = 1 << 16;
/// The bytes that show whether a file is text at all.
const START_BYTES: usize = 4096;
/// The head, from which the format and the layout are judged, has at least this many bytes and lines.
const HEAD_BYTES: usize = 1 << 17;
const HEAD_LINES: usize = 8;
/// This much is read at a time from a file that is wanted whole. JSON with no line end within it is one document.
const READ_BYTES: usize = 4 << 20;
/// A block aims at this many rows, within these sizes: enough to be worth a job, and few enough to stay in cache.
const BLOCK_ROWS: usize = 4096;
const SMALLEST_BLOCK: usize = 1 << 18;
const LARGEST_BLOCK: usize = 1 << 23;
/// The limits on a block of a sparse format, in which a short line may stand for many cells.
const SPARSE_BLOCK_BYTES: usize = 2 << 20;
const SPARSE_BLOCK_CELLS: usize = 4 << 20;
/// This much stays behind each block, so that the last block holds the whole footer.
const HELD_BACK: usize = 1 << 15;

pub struct TextFile {
    pub input: Input,
    encoding: &'static Encoding,
}

/// Whole lines, the last one ended too. Every line end holds an LF.
pub struct TextBlock {
    bytes: Vec<u8>,
    pub first_line: usize,
    pub lines: usize,
    pub last: bool,
}

impl TextFile {
    /// The file and its first lines.
    pub fn open(input: &Input, options: &ReadOptions, fitted: Option<&ReadSchema>) -> Result<(Self, String)> {
        let encoding = match &options.encoding {
            Some(label) => Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                Error::Usage(
                    format!("unknown encoding '{label}'; try one such as utf-8, windows-1252 or gbk").into(),
                )
            })?,
            None => {
                let sniffed = sniff_encoding(&input.head(ENCODING_SAMPLE)?);
                let fitted = fitted.and_then(|fitted| Encoding::for_label(fitted.encoding()?.as_bytes()));
                // A few new rows cannot tell one older encoding from another.
                let is_unicode = |encoding: &'static Encoding| encoding.output_encoding() == UTF_8;
                fitted.filter(|fitted| !is_unicode(fitted) && !is_unicode(sniffed)).unwrap_or(sniffed)
            }
        };
        let text = Self { input: input.clone(), encoding };
        let start = text.start(START_BYTES)?;
        if is_binary(&start) {
            let name = &input.name;
            refuse!(
                Table,
                [
                    "{name} is not a table in a known format; if it is UTF-16 text, add ",
                    Setting::Encoding.set_to("utf-16")
                ]
            );
        }
        // A JSON document may be one line of any length.
        let start = String::from_utf8_lossy(&start);
        let is_document =
            super::json::recognises(&start) && text.start(READ_BYTES)?.iter().all(|&byte| byte != b'\n');
        let head = if is_document { start.into() } else { text.head(1)? };
        Ok((text, head))
    }

    fn stream(&self, task: Option<&Task>) -> Result<Box<dyn Read + Send>> {
        let bytes = self.input.stream(task)?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder
            .encoding(Some(self.encoding).filter(|&encoding| encoding != UTF_8))
            .utf8_passthru(true)
            .strip_bom(true);
        Ok(Box::new(decoder.build(bytes)))
    }

    fn start(&self, most: usize) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        self.stream(None)?
            .take(most as u64)
            .read_to_end(&mut start)
            .map_err(|error| self.input.error(error))?;
        Ok(start)
    }

    /// Some whole lines from `first_line` on.
    pub fn head(&self, first_line: usize) -> Result<String> {
        let enough = |bytes: &[u8], from: usize| {
            let mut ends = memchr_iter(b'\n', bytes).filter(|&end| bytes.get(end + 1) != Some(&b'#'));
            line_end(bytes, from.max(ends.nth(HEAD_LINES).or((bytes.len() >= LINE_BYTES / 2).then_some(0))?))
        };
        self.head_until(first_line, enough)
    }

    /// The start of the text from `first_line` on, up to where `cut` says, as in [`Self::blocks`].
    pub fn head_until(
        &self,
        first_line: usize,
        cut: impl Fn(&[u8], usize) -> Option<usize>,
    ) -> Result<String> {
        let head = self.blocks(first_line, HEAD_BYTES, None, cut)?.next().transpose()?;
        head.map_or(Ok(String::new()), |head| Ok(self.decode(&head)?.into()))
    }

    /// All of the text, for as long as `check` accepts its size.
    pub fn whole(&self, check: impl Fn(usize) -> Result<()>) -> Result<String> {
        check(self.input.size as usize)?;
        let (mut stream, mut bytes) = (self.stream(None)?, Vec::new());
        while stream
            .by_ref()
            .take(READ_BYTES as u64)
            .read_to_end(&mut bytes)
            .map_err(|error| self.input.error(error))?
            > 0
        {
            check(bytes.len())?;
        }
        String::from_utf8(bytes).map_err(|error| self.input.error(error))
    }

    /// Blocks of a format with a record on each line. A short line may stand for `columns` cells.
    pub fn lines(
        &self,
        first_line: usize,
        columns: usize,
        task: Option<&Task>,
    ) -> Result<impl Iterator<Item = Result<TextBlock>> + Send> {
        self.blocks(first_line, SPARSE_BLOCK_BYTES, task, move |bytes: &[u8], at: usize| {
            line_end(
                bytes,
                memchr_iter(b'\n', bytes).nth(SPARSE_BLOCK_CELLS / columns).map_or(at, |end| end.min(at)),
            )
        })
    }

    /// Blocks of about `size` bytes from `first_line` on. `cut` gives the end of the record that holds a byte, or
    /// `None` if it must see more.
    pub fn blocks<C: Fn(&[u8], usize) -> Option<usize>>(
        &self,
        first_line: usize,
        size: usize,
        task: Option<&Task>,
        cut: C,
    ) -> Result<TextBlocks<'_, C>> {
        let reader = self.stream(task)?;
        Ok(TextBlocks {
            input: &self.input,
            reader,
            cut,
            size,
            rest: Vec::new(),
            line: 1,
            first_line,
            ended: false,
        })
    }

    /// A size that gives some thousands of rows like those in `head`, and blocks that two threads share evenly.
    pub fn block_size(&self, head: &str) -> usize {
        let line = head.len() / memchr_iter(b'\n', head.as_bytes()).count().max(1);
        let (wanted, size) =
            ((line * BLOCK_ROWS).clamp(SMALLEST_BLOCK, LARGEST_BLOCK), self.input.size as usize);
        if self.input.compression.is_some() || size <= wanted {
            wanted
        } else {
            size / size.div_ceil(wanted).next_multiple_of(2)
        }
    }

    pub fn decode<'a>(&self, block: &'a TextBlock) -> Result<&'a str> {
        std::str::from_utf8(&block.bytes).map_err(|error| {
            let line = block.first_line + memchr_iter(b'\n', &block.bytes[..error.valid_up_to()]).count();
            let likely = sniff_encoding(&block.bytes).name();
            let name = &self.input.name;
            Error::Table(message![
                "{name}, line {line}: this is not UTF-8; try ",
                Setting::Encoding.set_to(likely)
            ])
        })
    }

    pub fn describe(&self, reading: &mut Reading) {
        reading.facts.push(("encoding", self.encoding.name().into()));
        reading.resolved.encoding = Some(self.encoding.name().into());
    }
}

/// Text has a stray control character at most, about one in a hundred bytes, and far fewer zeros than UTF-16 has.
fn is_binary(start: &[u8]) -> bool {
    let controls = start.iter().filter(|byte| matches!(byte, 2..=8 | 14..=25)).count();
    controls > 2 + start.len() / 100 || memchr_iter(0, start).count() > start.len() / 4
}

/// Only lines beyond ASCII tell encodings apart, so only they are shown to the sniffer.
fn sniff_encoding(bytes: &[u8]) -> &'static Encoding {
    let bytes = if bytes.is_ascii() { &[] } else { bytes };
    let lines = bytes.split_inclusive(|byte| b"\n\r".contains(byte)).filter(|line| !line.is_ascii());
    let mut sample: Vec<u8> = lines.flatten().copied().take(NON_ASCII_SAMPLE).collect();
    if sample.len() == NON_ASCII_SAMPLE || bytes.len() == ENCODING_SAMPLE {
        // The cut may have split a character.
        sample.truncate(sample.iter().rposition(|&byte| byte < b'0').unwrap_or(sample.len()));
    }
    Encoding::for_label(csv_nose::detect_encoding(&sample).name.as_bytes()).unwrap_or(UTF_8)
}

/// Just past the end of the line that holds byte `at`.
pub fn line_end(bytes: &[u8], at: usize) -> Option<usize> {
    Some(at + memchr(b'\n', bytes.get(at..)?)? + 1)
}

pub struct TextBlocks<'a, C> {
    input: &'a Input,
    reader: Box<dyn Read + Send>,
    cut: C,
    size: usize,
    /// Read, but not yet handed out. It starts on `line`.
    rest: Vec<u8>,
    line: usize,
    first_line: usize,
    ended: bool,
}

impl<C: Fn(&[u8], usize) -> Option<usize>> TextBlocks<'_, C> {
    fn block(&mut self) -> Result<Option<TextBlock>> {
        let mut wanted = self.size + 2 * HELD_BACK;
        let end = loop {
            self.fill(wanted)?;
            if self.skip_lines() {
                continue;
            } else if let Some(end) =
                (self.cut)(&self.rest, self.size).filter(|end| end + HELD_BACK <= self.rest.len())
            {
                break end;
            } else if self.rest.len() > self.size + LINE_BYTES {
                let line = self.line + memchr_iter(b'\n', &self.rest[..self.size]).count();
                refuse!(
                    Table,
                    "{}, line {line}: longer than {}, the limit for a line",
                    self.input.name,
                    ByteSize(LINE_BYTES as u64)
                );
            } else if self.ended {
                break self.rest.len();
            }
            wanted = self.rest.len() + (self.rest.len() - self.size).max(self.size / 16);
        };
        let rest = self.rest.split_off(end);
        let bytes = std::mem::replace(&mut self.rest, rest);
        let (first_line, lines) = (self.line, memchr_iter(b'\n', &bytes).count());
        self.line += lines;
        Ok((lines > 0).then_some(TextBlock { bytes, first_line, lines, last: self.rest.is_empty() }))
    }

    fn fill(&mut self, wanted: usize) -> Result<()> {
        let had = self.rest.len();
        if self.ended || had >= wanted {
            return Ok(());
        }
        self.rest.reserve_exact((wanted - had).min(self.input.size as usize * 8) + 1);
        let mut reader = self.reader.by_ref().take((wanted - had) as u64);
        reader.read_to_end(&mut self.rest).map_err(|error| self.input.error(error))?;
        self.ended = self.rest.len() < wanted;
        mend_line_ends(&mut self.rest[had.saturating_sub(2)..]);
        if self.ended && self.rest.last().is_some_and(|&last| last != b'\n') {
            self.rest.push(b'\n');
        }
        Ok(())
    }

    /// Drops lines above the first. True if any went.
    fn skip_lines(&mut self) -> bool {
        let ends = memchr_iter(b'\n', &self.rest).take(self.first_line.saturating_sub(self.line));
        let Some((skipped, end)) = ends.enumerate().last() else { return false };
        self.rest.drain(..=end);
        self.line += skipped + 1;
        true
    }
}

impl<C: Fn(&[u8], usize) -> Option<usize>> Iterator for TextBlocks<'_, C> {
    type Item = Result<TextBlock>;

    fn next(&mut self) -> Option<Self::Item> {
        let block = self.block();
        if block.is_err() {
            (self.ended, self.rest) = (true, Vec::new());
        }
        block.transpose()
    }
}

/// Turns each CR that ends a line by itself into LF. The last bytes wait until it is known what follows them.
fn mend_line_ends(bytes: &mut [u8]) {
    let has_lf = bytes.get(2..).is_some_and(|fresh| memchr(b'\n', fresh).is_some());
    let mut from = 0;
    while let Some(found) = memchr(b'\r', &bytes[from..]) {
        from += found + 1;
        match bytes[from..] {
            [] | [b'\r'] | [b'\n', ..] | [b'\r', b'\n', ..] => {}
            // Left inside a line when columns from a Windows file were pasted beside others.
            [b',' | b';' | b'\t', ..] if has_lf => {}
            _ => bytes[from - 1] = b'\n',
        }
    }
}
