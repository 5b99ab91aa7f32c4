//! The quantiles of a group.
//!
//! Values that fit one message are sent. Quantiles do not add up over batches as counts do, so
//! those of more values are worked out here, by the library's own code, in passes over the store.

use super::store::{Group, MAX_HELD, Store};
use crate::budget::Workers;
use crate::cli::client::Connection;
use crate::cli::message::Outcome;
use crate::cli::number::{Number, Numbers};
use crate::cli::options::Opt;
use crate::error::Result;
use crate::proto::ComputeRanksRequest;
use crate::proto::compute_ranks_request::QuantileMethod;
use crate::rank::quantile::{Share, quantiles};
use crate::rank::select::{Bracket, Passes, Value, sift_in_parallel, sift_through};

pub(super) struct Quantiles<'a> {
    pub connection: &'a Connection,
    pub shares: &'a [String],
    pub method: QuantileMethod,
    pub batch_size: usize,
}

impl Quantiles<'_> {
    pub fn parsed_shares(&self) -> Result<Vec<Share>> {
        self.shares.iter().map(|share| Share::parse(share, Opt::Quantiles)).collect()
    }

    /// Whether one message holds all of a group's values, each exactly.
    pub fn are_sent(&self, group: &Group) -> bool {
        let is_mixed = group.has_reals && group.has_long_integers;
        group.count <= self.batch_size.min(MAX_HELD) && !is_mixed
    }

    pub fn of(&self, group: &Group, store: &Store) -> Outcome<Vec<String>> {
        if self.are_sent(group) {
            self.by_a_call(group, store)
        } else if !group.has_reals {
            self.in_passes::<i64>(group, store)
        } else if !group.has_long_integers {
            self.in_passes::<f64>(group, store)
        } else {
            self.in_passes::<Mixed>(group, store)
        }
    }

    fn by_a_call(&self, group: &Group, store: &Store) -> Outcome<Vec<String>> {
        let mut request = ComputeRanksRequest {
            quantiles: self.shares.to_vec(),
            quantile_method: self.method.into(),
            ..Default::default()
        };
        store.replay(group, |numbers| {
            if group.has_reals {
                request.real_values.extend(numbers.iter().map(Number::roughly));
            } else {
                request.values.extend(&numbers.integers);
            }
            Ok(())
        })?;
        // Any low value can stand in for those that were too small to store.
        if group.has_reals {
            request.real_values.resize(group.count, f64::LEAST);
        } else {
            request.values.resize(group.count, i64::LEAST);
        }
        Ok(self.connection.call(&request)?.quantiles)
    }

    fn in_passes<T: Exact>(&self, group: &Group, store: &Store) -> Outcome<Vec<String>> {
        let never_cancelled = || Ok(());
        let workers = Workers::on_every_core();
        let pass = |brackets: &mut [Bracket<T>]| -> Outcome<()> {
            sift_in_parallel(group.in_memory(), brackets, T::sift, &workers)?;
            store.replay_file(group, |numbers| {
                T::sift(numbers, brackets);
                Ok(())
            })
        };
        let sample: Vec<T> = group.sample.iter().copied().map(T::from_number).collect();
        let find = |positions: &[usize]| {
            // Every value that was too small to store is below every position.
            let positions: Vec<_> = positions.iter().map(|it| it - group.too_small).collect();
            Passes::new(&positions, group.count - group.too_small, &sample, MAX_HELD)
                .run(pass, &never_cancelled)
        };
        let method = self.method.of_solver().unwrap_or_default();
        quantiles(&self.parsed_shares()?, method, group.count, &never_cancelled, find)
    }
}

/// A type that holds every value of a group exactly.
trait Exact: Value {
    fn from_number(number: Number) -> Self;

    /// Takes the numbers, as this type, through each bracket.
    fn sift(numbers: &Numbers, brackets: &mut [Bracket<Self>]);
}

impl Exact for i64 {
    fn from_number(number: Number) -> Self {
        match number {
            Number::Integer(integer) => integer,
            Number::Real(real) => real as Self,
        }
    }

    fn sift(numbers: &Numbers, brackets: &mut [Bracket<Self>]) {
        sift_through(&numbers.integers, brackets);
    }
}

impl Exact for f64 {
    fn from_number(number: Number) -> Self {
        number.roughly()
    }

    fn sift(numbers: &Numbers, brackets: &mut [Bracket<Self>]) {
        let integers: Vec<_> = numbers.integers.iter().map(|&integer| integer as f64).collect();
        sift_through(&numbers.reals, brackets);
        sift_through(&integers, brackets);
    }
}

/// For long integers among reals. Integers that have the same nearest double are told apart by
/// the second field.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Mixed {
    nearest: f64,
    whole_part: i128,
}

impl Value for Mixed {
    const LEAST: Self = Self { nearest: f64::NEG_INFINITY, whole_part: i128::MIN };
    const GREATEST: Self = Self { nearest: f64::INFINITY, whole_part: i128::MAX };

    fn text(self) -> String {
        match i64::try_from(self.whole_part) {
            Ok(integer) if self.nearest.fract() == 0.0 => integer.text(),
            _ => self.nearest.text(),
        }
    }
}

impl Exact for Mixed {
    fn from_number(number: Number) -> Self {
        match number {
            Number::Integer(integer) => {
                Self { nearest: integer as f64, whole_part: integer.into() }
            }
            Number::Real(real) => Self { nearest: real, whole_part: real as i128 },
        }
    }

    fn sift(numbers: &Numbers, brackets: &mut [Bracket<Self>]) {
        let values: Vec<_> = numbers.iter().map(Self::from_number).collect();
        sift_through(&values, brackets);
    }
}
