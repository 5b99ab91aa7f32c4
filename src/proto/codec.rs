//! The codec of the generated stubs: prost's, with a short cut for long lists of numbers.
//!
//! prost handles a packed list one number at a time. For ComputeRanks that takes as long as the
//! counting, so such lists are copied whole, and prost does the rest.

use std::marker::PhantomData;

use bytemuck::Pod;
use bytes::{Buf, BufMut};
use prost::encoding::{
    DecodeContext, WireType, decode_key, decode_varint, encode_key, encode_varint,
};
use prost::{DecodeError, Message};
use tonic::Status;
use tonic::codec::{DecodeBuf, Decoder, EncodeBuf, Encoder};

/// The wire is little-endian, so only such a machine can copy numbers as they are.
const CAN_COPY: bool = cfg!(target_endian = "little");

/// No list has a higher field number.
const MAX_LIST_FIELD: u32 = 15;

#[derive(Default)]
pub(crate) struct Codec<Sent, Received>(PhantomData<(Sent, Received)>);

impl<Sent: Packed, Received: Packed> tonic::codec::Codec for Codec<Sent, Received> {
    type Encode = Sent;
    type Decode = Received;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<Sent: Packed, Received> Encoder for Codec<Sent, Received> {
    type Item = Sent;
    type Error = Status;

    fn encode(&mut self, message: Sent, buffer: &mut EncodeBuf) -> Result<(), Status> {
        buffer.reserve(message.encoded_len());
        encode(message, buffer);
        Ok(())
    }
}

impl<Sent, Received: Packed> Decoder for Codec<Sent, Received> {
    type Item = Received;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf) -> Result<Option<Received>, Status> {
        let bytes = buffer.copy_to_bytes(buffer.remaining());
        decode(&bytes).map(Some).map_err(|error| Status::internal(error.to_string()))
    }
}

/// A message whose fields may be packed lists of fixed-width numbers.
pub(crate) trait Packed: Message + Default + 'static {
    /// The list with this field number.
    fn list(&mut self, _field: u32) -> Option<&mut dyn List> {
        None
    }
}

/// Numbers whose bytes in memory are their bytes on the wire.
pub(crate) trait List {
    fn as_bytes(&self) -> &[u8];
    fn discard(&mut self);
    /// Returns false, and changes nothing, unless `bytes` hold a whole count of numbers.
    fn append_bytes(&mut self, bytes: &[u8]) -> bool;
}

impl<T: Pod> List for Vec<T> {
    fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    fn discard(&mut self) {
        self.clear();
    }

    fn append_bytes(&mut self, bytes: &[u8]) -> bool {
        let numbers = bytes.chunks_exact(size_of::<T>());
        if !numbers.remainder().is_empty() {
            return false;
        }
        self.extend(numbers.map(bytemuck::pod_read_unaligned::<T>));
        true
    }
}

fn encode(mut message: impl Packed, buffer: &mut impl BufMut) {
    for field in 1..=MAX_LIST_FIELD {
        let Some(list) = message.list(field).filter(|_| CAN_COPY) else { continue };
        let bytes = list.as_bytes();
        if !bytes.is_empty() {
            encode_key(field, WireType::LengthDelimited, buffer);
            encode_varint(bytes.len() as u64, buffer);
            buffer.put_slice(bytes);
        }
        // Or prost would write it again.
        list.discard();
    }
    message.encode_raw(buffer);
}

fn decode<M: Packed>(mut bytes: &[u8]) -> Result<M, DecodeError> {
    let mut message = M::default();
    while !bytes.is_empty() {
        if CAN_COPY && let Some(rest) = take_list(&mut message, bytes) {
            bytes = rest;
        } else {
            let (field, wire_type) = decode_key(&mut bytes)?;
            message.merge_field(field, wire_type, &mut bytes, DecodeContext::default())?;
        }
    }
    Ok(message)
}

/// If `bytes` open with one of the message's lists, appends it and returns what follows.
fn take_list<'a>(message: &mut impl Packed, mut bytes: &'a [u8]) -> Option<&'a [u8]> {
    let Ok((field, WireType::LengthDelimited)) = decode_key(&mut bytes) else { return None };
    let len = decode_varint(&mut bytes).ok()?.try_into().ok()?;
    let (list, rest) = bytes.split_at_checked(len)?;
    let is_taken = message.list(field)?.append_bytes(list);
    is_taken.then_some(rest)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::proto::{ComputeRanksRequest, ComputeRanksResponse};

    /// Mostly lists, in any order and repeated, among lone numbers, ragged lists and cut ends.
    fn random_fields(random: &mut Rng) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..random.usize(..6) {
            let key = random.u8(1..11) << 3;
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
            if let Ok(message) = M::decode(&bytes[..]) {
                let mut encoded = Vec::new();
                encode(message, &mut encoded);
                // The lists come first, so the order of the fields may differ from prost's.
                let in_order = M::decode(&encoded[..]).map(|message| message.encode_to_vec());
                assert_eq!(in_order, want, "{bytes:?}");
                decoded += 1;
            }
        }
        assert!((1000..4900).contains(&decoded), "{decoded} of 5000 were valid");
    }

    #[test]
    fn whole_and_damaged_messages_are_read_and_written_as_by_prost() {
        agrees_with_prost::<ComputeRanksRequest>();
        agrees_with_prost::<ComputeRanksResponse>();
    }
}
