//! The codec of the generated stubs: prost's, with a short cut for long lists of numbers.
//!
//! prost decodes a packed list one number at a time, into a vector that grows as it goes. For
//! ComputeRanks that takes as long as the counting, so the lists that open a message are copied
//! whole, and prost decodes the rest.

use std::marker::PhantomData;

use bytes::Buf;
use prost::encoding::{WireType, decode_key, decode_varint};
use prost::{DecodeError, Message};
use tonic::Status;
use tonic::codec::{DecodeBuf, Decoder};
use tonic_prost::ProstEncoder;

use crate::proto::{
    ComputePowerRequest, ComputePowerResponse, ComputeRanksRequest, ComputeRanksResponse,
    SplitPaymentRequest, SplitPaymentResponse,
};

#[derive(Default)]
pub(crate) struct Codec<Sent, Received>(PhantomData<(Sent, Received)>);

impl<Sent: Message + 'static, Received: Packed> tonic::codec::Codec for Codec<Sent, Received> {
    type Encode = Sent;
    type Decode = Received;
    type Encoder = ProstEncoder<Sent>;
    type Decoder = Unpacker<Received>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::default()
    }

    fn decoder(&mut self) -> Self::Decoder {
        Unpacker(PhantomData)
    }
}

pub(crate) struct Unpacker<M>(PhantomData<M>);

impl<M: Packed> Decoder for Unpacker<M> {
    type Item = M;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf) -> Result<Option<M>, Status> {
        let bytes = buffer.copy_to_bytes(buffer.remaining());
        decode(&bytes).map(Some).map_err(|error| Status::internal(error.to_string()))
    }
}

/// A message that may hold packed lists of fixed-width numbers.
pub(crate) trait Packed: Message + Default + 'static {
    /// Appends `bytes` to the list with the number `field`, or returns `None` and changes nothing.
    fn append(&mut self, _field: u32, _bytes: &[u8]) -> Option<()> {
        None
    }
}

impl Packed for ComputeRanksRequest {
    fn append(&mut self, field: u32, bytes: &[u8]) -> Option<()> {
        match field {
            1 => extend(&mut self.values, bytes, i64::from_le_bytes),
            2 => extend(&mut self.queries, bytes, i64::from_le_bytes),
            3 => extend(&mut self.real_values, bytes, f64::from_le_bytes),
            4 => extend(&mut self.real_queries, bytes, f64::from_le_bytes),
            _ => None,
        }
    }
}

impl Packed for ComputeRanksResponse {
    fn append(&mut self, field: u32, bytes: &[u8]) -> Option<()> {
        match field {
            1 => extend(&mut self.counts, bytes, u32::from_le_bytes),
            2 => extend(&mut self.percentiles, bytes, f64::from_le_bytes),
            _ => None,
        }
    }
}

impl Packed for ComputePowerRequest {}
impl Packed for ComputePowerResponse {}
impl Packed for SplitPaymentRequest {}
impl Packed for SplitPaymentResponse {}

fn decode<M: Packed>(mut bytes: &[u8]) -> Result<M, DecodeError> {
    let mut message = M::default();
    while let Some(rest) = take_list(&mut message, bytes) {
        bytes = rest;
    }
    message.merge(bytes)?;
    Ok(message)
}

/// If `bytes` open with one of the message's lists, appends it and returns what follows.
fn take_list<'a>(message: &mut impl Packed, mut bytes: &'a [u8]) -> Option<&'a [u8]> {
    if bytes.is_empty() {
        return None;
    }
    let Ok((field, WireType::LengthDelimited)) = decode_key(&mut bytes) else { return None };
    let len = decode_varint(&mut bytes).ok()?.try_into().ok()?;
    let (list, rest) = bytes.split_at_checked(len)?;
    message.append(field, list).map(|()| rest)
}

fn extend<T, const WIDTH: usize>(
    list: &mut Vec<T>,
    bytes: &[u8],
    read: impl Fn([u8; WIDTH]) -> T,
) -> Option<()> {
    let (numbers, []) = bytes.as_chunks() else { return None };
    list.extend(numbers.iter().copied().map(read));
    Some(())
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Mostly lists, in any order and repeated, among lone numbers, ragged lists and cut ends.
    fn random_fields(random: &mut Rng) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..random.usize(..6) {
            let key = random.u8(1..9) << 3;
            let (head, len) = match random.u8(..12) {
                0 => (vec![key | WireType::Varint as u8, 1], 0),
                1 => (vec![key | WireType::SixtyFourBit as u8], 8),
                kind => {
                    let len = if kind == 2 { random.u8(..40) } else { 8 * random.u8(..5) };
                    (vec![key | WireType::LengthDelimited as u8, len], len)
                }
            };
            bytes.extend(head);
            bytes.extend((0..len).map(|_| random.u8(..)));
        }
        if random.u8(..8) == 0 {
            bytes.truncate(random.usize(..=bytes.len()));
        }
        bytes
    }

    fn agrees_with_prost<M: Packed>() {
        let mut random = Rng::with_seed(1);
        let mut decoded = 0;
        for _ in 0..5000 {
            let bytes = random_fields(&mut random);
            // Compared as bytes, since NaN does not equal itself.
            let want = M::decode(&bytes[..]).map(|message| message.encode_to_vec());
            let got = decode::<M>(&bytes).map(|message| message.encode_to_vec());
            assert_eq!(got, want, "{bytes:?}");
            decoded += usize::from(want.is_ok());
        }
        assert!((1000..4900).contains(&decoded), "{decoded} of 5000 were valid");
    }

    #[test]
    fn whole_and_damaged_messages_decode_as_prost_has_them() {
        agrees_with_prost::<ComputeRanksRequest>();
        agrees_with_prost::<ComputeRanksResponse>();
    }
}
