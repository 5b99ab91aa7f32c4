//! Reads a request's one message, within a bound on the memory of all requests in flight.
//!
//! Memory is leased before it is used: for the bytes as they arrive, for their copies once all are
//! there, from a count of the fields before decoding, and for what they stand for before a job is
//! built. A request that finds no room is refused and not queued, since unread bytes would stall
//! every other call on its connection.

mod expenses;

use std::io;
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};
use bytesize::ByteSize;
use http::HeaderMap;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use prost::encoding::{WireType, decode_key, decode_varint};
use tokio::time::timeout;
use tonic::body::Body;

use super::call::{Call, Rpc};
use super::config::Capacity;
use super::encoding::Encoding;
use super::offload::{Pace, offloaded};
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

/// The part of that which is left for the solver, once the string itself is paid for.
pub(super) const PARSED_FIELD_BYTES: u64 = 64;

/// Up to here, what a request grows by is no more than any call takes, and needs no lease.
const NEGLIGIBLE_BYTES: u64 = 8 << 10;

/// A job that takes no more than this to build is built within a millisecond or so.
const QUICK_BUILD_BYTES: u64 = 128 << 10;

/// Fields are counted in a message and in this many levels of those nested in it.
const NESTING: u32 = 2;

/// Pieces are joined up to this size, or their handles would outweigh them.
const TINY_PIECE_BYTES: usize = 512;

/// What a message's two leases may gain by being rounded up.
const ROUNDING_BYTES: u64 = 2048;

const CUT_SHORT: Refusal = Refusal::Unreadable("ends before its message does");
const FULL: Refusal = Refusal::Busy("memory for requests");

pub(super) struct Intake {
    capacity: Capacity,
    /// Set aside, so that large messages never crowd small ones out.
    small: Pool,
    large: Pool,
}

/// One message. Those that [`Intake::receive`] gives are whole and uncompressed.
pub(super) struct Message {
    /// With the prefix.
    pieces: Vec<Bytes>,
    /// Without the prefix.
    pub len: usize,
    is_compressed: bool,
    leases: Vec<Lease>,
}

impl Message {
    /// That of decoding and pricing it.
    pub fn pace(&self) -> Pace {
        if self.len <= SMALL_BYTES { Pace::Quick } else { Pace::Slow }
    }

    pub fn into_parts(self) -> (Body, Vec<Lease>) {
        let frames =
            self.pieces.into_iter().map(|piece| Ok::<_, tonic::Status>(Frame::data(piece)));
        (Body::new(StreamBody::new(futures_util::stream::iter(frames))), self.leases)
    }

    fn push(&mut self, piece: Bytes) {
        match self.pieces.last_mut() {
            Some(last) if last.len() + piece.len() <= TINY_PIECE_BYTES => {
                *last = [&last[..], &piece].concat().into();
            }
            _ => self.pieces.push(piece),
        }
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
        let small_bytes = bytes / 16;
        Self {
            capacity: capacity.clone(),
            small: Pool::new(small_bytes),
            large: Pool::new(bytes - small_bytes),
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
        let encoding = Encoding::of(headers).ok_or(Refusal::UnknownEncoding)?;
        let reading = timeout(self.capacity.receive_timeout.into(), self.read(rpc, body));
        let Ok(read) = reading.await else {
            return Err(Refusal::DeadlineExceeded("the request took too long to arrive"));
        };
        let mut message = read?;
        if message.is_compressed {
            message = offloaded(Pace::Slow, || self.decompress(rpc, encoding, &message.joined()))?;
        }

        let decoded_bytes = offloaded(message.pace(), || match rpc {
            // The numbers do not grow when they are decoded, but each quantile is a string.
            Rpc::Ranks => FIELD_BYTES * count_outer_fields(Unread::new(&message.pieces)),
            Rpc::Power => FIELD_BYTES * count_fields(&message.joined(), NESTING),
            Rpc::Split => {
                let bytes = message.joined();
                FIELD_BYTES * count_fields(&bytes, NESTING) + expenses::extra_bytes(&bytes)
            }
        });
        if rpc != Rpc::Ranks || decoded_bytes > NEGLIGIBLE_BYTES {
            self.check_fits(COPIES * message.len as u64 + decoded_bytes)?;
            message.leases.push(self.lease(message.len, decoded_bytes)?);
        }
        Ok(message)
    }

    /// Leases `bytes` more for as long as the call lasts, and gives the pace of building its job.
    pub fn pay_to_build(&self, bytes: u64, call: &Call) -> Result<Pace, Refusal> {
        if bytes <= NEGLIGIBLE_BYTES {
            return Ok(Pace::Quick);
        }
        let advice = "use fewer voters, rules or votes, or raise the server's intake memory";
        self.check_fits_with_advice(call.message_bytes().saturating_add(bytes), advice)?;
        // However small its message, this must not crowd out the requests that are small indeed.
        call.hold_building_memory(self.large.try_lease(bytes).ok_or(FULL)?);
        Ok(if bytes <= QUICK_BUILD_BYTES { Pace::Quick } else { Pace::Slow })
    }

    pub fn lease_reply(&self, len: usize) -> Result<Lease, Refusal> {
        self.lease(len, len as u64)
    }

    async fn read(&self, rpc: Rpc, body: &mut Body) -> Result<Message, Refusal> {
        let mut first = next_piece(body).await?.ok_or(CUT_SHORT)?;
        while first.len() < PREFIX_BYTES {
            let more = next_piece(body).await?.ok_or(CUT_SHORT)?;
            first = [first, more].concat().into();
        }
        let is_compressed = first[0] != 0;
        let len = (&first[1..]).get_u32() as usize;

        // This lease only shows that there is room now. It is not held for bytes that may never come.
        drop(self.admit(rpc, len)?);

        let mut received = first.len() - PREFIX_BYTES;
        let mut leased = 0;
        let mut message = Message { pieces: vec![first], len, is_compressed, leases: Vec::new() };
        while received <= len
            && let Some(piece) = next_piece(body).await?
        {
            received += piece.len();
            if received > leased + SMALL_BYTES {
                message.leases.push(self.lease(len, (received - leased) as u64)?);
                leased = received;
            }
            message.push(piece);
        }

        if received < len {
            return Err(CUT_SHORT);
        }
        if received > len {
            return Err(Refusal::Unreadable("holds more than one message"));
        }
        message.leases.push(self.lease(len, COPIES * len as u64 - leased as u64)?);
        Ok(message)
    }

    /// Measures the message before keeping any of it, so that a tiny one cannot fill the memory.
    fn decompress(&self, rpc: Rpc, encoding: Encoding, packed: &[u8]) -> Result<Message, Refusal> {
        const UNREADABLE: Refusal = Refusal::Unreadable(
            "is not gzip, or zstd with a window of at most 8 MiB, as `grpc-encoding` names it",
        );
        // One byte past the limit is enough to refuse it.
        let most = self.largest_message(rpc).as_u64().min(u64::from(u32::MAX - 1)) + 1;
        let len = encoding.unpack(packed, most, &mut io::sink()).map_err(|_| UNREADABLE)? as usize;
        let lease = self.admit(rpc, len)?;

        let mut plain = Vec::with_capacity(PREFIX_BYTES + len);
        plain.put_u8(0);
        plain.put_u32(len as u32);
        encoding.unpack(packed, most, &mut plain).map_err(|_| UNREADABLE)?;
        Ok(Message { pieces: vec![plain.into()], len, is_compressed: false, leases: vec![lease] })
    }

    fn largest_message(&self, rpc: Rpc) -> ByteSize {
        match rpc {
            Rpc::Power => self.capacity.max_power_message,
            Rpc::Ranks => self.capacity.max_ranks_message,
            Rpc::Split => self.capacity.max_split_message,
        }
    }

    /// Leases the memory for all the copies of a message, if it is within the limits.
    fn admit(&self, rpc: Rpc, len: usize) -> Result<Lease, Refusal> {
        let most = self.largest_message(rpc);
        if len as u64 > most.as_u64() {
            let advice = match rpc {
                Rpc::Power => "leave out the names, or round the weights",
                Rpc::Ranks => "send batches and add up the counts",
                Rpc::Split => "leave out the names, or shorten the amounts",
            };
            let problem =
                format!("the message has {len} bytes or more, and the limit is {most}; {advice}");
            let excess = Excess::new("message_bytes", most.as_u64(), len as u64);
            return Err(Error::limit("request", problem, excess).into());
        }
        let bytes = COPIES * len as u64;
        self.check_fits(bytes)?;
        self.lease(len, bytes)
    }

    /// Refuses a message that takes more than even an idle server has, so that it is not tried again.
    fn check_fits(&self, bytes: u64) -> Result<(), Refusal> {
        self.check_fits_with_advice(bytes, "send fewer entries")
    }

    fn check_fits_with_advice(&self, bytes: u64, advice: &str) -> Result<(), Refusal> {
        let needed = bytes.saturating_add(ROUNDING_BYTES);
        let most = self.large.capacity_bytes();
        if needed <= most {
            return Ok(());
        }
        let problem = format!(
            "the message would take {} once decoded, and the limit is {}; {advice}",
            ByteSize(needed),
            ByteSize(most)
        );
        Err(Error::limit("request", problem, Excess::new("intake_bytes", most, needed)).into())
    }

    /// Leases `bytes` for a message of length `len`. A small one may use either pool.
    fn lease(&self, len: usize, bytes: u64) -> Result<Lease, Refusal> {
        if len <= SMALL_BYTES
            && let Some(lease) = self.small.try_lease(bytes)
        {
            return Ok(lease);
        }
        self.large.try_lease(bytes).ok_or(FULL)
    }
}

/// The next bytes of a body, or nothing at its end or its trailers.
async fn next_piece(body: &mut Body) -> Result<Option<Bytes>, Refusal> {
    while let Some(frame) = body.frame().await {
        // A body fails only when its stream is reset or its connection is lost.
        let frame = frame.map_err(|_| Error::Cancelled)?;
        let Ok(piece) = frame.into_data() else { break };
        if !piece.is_empty() {
            return Ok(Some(piece));
        }
    }
    Ok(None)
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
        let len = field_len(wire_type, &mut bytes);
        let Some(field) = len.and_then(|len| bytes.split_off(..len)) else { break };
        if wire_type == WireType::LengthDelimited {
            // A packed list may grow fourfold, from one byte an entry.
            fields += 1 + 4 * field.len() as u64 / FIELD_BYTES;
            if depth > 0 {
                fields += count_fields(field, depth - 1);
            }
        }
    }
    fields
}

/// The strings and packed lists of a message that has no others nested in it.
fn count_outer_fields(mut bytes: impl Buf) -> u64 {
    let mut fields = 0;
    while bytes.has_remaining()
        && let Ok((_, wire_type)) = decode_key(&mut bytes)
        && let Some(len) = field_len(wire_type, &mut bytes)
        && len <= bytes.remaining()
    {
        bytes.advance(len);
        if wire_type == WireType::LengthDelimited {
            fields += 1;
        }
    }
    fields
}

/// Reads the varint after a field's key, if it has one, and gives the length of what is left of it.
fn field_len(wire_type: WireType, bytes: &mut impl Buf) -> Option<usize> {
    match wire_type {
        WireType::LengthDelimited => decode_varint(bytes).ok()?.try_into().ok(),
        WireType::Varint => decode_varint(bytes).ok().map(|_| 0),
        WireType::SixtyFourBit => Some(8),
        WireType::ThirtyTwoBit => Some(4),
        WireType::StartGroup | WireType::EndGroup => Some(0),
    }
}

/// Reads a message across its pieces, since joining a large one would copy it once more.
struct Unread<'a> {
    current: &'a [u8],
    later: std::slice::Iter<'a, Bytes>,
    remaining: usize,
}

impl<'a> Unread<'a> {
    /// Starts after the prefix.
    fn new(pieces: &'a [Bytes]) -> Self {
        let remaining = pieces.iter().map(Bytes::len).sum();
        let mut unread = Self { current: &[], later: pieces.iter(), remaining };
        unread.advance(PREFIX_BYTES);
        unread
    }
}

impl Buf for Unread<'_> {
    fn remaining(&self) -> usize {
        self.remaining
    }

    fn chunk(&self) -> &[u8] {
        self.current
    }

    fn advance(&mut self, mut count: usize) {
        self.remaining -= count;
        while count >= self.current.len()
            && let Some(next) = self.later.next()
        {
            count -= self.current.len();
            self.current = next;
        }
        self.current = &self.current[count..];
    }
}
