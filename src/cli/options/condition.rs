//! A condition on a column, such as `year>=2030`.

use std::cmp::Ordering;
use std::fmt::{self, Display};

#[derive(Debug, Clone, PartialEq)]
pub(in crate::cli) struct Condition {
    pub column: String,
    pub relation: Relation,
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Relation {
    fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    pub fn is_ordered(self) -> bool {
        !matches!(self, Self::Equal | Self::Unequal)
    }

    /// Whether it holds where a cell compares with the value like this.
    #[inline(always)]
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

impl Condition {
    /// The first "=" belongs to the relation, so a header or a value may hold "<": `size=<5`.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const ADVICE: &str = "write COLUMN=VALUE, or use !=, <, <=, > or >=";
        let last = text.find('=').or(text.find(['<', '>'])).ok_or(ADVICE)?;
        let (left, value) = text.split_at(last + 1);

        let longest_first = {
            use Relation::*;
            [Unequal, AtMost, AtLeast, Equal, Less, Greater]
        };
        for relation in longest_first {
            let Some(column) = left.strip_suffix(relation.symbol()) else { continue };
            if relation.is_ordered() && value.trim().is_empty() {
                return Err("give a value to compare with");
            }
            return Ok(Self { column: column.trim().into(), relation, value: value.trim().into() });
        }
        Err(ADVICE)
    }
}

impl Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}{}", self.column, self.relation.symbol(), self.value)
    }
}
