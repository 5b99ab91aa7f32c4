//! The quantiles of a group, however many messages it would fill.
//!
//! The library narrows each wanted position down to values that fit one message, and only those are sent.

use super::store::{Group, Store};
use super::{Client, Connection};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::number::{Number, Numbers};
use crate::proto::ComputeRanksRequest;
use crate::proto::compute_ranks_request::QuantileMethod;
use crate::rank::quantile::{Share, quantiles};
use crate::rank::select::{self, Bracket, Value};

/// The most values that one bracket keeps.
const ROOM: usize = 1 << 19;

pub(in crate::cli) struct Quantiles<'a> {
    pub connection: &'a Connection,
    pub shares: &'a [String],
    pub method: QuantileMethod,
    pub batch_size: usize,
}

/// A type that holds every value of a group exactly.
trait Kind: Value {
    fn of(number: Number) -> Self;

    /// Nothing where no message can hold them.
    fn request(values: &[Self]) -> Option<ComputeRanksRequest>;

    fn parts(numbers: &Numbers, mut take: impl FnMut(&[Self])) {
        take(&numbers.iter().map(Self::of).collect::<Vec<_>>());
    }
}

impl Kind for i64 {
    fn of(number: Number) -> Self {
        if let Number::Integer(integer) = number {
            integer
        } else {
            unreachable!("the group has no reals")
        }
    }

    fn request(values: &[Self]) -> Option<ComputeRanksRequest> {
        Some(ComputeRanksRequest { values: values.to_vec(), ..Default::default() })
    }

    fn parts(numbers: &Numbers, mut take: impl FnMut(&[Self])) {
        take(&numbers.integers);
    }
}

impl Kind for f64 {
    fn of(number: Number) -> Self {
        number.roughly()
    }

    fn request(values: &[Self]) -> Option<ComputeRanksRequest> {
        Some(ComputeRanksRequest { real_values: values.to_vec(), ..Default::default() })
    }

    fn parts(numbers: &Numbers, mut take: impl FnMut(&[Self])) {
        take(&numbers.reals);
        take(&numbers.integers.iter().map(|&integer| integer as f64).collect::<Vec<_>>());
    }
}

/// For long integers among reals: the nearest double, and then any integer itself.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Mixed(f64, i128);

impl Value for Mixed {
    const ENDS: [Self; 2] = [Self(f64::NEG_INFINITY, i128::MIN), Self(f64::INFINITY, i128::MAX)];

    fn text(self) -> String {
        i64::try_from(self.1)
            .ok()
            .filter(|_| self.0.fract() == 0.0)
            .map_or_else(|| self.0.text(), Value::text)
    }
}

impl Kind for Mixed {
    fn of(number: Number) -> Self {
        match number {
            Number::Integer(integer) => Self(integer as f64, integer.into()),
            Number::Real(real) => Self(real, real as i128),
        }
    }

    fn request(_: &[Self]) -> Option<ComputeRanksRequest> {
        None
    }
}

impl Quantiles<'_> {
    pub fn of(&self, store: &Store, group: &Group) -> Outcome<Vec<String>> {
        match (group.has_reals, group.has_long_integers) {
            (false, _) => self.of_kind::<i64>(store, group),
            (true, false) => self.of_kind::<f64>(store, group),
            (true, true) => self.of_kind::<Mixed>(store, group),
        }
    }

    fn ask(
        &self,
        request: ComputeRanksRequest,
        shares: Vec<String>,
        method: QuantileMethod,
    ) -> Outcome<Vec<String>> {
        let request =
            ComputeRanksRequest { quantiles: shares, quantile_method: method.into(), ..request };
        Ok(self.connection.call(Client::compute_ranks, &request)?.quantiles)
    }

    fn of_kind<T: Kind>(&self, store: &Store, group: &Group) -> Outcome<Vec<String>> {
        let room = self.batch_size.min(ROOM);
        let replay = |take: &mut dyn FnMut(&[T])| {
            store.replay(group, |numbers| {
                T::parts(numbers, &mut *take);
                Ok(())
            })
        };
        if group.count <= room {
            let mut values = Vec::with_capacity(group.count);
            replay(&mut |more| values.extend(more))?;
            if let Some(request) = T::request(&values) {
                return self.ask(request, self.shares.to_vec(), self.method);
            }
        }
        let pass = |brackets: &mut [Bracket<T>]| {
            replay(&mut |values| brackets.iter_mut().for_each(|bracket| bracket.sift(values)))
        };
        let pick = |mut values: Vec<T>, positions: &[usize]| {
            // A share a little short of a position's end has that position as its nearest rank.
            let share = |&position: &usize| {
                format!("{}e-9", (2 * position as u64 + 1) * 500_000_000 / values.len() as u64)
            };
            match T::request(&values) {
                Some(request) => self.ask(
                    request,
                    positions.iter().map(share).collect(),
                    QuantileMethod::InvertedCdf,
                ),
                None => Ok(select::in_place(&mut values, 0, positions, &|| Ok(()))?),
            }
        };
        let shares: Vec<_> = self
            .shares
            .iter()
            .map(|share| Share::parse(share, "--quantiles"))
            .collect::<Result<_, _>>()?;
        let find = |positions: &[usize]| {
            select::in_passes((positions, group.count, &[]), room, pass, pick)
        };
        quantiles::<Failure>(
            &shares,
            self.method.of_solver().unwrap_or_default(),
            group.count,
            || Ok(()),
            find,
        )
    }
}
