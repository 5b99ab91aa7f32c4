//! How a request's message may be compressed.

use std::io::{self, Read, Write};

use http::HeaderMap;

/// No lease covers the window of zstd, so it is held to 8 MiB, as in HTTP.
const ZSTD_WINDOW_BITS: u32 = 23;

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Identity,
    Gzip,
    Zstd,
}

impl Encoding {
    /// The one that a request names, or nothing if it is none of these.
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        match headers.get("grpc-encoding").map(|name| name.as_bytes()) {
            None | Some(b"identity") => Some(Self::Identity),
            Some(b"gzip") => Some(Self::Gzip),
            Some(b"zstd") => Some(Self::Zstd),
            Some(_) => None,
        }
    }

    /// Writes at most `most` unpacked bytes, and returns how many there were.
    pub fn unpack(self, packed: &[u8], most: u64, into: &mut impl Write) -> io::Result<u64> {
        let reader: Box<dyn Read> = match self {
            // The message says that it is compressed, and the header does not say how.
            Self::Identity => return Err(io::ErrorKind::Unsupported.into()),
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                decoder.window_log_max(ZSTD_WINDOW_BITS)?;
                Box::new(decoder)
            }
        };
        io::copy(&mut reader.take(most), into)
    }
}
