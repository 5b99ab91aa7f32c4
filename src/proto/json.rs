//! A reply's canonical JSON, written straight from its binary form.
//!
//! `prost-reflect` would first build a tree of twenty times the reply's size. The tests compare the two.

use std::sync::LazyLock;

use bytes::Buf;
use prost::encoding::{decode_key, decode_varint};
use prost_reflect::{DescriptorPool, Kind, MessageDescriptor};
use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use super::DESCRIPTORS;

const OUR_OWN: &str = "we encoded it ourselves";

/// One of the protocol's messages, or of the standard details of an error, by its full name.
pub(crate) fn descriptor(name: &str) -> MessageDescriptor {
    static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
        let mut pool = DescriptorPool::global();
        for files in [DESCRIPTORS, tonic_types::pb::FILE_DESCRIPTOR_SET] {
            pool.decode_file_descriptor_set(files).expect("the built-in descriptors are valid");
        }
        pool
    });
    POOL.get_message_by_name(name).expect("it is in the protocol")
}

/// A reply as this crate encodes it: every field is known, and the items of a list are adjacent.
pub(crate) struct Encoded<'a> {
    pub descriptor: MessageDescriptor,
    pub bytes: &'a [u8],
}

impl Serialize for Encoded<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        let mut rest = self.bytes;
        while let Some(number) = next_number(rest) {
            let field = self.descriptor.get_field(number).expect(OUR_OWN);
            let kind = &field.kind();
            if field.is_packed() {
                let bytes = take_field(&Kind::Bytes, &mut rest);
                object
                    .serialize_entry(field.json_name(), &List { kind, bytes, take: take_value })?;
            } else if field.is_list() {
                let start = rest;
                while next_number(rest) == Some(number) {
                    take_field(kind, &mut rest);
                }
                let bytes = &start[..start.len() - rest.len()];
                object
                    .serialize_entry(field.json_name(), &List { kind, bytes, take: take_field })?;
            } else {
                let bytes = take_field(kind, &mut rest);
                object.serialize_entry(field.json_name(), &Value { kind, bytes })?;
            }
        }
        object.end()
    }
}

struct List<'a> {
    kind: &'a Kind,
    bytes: &'a [u8],
    /// Splits one item off the front.
    take: fn(&Kind, &mut &'a [u8]) -> &'a [u8],
}

impl Serialize for List<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut array = serializer.serialize_seq(None)?;
        let mut rest = self.bytes;
        while !rest.is_empty() {
            let bytes = (self.take)(self.kind, &mut rest);
            array.serialize_element(&Value { kind: self.kind, bytes })?;
        }
        array.end()
    }
}

struct Value<'a> {
    kind: &'a Kind,
    bytes: &'a [u8],
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let varint = || decode_varint(&mut { self.bytes }).expect(OUR_OWN);
        match self.kind {
            Kind::Message(descriptor) => {
                Encoded { descriptor: descriptor.clone(), bytes: self.bytes }.serialize(serializer)
            }
            Kind::String => serializer.serialize_str(str::from_utf8(self.bytes).expect(OUR_OWN)),
            Kind::Bool => serializer.serialize_bool(varint() != 0),
            Kind::Uint32 => serializer.serialize_u64(varint()),
            Kind::Uint64 => serializer.collect_str(&varint()),
            Kind::Fixed32 => serializer.serialize_u32({ self.bytes }.get_u32_le()),
            Kind::Double => match { self.bytes }.get_f64_le() {
                f64::INFINITY => serializer.serialize_str("Infinity"),
                f64::NEG_INFINITY => serializer.serialize_str("-Infinity"),
                real if real.is_nan() => serializer.serialize_str("NaN"),
                real => serializer.serialize_f64(real),
            },
            Kind::Enum(values) => match values.get_value(varint() as i32) {
                Some(value) => serializer.serialize_str(value.name()),
                None => serializer.serialize_i32(varint() as i32),
            },
            other => unreachable!("no reply has a field of type {other:?}"),
        }
    }
}

fn next_number(mut bytes: &[u8]) -> Option<u32> {
    (!bytes.is_empty()).then(|| decode_key(&mut bytes).expect(OUR_OWN).0)
}

/// Splits off a key and its value, and returns the value.
fn take_field<'a>(kind: &Kind, bytes: &mut &'a [u8]) -> &'a [u8] {
    decode_key(bytes).expect(OUR_OWN);
    take_value(kind, bytes)
}

fn take_value<'a>(kind: &Kind, bytes: &mut &'a [u8]) -> &'a [u8] {
    let len = match kind {
        Kind::Message(_) | Kind::String | Kind::Bytes => {
            decode_varint(bytes).expect(OUR_OWN) as usize
        }
        Kind::Double => 8,
        Kind::Fixed32 => 4,
        _ => bytes.iter().position(|&byte| byte < 0x80).expect(OUR_OWN) + 1,
    };
    bytes.split_off(..len).expect(OUR_OWN)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use prost::Message;
    use prost_reflect::{DynamicMessage, Value};

    use super::*;

    fn any_value(kind: &Kind, random: &mut Rng) -> Value {
        match kind {
            Kind::Message(descriptor) => Value::Message(any_message(descriptor, random)),
            Kind::String => Value::String("é\"\n".repeat(random.usize(..99))),
            Kind::Bool => Value::Bool(random.bool()),
            Kind::Uint32 | Kind::Fixed32 => Value::U32(random.u32(..) >> random.u32(..32)),
            Kind::Uint64 => Value::U64(random.u64(..) >> random.u32(..64)),
            Kind::Double => {
                let reals = [0.0, 0.1, 3.0, 1e300, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
                Value::F64(random.choice(reals).unwrap())
            }
            Kind::Enum(_) => Value::EnumNumber(random.i32(-1..9)),
            other => panic!("{other:?} is new in a reply"),
        }
    }

    fn any_message(descriptor: &MessageDescriptor, random: &mut Rng) -> DynamicMessage {
        let mut message = DynamicMessage::new(descriptor.clone());
        for field in descriptor.fields() {
            let items = (0..random.usize(..3)).map(|_| any_value(&field.kind(), random));
            let mut items: Vec<Value> = items.collect();
            if field.is_list() {
                message.set_field(&field, Value::List(items));
            } else if let Some(value) = items.pop() {
                message.set_field(&field, value);
            }
        }
        message
    }

    #[test]
    fn every_reply_reads_as_prost_reflect_writes_it() {
        let mut random = Rng::with_seed(1);
        for rpc in ["ComputePower", "ComputeRanks", "SplitPayment"].repeat(30) {
            let descriptor = descriptor(&format!("reckon.v1.{rpc}Response"));
            let message = any_message(&descriptor, &mut random);
            let ours = Encoded { descriptor, bytes: &message.encode_to_vec() };
            assert_eq!(
                serde_json::to_string(&ours).unwrap(),
                serde_json::to_string(&message).unwrap()
            );
        }
    }
}
