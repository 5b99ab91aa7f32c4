//! The bytes of a Parquet file, for several threads at once.
//!
//! The crate's own reader of files shares one position among its handles, so it cannot serve.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

use crate::cli::format::source::Source;
use crate::cli::message::{Code, Failure, Outcome};

/// Enough for most page headers.
const BUFFER_BYTES: usize = 1 << 10;

pub(super) fn damaged(cause: impl Display) -> Failure {
    Failure::input(Code::DamagedFile, format_args!("the Parquet file is damaged: {cause}"))
}

#[derive(Clone)]
pub(super) enum Storage {
    File { file: Arc<File>, size: u64 },
    Memory(Bytes),
}

impl Storage {
    pub fn of(source: &mut Source) -> Outcome<Self> {
        match (source.file.take(), source.size) {
            (Some(file), Some(size)) => Ok(Self::File { file: Arc::new(file), size }),
            _ => Ok(Self::Memory(source.read_whole()?.into())),
        }
    }
}

impl Length for Storage {
    fn len(&self) -> u64 {
        match self {
            Self::File { size, .. } => *size,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }
}

impl ChunkReader for Storage {
    type T = BufReader<Cursor>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let cursor = Cursor { storage: self.clone(), position: start };
        Ok(BufReader::with_capacity(BUFFER_BYTES, cursor))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a part of it lies past its end".into()));
        }
        if let Self::Memory(bytes) = self {
            return Ok(bytes.slice(start as usize..start as usize + length));
        }
        let mut bytes = vec![0; length];
        Cursor { storage: self.clone(), position: start }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

pub(super) struct Cursor {
    storage: Storage,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = match &self.storage {
            #[cfg(unix)]
            Storage::File { file, .. } => {
                std::os::unix::fs::FileExt::read_at(&**file, buffer, self.position)?
            }
            #[cfg(windows)]
            Storage::File { file, .. } => {
                std::os::windows::fs::FileExt::seek_read(&**file, buffer, self.position)?
            }
            Storage::Memory(bytes) => {
                bytes.get(self.position as usize..).unwrap_or_default().read(buffer)?
            }
        };
        self.position += length as u64;
        Ok(length)
    }
}
