//! Integers just wide enough to count the coalitions of a game in full.

use std::marker::PhantomData;
use std::ops::{Add, Sub};

use num_bigint::BigUint;
use ruint::Uint;
use ruint::aliases::U256;

use super::counts::{Counts, coalitions};
use super::cumulative::{self, Arithmetic, TableShape};
use crate::budget::{Cost, rates};
use crate::machine::{fits_a_lane, vectorised};

pub(crate) trait Count:
    Copy + Default + Send + Sync + Add<Output = Self> + Sub<Output = Self>
{
    const ZERO: Self;
    const ONE: Self;

    fn to_big(self) -> BigUint;

    /// For turning counts into shares, and nothing else.
    fn to_float(self) -> f64;

    /// At most `bits` leading bits, and how many follow them.
    fn leading_bits(self, bits: u32) -> (u128, u32);
}

macro_rules! native_counts {
    ($($native:ty),*) => {$(
        impl Count for $native {
            const ZERO: Self = 0;
            const ONE: Self = 1;

            fn to_big(self) -> BigUint {
                self.into()
            }

            fn to_float(self) -> f64 {
                self as f64
            }

            fn leading_bits(self, bits: u32) -> (u128, u32) {
                U256::from(self).leading_bits(bits)
            }
        }
    )*};
}
native_counts!(u32, u64, u128);

impl<const BITS: usize, const LIMBS: usize> Count for Uint<BITS, LIMBS> {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn to_big(self) -> BigUint {
        BigUint::from_bytes_le(&self.as_le_bytes())
    }

    fn to_float(self) -> f64 {
        const LIMB: f64 = (1u128 << u64::BITS) as f64;
        self.as_limbs().iter().rfold(0.0, |high, &limb| high * LIMB + limb as f64)
    }

    fn leading_bits(self, bits: u32) -> (u128, u32) {
        let shift = self.bit_len().saturating_sub(bits as usize);
        ((self >> shift).to(), shift as u32)
    }
}

/// Runs `$body` with `$count` as the narrowest [`Count`] that holds 2 to the power `$voters`.
macro_rules! with_count {
    ($voters:expr, $count:ident => $body:expr) => {
        with_count!($voters, $count => $body; 0..32 => u32, 32..64 => u64, 64..128 => u128,
            128..256 => ruint::aliases::U256, _ => ruint::aliases::U1024)
    };
    ($voters:expr, $count:ident => $body:expr; $($range:pat => $width:ty),*) => {
        match $voters {
            $($range => {
                type $count = $width;
                $body
            })*
        }
    };
}
pub(crate) use with_count;

/// Runs `kernel` as vector code if an `N` fits a lane. Carries between lanes are slower than plain ones.
#[inline(always)]
pub(crate) fn in_lanes<N: Count, R>(kernel: impl FnOnce() -> R) -> R {
    if fits_a_lane::<N>() { vectorised(kernel) } else { kernel() }
}

/// The size of the type that [`with_count`] picks.
pub(crate) fn bytes(voters: usize) -> f64 {
    with_count!(voters, N => size_of::<N>() as f64)
}

/// The price of adding two such counts in a table. Up to 64 bits that is vector code.
pub(crate) fn addition(voters: usize) -> Cost {
    (if voters < 64 { rates::NARROW_ADDITION } else { rates::WIDE_ADDITION }) * bytes(voters)
}

/// A table of `len` such counts.
pub(crate) fn table(voters: usize, len: f64) -> TableShape {
    TableShape { len, entry_bytes: bytes(voters), addition: addition(voters) }
}

/// The counts of a game, from how many of its coalitions weigh at most each `t` below the quota.
/// With `is_mirrored` the table ends at the weight that blocks a motion instead.
pub(crate) fn read_counts<N: Count>(at_most: &[N], weights: &[usize], is_mirrored: bool) -> Counts {
    let swings = |&weight: &usize| match weight {
        0 => BigUint::ZERO,
        _ => cumulative::swings(InFull(PhantomData), at_most, weight).to_big(),
    };
    // In the mirror image these fail to block, so their complements win.
    let too_light = at_most[at_most.len() - 1].to_big();
    let winning = if is_mirrored { too_light } else { coalitions(weights.len()) - too_light };
    Counts { swings: weights.iter().map(swings).collect(), winning, orders: None }
}

/// Arithmetic in a type that the counts never outgrow.
#[derive(Clone, Copy)]
pub(crate) struct InFull<N>(pub PhantomData<N>);

impl<N: Count> Arithmetic for InFull<N> {
    type Count = N;
    const ZERO: N = N::ZERO;
    const ONE: N = N::ONE;

    #[inline(always)]
    fn add(self, a: N, b: N) -> N {
        a + b
    }

    #[inline(always)]
    fn sub(self, a: N, b: N) -> N {
        a - b
    }
}
