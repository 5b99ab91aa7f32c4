//! Reads a request's one message, within a bound on the memory of all requests in flight.
//!
//! Memory is leased before it is used: for the bytes as they arrive, for their copies once all are
//! there, and from a count of the fields before decoding. A request that finds no room is refused and not queued, since
//! unread bytes would stall every other call on its connection.

use std::io::{self, Read};
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};
use bytesize::ByteSize;
use http::HeaderMap;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use prost::encoding::{WireType, decode_key, decode_varint};
use tokio::time::timeout;
use tonic::body::Body;

use super::call::Rpc;
use super::config::Capacity;
use super::offload::offloaded;
use super::pool::{Lease, Pool};
use super::status::Refusal;
use crate::error::{Error, Excess};

/// A flag for compression, and then the length.
const PREFIX_BYTES: usize = 5;

/// Up to here a message is decoded and priced within a millisecond or so.
const SMALL_BYTES: usize = 16 << 10;

/// A message exists as it arrived, joined into one buffer, and decoded.
const COPIES: u64 = 3;

/// A string or a rule may take two bytes on the wire, and this many once decoded and parsed.
const FIELD_BYTES: u64 = 112;

pub(super) struct Intake {
    capacity: Capacity,
    /// Set aside, so that large messages never crowd small ones out.
    small: Pool,
    large: Pool,
}

/// One whole, uncompressed message.
pub(super) struct Message {
    /// With the prefix.
    pieces: Vec<Bytes>,
    pub len: usize,
    leases: Vec<Lease>,
}

impl Message {
    pub fn is_small(&self) -> bool {
        self.len <= SMALL_BYTES
    }

    pub fn into_parts(self) -> (Body, Vec<Lease>) {
        let frames =
            self.pieces.into_iter().map(|piece| Ok::<_, tonic::Status>(Frame::data(piece)));
        (Body::new(StreamBody::new(futures_util::stream::iter(frames))), self.leases)
    }

    /// The message in one piece, less its prefix.
    fn joined(&mut self) -> Bytes {
        if self.pieces.len() > 1 {
            self.pieces = vec![self.pieces.concat().into()];
        }
        self.pieces[0].slice(PREFIX_BYTES..)
    }
}

impl Intake {
    pub fn new(capacity: &Capacity) -> Self {
        let bytes = capacity.intake_memory.as_u64();
        Self {
            capacity: capacity.clone(),
            small: Pool::new(bytes / 16),
            large: Pool::new(bytes - bytes / 16),
        }
    }

    pub fn leased_bytes(&self) -> u64 {
        self.small.leased_bytes() + self.large.leased_bytes()
    }

    pub async fn receive(
        &self,
        rpc: Rpc,
        headers: &HeaderMap,
        body: &mut Body,
    ) -> Result<Message, Refusal> {
        let encoding =
            headers.get("grpc-encoding").map_or(&b"identity"[..], |name| name.as_bytes());
        if !matches!(encoding, b"identity" | b"gzip" | b"zstd") {
            return Err(Refusal::UnknownEncoding);
        }
        let too_slow = Refusal::DeadlineExceeded("the request took too long to arrive");
        let reading = timeout(self.capacity.receive_timeout.into(), self.read(rpc, body));
        let (mut message, compressed) = reading.await.map_err(|_| too_slow)??;
        if compressed {
            message = offloaded(true, || self.decompress(rpc, encoding, &message.joined()))?;
        }
        // Ranks hold only numbers, which do not grow when they are decoded.
        if rpc != Rpc::Ranks {
            let fields = offloaded(!message.is_small(), || count_fields(&message.joined(), 2));
            let leased = COPIES * message.len as u64;
            message.leases.push(self.lease(message.len, leased, FIELD_BYTES * fields)?);
        }
        Ok(message)
    }

    async fn read(&self, rpc: Rpc, body: &mut Body) -> Result<(Message, bool), Refusal> {
        const CUT_SHORT: Refusal = Refusal::Unreadable("ends before its message does");
        let mut next = async || loop {
            match body.frame().await.transpose().map_err(|_| CUT_SHORT)?.map(Frame::into_data) {
                Some(Ok(piece)) if piece.is_empty() => {}
                frame => return Ok::<_, Refusal>(frame.and_then(Result::ok)),
            }
        };

        let mut first = next().await?.ok_or(CUT_SHORT)?;
        while first.len() < PREFIX_BYTES {
            first = [first, next().await?.ok_or(CUT_SHORT)?].concat().into();
        }
        let (compressed, len) = (first[0] != 0, (&first[1..]).get_u32() as usize);
        // This lease only shows that there is room now. It is not held for bytes that may never come.
        let mut message = Message { leases: Vec::new(), ..self.admit(rpc, len)? };
        let mut leased = 0;
        let mut received = first.len() - PREFIX_BYTES;
        message.pieces.push(first);
        while received <= len
            && let Some(piece) = next().await?
        {
            received += piece.len();
            if received > leased + SMALL_BYTES {
                message.leases.push(self.draw(len, (received - leased) as u64)?);
                leased = received;
            }
            // Tiny pieces are joined, or their handles would outweigh them.
            match message.pieces.last_mut() {
                Some(last) if last.len() + piece.len() <= 512 => {
                    *last = [&last[..], &piece].concat().into()
                }
                _ => message.pieces.push(piece),
            }
        }
        match received.cmp(&len) {
            std::cmp::Ordering::Less => Err(CUT_SHORT),
            std::cmp::Ordering::Equal => {
                message.leases.push(self.draw(len, COPIES * len as u64 - leased as u64)?);
                Ok((message, compressed))
            }
            std::cmp::Ordering::Greater => Err(Refusal::Unreadable("holds more than one message")),
        }
    }

    /// Measures the message before keeping any of it, so that a tiny one cannot fill the memory.
    fn decompress(&self, rpc: Rpc, encoding: &[u8], packed: &[u8]) -> Result<Message, Refusal> {
        let unreadable = |_| {
            Refusal::Unreadable(
                "is not gzip, or zstd with a window of at most 8 MiB, as `grpc-encoding` names it",
            )
        };
        let most = self.limit(rpc).0.as_u64().min(u64::from(u32::MAX - 1));
        let unpack = |mut into: &mut dyn io::Write| {
            let reader: Box<dyn Read> = match encoding {
                b"gzip" => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
                b"zstd" => {
                    // No lease covers the window, so it is held to 8 MiB, as in HTTP.
                    let mut decoder = zstd::Decoder::with_buffer(packed)?;
                    decoder.window_log_max(23)?;
                    Box::new(decoder)
                }
                _ => return Err(io::ErrorKind::Unsupported.into()),
            };
            io::copy(&mut reader.take(most + 1), &mut into)
        };
        let len = unpack(&mut io::sink()).map_err(unreadable)? as usize;
        let mut message = self.admit(rpc, len)?;
        let mut plain = Vec::with_capacity(PREFIX_BYTES + len);
        plain.put_u8(0);
        plain.put_u32(len as u32);
        unpack(&mut plain).map_err(unreadable)?;
        message.pieces.push(plain.into());
        Ok(message)
    }

    /// The largest message, and what to do with a larger one.
    fn limit(&self, rpc: Rpc) -> (ByteSize, &'static str) {
        match rpc {
            Rpc::Power => {
                (self.capacity.max_power_message, "leave out the names, or round the weights")
            }
            Rpc::Ranks => (self.capacity.max_ranks_message, "send batches and add up the counts"),
            Rpc::Split => {
                (self.capacity.max_split_message, "leave out the names, or shorten the amounts")
            }
        }
    }

    fn admit(&self, rpc: Rpc, len: usize) -> Result<Message, Refusal> {
        let (most, advice) = self.limit(rpc);
        if len as u64 > most.as_u64() {
            let problem =
                format!("the message has {len} bytes or more, and the limit is {most}; {advice}");
            let excess = Excess::new("message_bytes", most.as_u64(), len as u64);
            return Err(Error::limit("request", problem, excess).into());
        }
        Ok(Message {
            pieces: Vec::new(),
            len,
            leases: vec![self.lease(len, 0, COPIES * len as u64)?],
        })
    }

    /// Leases `bytes` for a message of length `len` that has some `leased` already.
    fn lease(&self, len: usize, leased: u64, bytes: u64) -> Result<Lease, Refusal> {
        // Each of a message's two leases is rounded up.
        let (needed, most) = (leased + bytes + 2048, self.large.capacity_bytes());
        if needed > most {
            let excess = Excess::new("intake_bytes", most, needed);
            let (needed, most) = (ByteSize(needed), ByteSize(most));
            let problem = format!(
                "the message would take {needed} once decoded, and the limit is {most}; send fewer entries"
            );
            return Err(Error::limit("request", problem, excess).into());
        }
        self.draw(len, bytes)
    }

    pub fn lease_reply(&self, len: usize) -> Result<Lease, Refusal> {
        self.draw(len, len as u64)
    }

    fn draw(&self, len: usize, bytes: u64) -> Result<Lease, Refusal> {
        let small = (len <= SMALL_BYTES).then(|| self.small.try_lease(bytes)).flatten();
        small.or_else(|| self.large.try_lease(bytes)).ok_or(Refusal::Busy("memory for requests"))
    }
}

/// Reads off what is left of a refused request, for as long as it keeps coming. A proxy would
/// turn a refusal that overtakes the upload into a reset.
pub(super) async fn discard(body: &mut Body) {
    const LONGEST_PAUSE: Duration = Duration::from_millis(500);
    const LONGEST: Duration = Duration::from_secs(10);
    let reading =
        async { while let Ok(Some(Ok(_))) = timeout(LONGEST_PAUSE, body.frame()).await {} };
    let _ = timeout(LONGEST, reading).await;
}

/// An upper bound on the entries that a decoder makes, down to `depth` levels of nesting.
///
/// This knows no schema, so it counts a string's bytes as fields where they look like some.
fn count_fields(mut bytes: &[u8], depth: u32) -> u64 {
    let mut fields = 0;
    while !bytes.is_empty()
        && let Ok((_, wire_type)) = decode_key(&mut bytes)
    {
        let len = match wire_type {
            WireType::LengthDelimited => decode_varint(&mut bytes),
            WireType::Varint => decode_varint(&mut bytes).map(|_| 0),
            WireType::SixtyFourBit => Ok(8),
            WireType::ThirtyTwoBit => Ok(4),
            WireType::StartGroup | WireType::EndGroup => Ok(0),
        };
        let Some(field) = len.ok().and_then(|len| bytes.split_off(..len as usize)) else { break };
        if wire_type == WireType::LengthDelimited {
            // A packed list may grow fourfold, from one byte an entry.
            fields += 1 + 4 * field.len() as u64 / FIELD_BYTES;
            fields += depth.checked_sub(1).map_or(0, |depth| count_fields(field, depth));
        }
    }
    fields
}
