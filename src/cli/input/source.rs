//! The bytes of a table, seen through their compression and their encoding.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::{self, Cursor, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Origin;
use super::packing::{self, Gzip};
use crate::cli::message::{Code, Outcome};

/// The most that is held of a file that cannot be streamed, once unpacked.
pub(crate) const MOST_WHOLE_BYTES: u64 = 1 << 30;

/// The encoding is told from this much of the text.
const ENCODING_BYTES: u64 = 4096;

/// Bytes from a file or a pipe.
pub(crate) struct Source {
    pub origin: Origin,
    /// Known for a regular file.
    pub size: Option<u64>,
    pub bytes: Box<dyn Read + Send>,
    /// The same bytes, where they are in a regular file and can be read in any order.
    pub file: Option<File>,
}

impl Source {
    /// Bytes that can be read only from front to back, as those of a pipe.
    pub fn stream(origin: Origin, bytes: impl Read + Send + 'static) -> Self {
        Self { origin, size: None, bytes: Box::new(bytes), file: None }
    }

    /// An open file of any kind.
    pub fn file(origin: Origin, file: File) -> Self {
        let size = file.metadata().ok().filter(Metadata::is_file).map(|data| data.len());
        let seekable = if size.is_some() { file.try_clone().ok() } else { None };
        Self { origin, size, bytes: Box::new(file), file: seekable }
    }

    /// The first bytes, which are still there to be read afterwards.
    pub(crate) fn peek(&mut self, most: u64) -> Outcome<Vec<u8>> {
        let mut head = Vec::new();
        self.bytes
            .by_ref()
            .take(most)
            .read_to_end(&mut head)
            .map_err(|e| self.origin.wrong(Code::CannotRead, e))?;
        let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
        self.bytes = Box::new(Cursor::new(head.clone()).chain(rest));
        Ok(head)
    }

    /// Unpacks gzip and zstd as they are read, and refuses what is packed in another way.
    pub(crate) fn unpacked(mut self) -> Outcome<Self> {
        match self.peek(4)?[..] {
            [0x1f, 0x8b, ..] => {
                self.bytes = Box::new(Gzip::new(self.bytes));
                self.file = None;
            }
            // A frame of zstd, or one of its skippable frames.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                let decoder = zstd::Decoder::new(self.bytes);
                self.bytes =
                    Box::new(decoder.map_err(|error| self.origin.wrong(Code::CannotRead, error))?);
                self.file = None;
            }
            _ => {}
        }
        match packing::known_by_signature(&self.peek(packing::SIGNATURE_BYTES)?) {
            Some(cause) => Err(self.origin.wrong(Code::UnsupportedFormat, cause)),
            None => Ok(self),
        }
    }

    /// For a format that cannot be read from front to back.
    pub(crate) fn read_whole(self) -> Outcome<Vec<u8>> {
        let too_large = || {
            self.origin.wrong(
                Code::TooLarge,
                "has to be read whole, and is past the limit of 1 GiB; save it as CSV",
            )
        };
        if self.size.is_some_and(|size| size > MOST_WHOLE_BYTES) {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        let mut limited = self.bytes.take(MOST_WHOLE_BYTES + 1);
        limited
            .read_to_end(&mut bytes)
            .map_err(|error| self.origin.wrong(Code::CannotRead, error))?;
        if bytes.len() as u64 > MOST_WHOLE_BYTES {
            return Err(too_large());
        }
        Ok(bytes)
    }

    /// Turns UTF-16 into UTF-8 and drops a byte order mark. See [`decode`] for the rest.
    pub(crate) fn into_text(mut self) -> Outcome<Self> {
        let head = self.peek(ENCODING_BYTES)?;
        let marked = Encoding::for_bom(&head).map(|(encoding, _)| encoding);
        let wide = marked.or_else(|| unmarked_utf16(&head)).filter(|&encoding| encoding != UTF_8);
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(wide).utf8_passthru(true).strip_bom(true);
        self.bytes = Box::new(decoder.build(self.bytes));

        let head = self.peek(ENCODING_BYTES)?;
        if let Some(cause) = packing::known_by_noise(&head, &self.origin.to_string()) {
            return Err(self.origin.wrong(Code::UnsupportedFormat, cause));
        }
        if let Some(at) = head.iter().position(|&byte| byte == 0) {
            let line = 1 + head[..at].iter().filter(|&&byte| byte == b'\n').count() as u64;
            let problem = "there is a NUL byte, so this is damaged text or a format that is not read; save it as CSV";
            return Err(self.origin.wrong_at(Code::UnsupportedFormat, line, problem));
        }
        Ok(self)
    }
}

/// Digits and delimiters in UTF-16 have a zero in every other byte. The decoding crates know
/// UTF-16 only by its byte order mark.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let zeros = |offset| head.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
    let at_even = zeros(0);
    let at_odd = zeros(1);
    // Over a quarter of the characters show it, and far fewer have their zero on the other side.
    let margin = head.len() / 8;
    if at_odd > margin + 4 * at_even {
        Some(UTF_16LE)
    } else if at_even > margin + 4 * at_odd {
        Some(UTF_16BE)
    } else {
        None
    }
}

/// Reads bytes as UTF-8, or else as Windows-1252, whose accents are almost never valid UTF-8.
///
/// A detector such as chardetng has too little to go on in a table: it turns "£5" into "Ł5".
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let (text, _) = WINDOWS_1252.decode_without_bom_handling(bytes);
    text
}
