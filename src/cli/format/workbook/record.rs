//! The body of a record in a binary workbook. Its numbers are little-endian.

use super::archive::damaged;
use crate::cli::message::{Failure, Outcome};

pub(super) fn cut_short() -> Failure {
    damaged("a record is cut short")
}

#[derive(Clone, Copy)]
pub(super) struct Record<'a>(pub &'a [u8]);

impl Record<'_> {
    fn bytes_at<const N: usize>(self, at: usize) -> Outcome<[u8; N]> {
        Ok(*self.0.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?)
    }

    pub fn u8_at(self, at: usize) -> Outcome<u8> {
        self.bytes_at(at).map(u8::from_le_bytes)
    }

    pub fn u16_at(self, at: usize) -> Outcome<u16> {
        self.bytes_at(at).map(u16::from_le_bytes)
    }

    pub fn u32_at(self, at: usize) -> Outcome<u32> {
        self.bytes_at(at).map(u32::from_le_bytes)
    }

    /// `count` units of UTF-16.
    pub fn utf16_at(self, at: usize, count: usize) -> Outcome<String> {
        let units = (0..count).map(|unit| self.u16_at(at + 2 * unit));
        Ok(String::from_utf16_lossy(&units.collect::<Outcome<Vec<_>>>()?))
    }
}
