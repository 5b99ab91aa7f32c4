//! Counting by total weight: any number of voters, a modest quota.
//!
//! The counts have up to `n` bits. Instead of one table of long numbers, this fills a table of
//! 32-bit lanes once for each of `n / 31` moduli and joins the residues at the end. The passes
//! have no carries, share nothing, and reuse one small buffer on each thread.
//!
//! Time is O(n^2 * quota), and memory is four bytes times the quota on each thread.

use num_bigint::BigUint;
use num_integer::Integer;

use super::counts::{Counts, coalitions};
use super::cumulative::{self, Arithmetic, TableShape};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::machine::Buffer;
use crate::power::model::Reduced;

pub(crate) fn cost(game: &Reduced) -> Cost {
    let voters = game.weights.len() as f64;
    let quota = game.quota as f64;
    // Each modulus is just below 2^31, and together they must exceed the number of coalitions.
    let moduli = ((voters + 1.0) / 30.9).ceil();
    let classes = game.classes().count() as f64;
    let table = TableShape { len: quota, entry_bytes: 4.0, addition: rates::NARROW_ADDITION * 4.0 };
    let filling = table.filling(game.weights.iter().map(|&weight| weight as f64));
    let reading: Cost = game.classes().map(|(weight, _)| table.reading(weight as f64)).sum();
    let counting = filling + reading + rates::TABLE_VOTER * voters;
    let joining = rates::TABLE_PASS + (rates::TABLE_RESIDUE + rates::TABLE_JOIN * moduli) * classes;
    rates::TABLE_START + (counting + joining) * moduli + table.holding()
}

pub(crate) fn count(game: &Reduced, workers: &Workers) -> Result<Counts> {
    let weights: Vec<usize> = game.weights.iter().map(|&weight| weight as usize).collect();
    let everyone = coalitions(weights.len());
    // Nobody swings in more than half of the coalitions, and no more than half lose.
    let (moduli, product) = moduli_beyond(&(&everyone >> 1u8));
    let residues = workers.map_with(
        &moduli,
        || Buffer::<u32>::zeroed(game.quota as usize),
        |table, &modulus| {
            if modulus == BYTE {
                let table = &mut bytemuck::cast_slice_mut(table)[..game.quota as usize];
                cumulative::fill(Bytes, &weights, table, workers)?;
                return read(table, modulus, game, workers);
            }
            cumulative::fill(modulus, &weights, table, workers)?;
            read(table, modulus, game, workers)
        },
    )?;
    let mut counts = join(&moduli, &product, &residues, workers)?;
    let losing = counts.pop().expect("the last residue counts the losing coalitions");
    Ok(Counts { swings: game.for_each_voter(counts), winning: everyone - losing, orders: None })
}

/// The residues of each class's swings, and then of the losing coalitions.
///
/// As [`cumulative::swings`], but all classes go up the table together, a stretch in the cache at
/// a time, and reduce only at the end.
fn read<T: Copy + Into<i64>>(
    table: &[T],
    Modulus(modulus): Modulus,
    game: &Reduced,
    workers: &Workers,
) -> Result<Vec<u32>> {
    const STRETCH: usize = 1 << 13;

    /// One class's way up the table, in strides of its weight.
    struct Stride {
        weight: usize,
        next: usize,
        /// The last entry read, less the one before, plus the one before that, and so on.
        alternating: i64,
    }

    let last = table.len() - 1;
    let weights = game.classes().map(|(weight, _)| weight as usize);
    let mut strides: Vec<_> =
        weights.map(|weight| Stride { weight, next: last % weight, alternating: 0 }).collect();
    for end in (STRETCH..table.len()).step_by(STRETCH).chain([table.len()]) {
        workers.check()?;
        for Stride { weight, next, alternating } in &mut strides {
            while let Some(&count) = table[..end].get(*next) {
                *alternating = count.into() - *alternating;
                *next += *weight;
            }
        }
    }
    let losing = table[last].into();
    let swings = strides.into_iter().map(|stride| 2 * stride.alternating - losing);
    Ok(swings.chain([losing]).map(|count| count.rem_euclid(modulus.into()) as u32).collect())
}

/// Arithmetic modulo a number below 2^31, so that the sum of two residues fits a lane.
#[derive(Clone, Copy, PartialEq)]
struct Modulus(u32);

impl Arithmetic for Modulus {
    type Count = u32;
    const ZERO: u32 = 0;
    const ONE: u32 = 1;

    #[inline(always)]
    fn add(self, a: u32, b: u32) -> u32 {
        // Of the sum and the sum less the modulus, the one out of range is the larger.
        let sum = a.wrapping_add(b);
        sum.min(sum.wrapping_sub(self.0))
    }

    #[inline(always)]
    fn sub(self, a: u32, b: u32) -> u32 {
        let difference = a.wrapping_sub(b);
        difference.min(difference.wrapping_add(self.0))
    }
}

/// The last modulus, where it is enough to pass the bound. Its table is a quarter of the size.
const BYTE: Modulus = Modulus(1 << u8::BITS);

/// Arithmetic modulo [`BYTE`].
#[derive(Clone, Copy)]
struct Bytes;

impl Arithmetic for Bytes {
    type Count = u8;
    const ZERO: u8 = 0;
    const ONE: u8 = 1;

    #[inline(always)]
    fn add(self, a: u8, b: u8) -> u8 {
        a.wrapping_add(b)
    }

    #[inline(always)]
    fn sub(self, a: u8, b: u8) -> u8 {
        a.wrapping_sub(b)
    }
}

/// Moduli with no common factor, and their product, which exceeds `bound`.
fn moduli_beyond(bound: &BigUint) -> (Vec<Modulus>, BigUint) {
    let mut moduli = Vec::new();
    let mut product = BigUint::from(1u8);
    let mut odd = (1..=i32::MAX as u32).rev().step_by(2);
    while product <= *bound {
        let is_coprime = |&other: &u32| residue(&product, other).gcd(&other) == 1;
        let modulus = if &product * BYTE.0 > *bound {
            BYTE
        } else {
            Modulus(odd.find(is_coprime).expect("there are millions of primes"))
        };
        moduli.push(modulus);
        product *= modulus.0;
    }
    (moduli, product)
}

fn residue(number: &BigUint, modulus: u32) -> u32 {
    u32::try_from(number % modulus).expect("a residue is below its modulus")
}

/// Finds the numbers with the given residues, by the Chinese remainder theorem.
fn join(
    moduli: &[Modulus],
    product: &BigUint,
    residues: &[Vec<u32>],
    workers: &Workers,
) -> Result<Vec<BigUint>> {
    let mut numbers = vec![BigUint::ZERO; residues[0].len()];
    for (&Modulus(modulus), residues) in moduli.iter().zip(residues) {
        workers.check()?;
        let others = product / modulus;
        let inverse = i64::from(residue(&others, modulus)).extended_gcd(&modulus.into()).x;
        for (number, &residue) in numbers.iter_mut().zip(residues) {
            *number += &others * (i64::from(residue) * inverse).rem_euclid(modulus.into()) as u32;
        }
    }
    Ok(numbers.into_iter().map(|number| number % product).collect())
}
