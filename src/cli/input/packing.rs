//! How a file may be packed: gzip, which is read, and the ways that are only named.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

/// The mark of a tar archive is the farthest from the start.
pub(super) const SIGNATURE_BYTES: u64 = 263;

/// The members of a gzip file, one after the other. Tapes and block devices pad it with zeros,
/// which `MultiGzDecoder` takes for a damaged member.
pub(super) struct Gzip<R> {
    /// There is none once the file has ended.
    member: Option<GzDecoder<BufReader<R>>>,
}

impl<R: Read> Gzip<R> {
    pub fn new(bytes: R) -> Self {
        Self { member: Some(GzDecoder::new(BufReader::with_capacity(32 << 10, bytes))) }
    }
}

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            let ended = self.member.take();
            if has_more {
                self.member = ended.map(|ended| GzDecoder::new(ended.into_inner()));
            }
        }
        Ok(0)
    }
}

/// Returns whether anything follows the zeros.
fn skip_zeros(bytes: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let ahead = bytes.fill_buf()?;
        let zeros = ahead.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(!ahead.is_empty());
        }
        bytes.consume(zeros);
    }
}

/// Why a file that starts with `head` is not read, if it has the signature of such a packing.
pub(super) fn known_by_signature(head: &[u8]) -> Option<String> {
    let (name, command) = match head {
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => ("xz", "xz -dc"),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => ("bzip2", "bzip2 -dc"),
        [0x04, 0x22, 0x4d, 0x18, ..] | [0x02, 0x21, 0x4c, 0x18, ..] => ("lz4", "lz4 -dc"),
        [0x1f, 0x9d, ..] => ("compress", "gzip -dc"),
        [b'7', b'z', 0xbc, 0xaf, ..] => ("7-Zip", "7z e -so"),
        [b'R', b'a', b'r', b'!', 0x1a, 0x07, ..] => ("RAR", "unrar p -inul"),
        _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head.contains(&0) => {
            ("tar", "tar -xOf")
        }
        _ => return None,
    };
    Some(not_read(name, command))
}

/// Why `head` is no text, if it is as random as packed bytes are. Brotli has no signature, so only
/// the file's `name` can tell it from other such bytes.
pub(super) fn known_by_noise(head: &[u8], name: &str) -> Option<String> {
    const BROTLI: &str = "brotli -dc";
    let is_odd = |byte: &u8| matches!(byte, 0..=8 | 0x0e..=0x19);
    let mut odd_bytes: Vec<u8> = head.iter().copied().filter(is_odd).collect();
    if !odd_bytes.is_empty() && name.to_lowercase().ends_with(".br") {
        return Some(not_read("Brotli", BROTLI));
    }

    // Of random bytes, one in twelve is odd.
    let are_many = 40 * odd_bytes.len() > head.len();
    odd_bytes.sort_unstable();
    odd_bytes.dedup();
    let is_utf8 = !str::from_utf8(head).is_err_and(|error| error.error_len().is_some());
    (are_many && odd_bytes.len() > 2 && !is_utf8).then(|| {
        format!(
            "is not text, nor any format that is read; save it as CSV, or if it is packed with \
             Brotli, unpack it in a pipe: {BROTLI} FILE | reckon ..."
        )
    })
}

fn not_read(name: &str, command: &str) -> String {
    format!(
        "is packed with {name}, which is not read; unpack it in a pipe: {command} FILE | reckon ..."
    )
}
