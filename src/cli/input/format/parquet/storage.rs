//! The bytes of a Parquet file, for several threads at once.
//!
//! The library's own reader of files shares one position among its handles, so it cannot serve.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use parquet::errors::Result;
use parquet::file::reader::{ChunkReader, Length};

use super::guard::damaged;

#[derive(Clone)]
pub(super) enum Storage {
    File { file: Arc<Mutex<File>>, size: u64 },
    Memory(Bytes),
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
    type T = BufReader<Reader>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::new(Reader { storage: self.clone(), at: start }))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(damaged("a part of it lies past its end"));
        }
        if let Self::Memory(bytes) = self {
            return Ok(bytes.slice(start as usize..start as usize + length));
        }
        let mut bytes = vec![0; length];
        Reader { storage: self.clone(), at: start }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

pub(super) struct Reader {
    storage: Storage,
    at: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = match &self.storage {
            Storage::File { file, .. } => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(self.at))?;
                file.read(buffer)?
            }
            Storage::Memory(bytes) => {
                bytes.get(self.at as usize..).unwrap_or_default().read(buffer)?
            }
        };
        self.at += length as u64;
        Ok(length)
    }
}
