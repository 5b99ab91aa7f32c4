//! The bytes of a file or a pipe, decompressed and decoded.

use std::fs::{File, Metadata};
use std::io::{self, Cursor, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::memory::Memory;
use crate::cli::message::{Code, Failure, Outcome};

/// A file that is read whole is charged for this much at a time.
const STEP_BYTES: u64 = 4 << 20;

pub(in crate::cli) struct Source {
    /// As messages name it.
    pub name: String,
    /// Known for a regular file.
    pub size: Option<u64>,
    pub bytes: Box<dyn Read + Send>,
    /// The same bytes, where they are in a regular file and can be read in any order.
    pub(super) file: Option<File>,
    pub memory: Memory,
}

pub(in crate::cli) fn cannot_read(error: io::Error) -> Failure {
    Failure::input(Code::CannotRead, error)
}

impl Source {
    /// Bytes that can be read only from front to back, as those of a pipe.
    pub fn stream(name: String, bytes: impl Read + Send + 'static, memory: &Memory) -> Self {
        Self { name, size: None, bytes: Box::new(bytes), file: None, memory: memory.scope() }
    }

    /// An open file of any kind.
    pub fn file(name: String, file: File, memory: &Memory) -> Self {
        let size = file.metadata().ok().filter(Metadata::is_file).map(|data| data.len());
        let seekable = if size.is_some() { file.try_clone().ok() } else { None };
        Self { size, file: seekable, ..Self::stream(name, file, memory) }
    }

    /// The first bytes, which are still there to be read afterwards.
    pub fn peek(&mut self, max_bytes: u64) -> Outcome<Vec<u8>> {
        let mut head = Vec::new();
        self.bytes.by_ref().take(max_bytes).read_to_end(&mut head).map_err(cannot_read)?;
        let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
        self.bytes = Box::new(Cursor::new(head.clone()).chain(rest));
        Ok(head)
    }

    /// Decompresses gzip and zstd as they are read.
    pub fn decompressed(mut self) -> Outcome<Self> {
        let bytes: Box<dyn Read + Send> = match self.peek(4)?[..] {
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(self.bytes)),
            // A frame of zstd, or one of its skippable frames.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                Box::new(zstd::Decoder::new(self.bytes).map_err(cannot_read)?)
            }
            _ => return Ok(self),
        };
        Ok(Self { bytes, size: None, file: None, ..self })
    }

    /// Text as UTF-8. With no `encoding` and no byte order mark, the bytes pass unchanged, and
    /// whoever uses a field checks that it is valid.
    pub fn decoded(self, encoding: Option<&'static Encoding>) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true);
        Self { bytes: Box::new(decoder.build(self.bytes)), file: None, ..self }
    }

    /// For a format that cannot be read from front to back.
    pub fn read_whole(&mut self) -> Outcome<Vec<u8>> {
        let mut step = self.size.map_or(STEP_BYTES, |size| size + 1);
        let mut whole = Vec::new();
        loop {
            self.memory.charge(step)?;
            whole.reserve_exact(step as usize);
            let read =
                self.bytes.by_ref().take(step).read_to_end(&mut whole).map_err(cannot_read)?;
            if (read as u64) < step {
                return Ok(whole);
            }
            step = STEP_BYTES.max(whole.len() as u64 / 4);
        }
    }
}
