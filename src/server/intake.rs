//! Reads a request's one message, within a bound on the memory of all requests in flight.
//!
//! Memory is leased before it is used: for the bytes as they arrive, for their copies once all are
//! there, from a count of the fields before decoding, and for what they stand for before a job is
//! built. A request that finds no room is refused and not queued, since unread bytes would stall
//! every other call on its connection.

mod expenses;
mod fields;

use std::io;
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};
use bytesize::ByteSize;
use http::{HeaderMap, header};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use prost::Message as _;
use tokio::time::timeout;
use tonic::body::Body;

use self::fields::{Unread, count_fields, count_outer_fields};
use super::call::{Call, Rpc};
use super::config::Capacity;
use super::connect;
use super::encoding::Encoding;
use super::offload::{Pace, offloaded};
use super::pool::{Lease, Pool};
use super::protocol::Protocol;
use super::status::Refusal;
use crate::error::{Error, Excess};

/// In gRPC a message follows a flag for compression, and then its length.
pub(super) const PREFIX_BYTES: usize = 5;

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

/// One message, with no prefix. Those that [`Intake::receive`] gives are uncompressed protobuf.
#[derive(Default)]
pub(super) struct Message {
    pieces: Vec<Bytes>,
    pub len: usize,
    leases: Vec<Lease>,
}

impl Message {
    fn whole(bytes: Vec<u8>, lease: Lease) -> Self {
        Self { len: bytes.len(), pieces: vec![bytes.into()], leases: vec![lease] }
    }

    /// That of decoding and pricing it.
    pub fn pace(&self) -> Pace {
        if self.len <= SMALL_BYTES { Pace::Quick } else { Pace::Slow }
    }

    /// The body of a gRPC request, and the leases that pay for it.
    pub fn into_parts(self) -> (Body, Vec<Lease>) {
        let mut prefix = vec![0];
        prefix.put_u32(self.len as u32);
        let pieces = std::iter::once(prefix.into()).chain(self.pieces);
        let frames = pieces.map(|piece: Bytes| Ok::<_, tonic::Status>(Frame::data(piece)));
        (Body::new(StreamBody::new(futures_util::stream::iter(frames))), self.leases)
    }

    fn push(&mut self, piece: Bytes) {
        self.len += piece.len();
        match self.pieces.last_mut() {
            Some(last) if last.len() + piece.len() <= TINY_PIECE_BYTES => {
                *last = [&last[..], &piece].concat().into();
            }
            _ => self.pieces.push(piece),
        }
    }

    /// The message in one piece.
    fn joined(&mut self) -> Bytes {
        if self.pieces.len() != 1 {
            self.pieces = vec![self.pieces.concat().into()];
        }
        self.pieces[0].clone()
    }
}

/// What is known of a message before its bytes.
struct Start {
    /// A body in chunks declares no length.
    len: Option<usize>,
    is_compressed: bool,
    /// The bytes that came along with the prefix.
    first: Bytes,
}

impl Start {
    async fn of_grpc(body: &mut Body) -> Result<Self, Refusal> {
        let mut first = next_piece(body).await?.ok_or(CUT_SHORT)?;
        while first.len() < PREFIX_BYTES {
            let more = next_piece(body).await?.ok_or(CUT_SHORT)?;
            first = [first, more].concat().into();
        }
        let is_compressed = first.get_u8() != 0;
        Ok(Self { len: Some(first.get_u32() as usize), is_compressed, first })
    }

    fn of_connect(headers: &HeaderMap, encoding: Encoding) -> Self {
        let len = headers.get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
        Self { len, is_compressed: encoding != Encoding::Identity, first: Bytes::new() }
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
        protocol: Protocol,
        headers: &HeaderMap,
        body: &mut Body,
    ) -> Result<Message, Refusal> {
        let encoding = Encoding::of(protocol, headers).ok_or(Refusal::UnknownEncoding)?;
        let reading = async {
            let start = match protocol {
                Protocol::Grpc => Start::of_grpc(body).await?,
                _ => Start::of_connect(headers, encoding),
            };
            Ok::<_, Refusal>((start.is_compressed, self.read(rpc, start, body).await?))
        };
        let Ok(read) = timeout(self.capacity.receive_timeout.into(), reading).await else {
            return Err(Refusal::DeadlineExceeded("the request took too long to arrive"));
        };
        let (is_compressed, mut message) = read?;
        if is_compressed && message.len > 0 {
            message = offloaded(Pace::Slow, || self.decompress(rpc, encoding, &message.joined()))?;
        }
        if protocol == Protocol::ConnectJson {
            message = offloaded(message.pace(), || self.parse_json(rpc, &message.joined()))?;
        }

        let decoded_bytes = offloaded(message.pace(), || match rpc {
            // The numbers do not grow when they are decoded, but each quantile is a string.
            Rpc::Ranks => FIELD_BYTES * count_outer_fields(Unread::new(&message.pieces)),
            Rpc::Power => FIELD_BYTES * count_fields(&message.joined(), NESTING),
            Rpc::Split => expenses::decoded_bytes(&message.joined()),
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
        self.check_fits_with_advice(len as u64, "ask for the reply in protobuf, which is smaller")?;
        self.lease(len, len as u64)
    }

    async fn read(&self, rpc: Rpc, start: Start, body: &mut Body) -> Result<Message, Refusal> {
        // This lease only shows that there is room now. It is not held for bytes that may never come.
        drop(self.admit(rpc, start.len.unwrap_or(0))?);

        let mut message = Message::default();
        let mut leased = 0;
        let mut next = Some(start.first);
        while let Some(piece) = next {
            message.push(piece);
            let len = start.len.unwrap_or(message.len);
            if message.len > len {
                return Err(Refusal::Unreadable("holds more than one message"));
            }
            self.check_length(rpc, len)?;
            if message.len > leased + SMALL_BYTES {
                message.leases.push(self.lease(len, (message.len - leased) as u64)?);
                leased = message.len;
            }
            next = next_piece(body).await?;
        }

        if start.len.is_some_and(|len| message.len < len) {
            return Err(CUT_SHORT);
        }
        message.leases.push(self.lease(message.len, COPIES * message.len as u64 - leased as u64)?);
        Ok(message)
    }

    /// Measures the message before keeping any of it, so that a tiny one cannot fill the memory.
    fn decompress(&self, rpc: Rpc, encoding: Encoding, bytes: &[u8]) -> Result<Message, Refusal> {
        const UNREADABLE: Refusal = Refusal::Unreadable(
            "is not in the encoding that its header names: gzip, or zstd with a window of at most 8 MiB",
        );
        // One byte past the limit is enough to refuse it.
        let limit = self.largest_message(rpc).as_u64() + 1;
        let len = encoding.decompress(bytes, limit, &mut io::sink()).map_err(|_| UNREADABLE)?;
        let lease = self.admit(rpc, len as usize)?;

        let mut plain = Vec::with_capacity(len as usize);
        encoding.decompress(bytes, limit, &mut plain).map_err(|_| UNREADABLE)?;
        Ok(Message::whole(plain, lease))
    }

    /// The same message in protobuf. The tree of its values is paid for before it is parsed.
    fn parse_json(&self, rpc: Rpc, json: &[u8]) -> Result<Message, Refusal> {
        let tree_bytes = connect::parsing_bytes(json);
        let fits = |bytes: usize| {
            let total = tree_bytes + COPIES * (json.len() + bytes) as u64;
            self.check_fits_with_advice(total, "send fewer entries, or send protobuf")
        };
        fits(0)?;
        let _tree = self.lease(json.len(), tree_bytes)?;
        let request = connect::request_from_json(rpc, json)?;
        fits(request.encoded_len())?;
        let lease = self.admit(rpc, request.encoded_len())?;
        Ok(Message::whole(request.encode_to_vec(), lease))
    }

    fn largest_message(&self, rpc: Rpc) -> ByteSize {
        let limit = match rpc {
            Rpc::Power => self.capacity.max_power_message,
            Rpc::Ranks => self.capacity.max_ranks_message,
            Rpc::Split => self.capacity.max_split_message,
        };
        // gRPC's prefix holds no greater length.
        limit.min(ByteSize(u32::MAX.into()))
    }

    /// Leases the memory for all the copies of a message, if it is within the limits.
    fn admit(&self, rpc: Rpc, len: usize) -> Result<Lease, Refusal> {
        self.check_length(rpc, len)?;
        self.lease(len, COPIES * len as u64)
    }

    pub fn check_length(&self, rpc: Rpc, len: usize) -> Result<(), Refusal> {
        let most = self.largest_message(rpc);
        if len as u64 > most.as_u64() {
            let advice = match rpc {
                Rpc::Power => "leave out the names, or round the weights",
                Rpc::Ranks => {
                    "send each distinct value once, with `value_counts`. Counts, unlike quantiles, can also be added up over batches"
                }
                Rpc::Split => "leave out the names, or shorten the amounts",
            };
            let problem =
                format!("the message has {len} bytes or more, and the limit is {most}; {advice}");
            let excess = Excess::new("message_bytes", most.as_u64(), len as u64);
            return Err(Error::limit("request", problem, excess).into());
        }
        self.check_fits(COPIES * len as u64)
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
