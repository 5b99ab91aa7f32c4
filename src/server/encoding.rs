//! How a request's message may be compressed.

use std::io::{self, Read, Write};

use http::HeaderMap;

use super::protocol::Protocol;

/// No lease covers the window of zstd, so it is limited to 8 MiB, as in HTTP.
const ZSTD_WINDOW_BITS: u32 = 23;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Identity,
    Gzip,
    Zstd,
}

impl Encoding {
    /// The one that a request names, or nothing if it is none of these.
    pub fn of(protocol: Protocol, headers: &HeaderMap) -> Option<Self> {
        match headers.get(protocol.encoding_header()).map(|name| name.as_bytes()) {
            None | Some(b"identity") => Some(Self::Identity),
            Some(b"gzip") => Some(Self::Gzip),
            Some(b"zstd") => Some(Self::Zstd),
            Some(_) => None,
        }
    }

    /// Writes at most `limit` decompressed bytes, and returns how many there were.
    pub fn decompress(
        self,
        compressed: &[u8],
        limit: u64,
        into: &mut impl Write,
    ) -> io::Result<u64> {
        let reader: Box<dyn Read> = match self {
            // The message says that it is compressed, and the header does not say how.
            Self::Identity => return Err(io::ErrorKind::Unsupported.into()),
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(compressed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(compressed)?;
                decoder.window_log_max(ZSTD_WINDOW_BITS)?;
                Box::new(decoder)
            }
        };
        io::copy(&mut reader.take(limit), into)
    }
}
