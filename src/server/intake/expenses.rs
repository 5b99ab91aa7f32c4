//! What a SplitPayment message takes when decoded. Only its expenses have fields of their own.
//!
//! Lists grow by doubling as they are decoded, so each entry is charged twice its size.

use prost::encoding::decode_key;

use super::FIELD_BYTES;
use super::fields::{count_fields, field_len};

/// The numbers of `SplitPaymentRequest.expenses`, `Expense.sharers` and `Expense.parts`.
const EXPENSES: u32 = 13;
const SHARERS: u32 = 3;
const PARTS: u32 = 4;

/// An expense is larger than a string, for which a field is charged.
const EXPENSE_BYTES: u64 = 64;

/// An expense that lists sharers or parts may get an entry of its own in the table of sums.
const SHARING_BYTES: u64 = 256;

/// A sharer may take one byte on the wire. It takes four when decoded, and four in that table.
const SHARER_BYTES: u64 = 12;

pub(super) fn decoded_bytes(message: &[u8]) -> u64 {
    let bytes_of = |(number, content): (u32, &[u8])| {
        let own = FIELD_BYTES + content.len() as u64;
        if number != EXPENSES {
            return own;
        }
        own + FIELD_BYTES * count_fields(content, 0) + extra_bytes(content)
    };
    fields(message).map(bytes_of).sum()
}

/// What an expense takes beyond the charge for each field.
fn extra_bytes(expense: &[u8]) -> u64 {
    let mut bytes = EXPENSE_BYTES;
    let mut has_lists = false;
    for (number, content) in fields(expense) {
        has_lists |= number == SHARERS || number == PARTS;
        if number == SHARERS {
            // A list that is not packed has a field with no content for each sharer.
            bytes += SHARER_BYTES * content.len().max(1) as u64;
        }
    }
    if has_lists { bytes + SHARING_BYTES } else { bytes }
}

/// Each field's number and content, up to the first that is malformed. A varint has no content.
fn fields(mut bytes: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    std::iter::from_fn(move || {
        if bytes.is_empty() {
            return None;
        }
        let (number, wire_type) = decode_key(&mut bytes).ok()?;
        let len = field_len(wire_type, &mut bytes)?;
        Some((number, bytes.split_off(..len)?))
    })
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::proto::{Expense, SplitPaymentRequest};

    #[test]
    fn sharers_are_charged_whether_or_not_they_are_packed() {
        let expenses = vec![Expense { sharers: vec![0, 1, 2], ..Default::default() }];
        let packed = SplitPaymentRequest { expenses, ..Default::default() };
        let unpacked = [0x6a, 6, 0x18, 0, 0x18, 1, 0x18, 2];
        assert_eq!(SplitPaymentRequest::decode(&unpacked[..]).unwrap(), packed);

        let lists = SHARING_BYTES + 3 * SHARER_BYTES;
        assert_eq!(extra_bytes(&packed.expenses[0].encode_to_vec()), EXPENSE_BYTES + lists);
        assert_eq!(extra_bytes(&unpacked[2..]), EXPENSE_BYTES + lists);
    }
}
