//! What a declaration says about one option, and the macro that turns declarations into types.

use std::any::TypeId;

use clap::builder::ValueParser;
use clap::{Arg, ArgAction, ArgMatches};

const COMMON_OPTIONS: &str = "Options";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(in crate::cli) enum Subcommand {
    #[default]
    Power,
    Rank,
    Split,
    Web,
}

/// How often an option is given.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::cli) enum Arity {
    #[default]
    Switch,
    Once,
    Repeated,
}

/// All that is known about one option. `Id` is the type that names the others.
pub(in crate::cli) struct Declaration<Id: 'static> {
    /// With its dashes. A positional argument has its placeholder instead.
    pub flag: &'static str,
    /// Its name on the page. The page accepts no option without one.
    pub label: Option<&'static str>,
    /// The fields of the request that it fills, so that a server's error can name the option.
    pub fields: &'static [&'static str],
    /// It has no effect without one option of each list. A list of which the subcommand has no
    /// option does not apply.
    pub needs: Vec<&'static [Id]>,
    pub excludes: Vec<Id>,
    pub subcommands: &'static [Subcommand],
    pub section: &'static str,
    pub arity: Arity,
    is_common: bool,
    arg: Arg,
}

/// Starts the declaration of a flag such as `--quota`, or of a positional argument such as `FILE`.
pub(super) fn flag<Id>(flag: &'static str) -> Declaration<Id> {
    Declaration {
        flag,
        label: None,
        fields: &[],
        needs: Vec::new(),
        excludes: Vec::new(),
        subcommands: &[],
        section: "",
        arity: Arity::Switch,
        is_common: false,
        arg: Arg::new(flag).long(flag.strip_prefix("--")),
    }
}

impl<Id: Copy> Declaration<Id> {
    pub(super) fn takes(self, placeholder: &'static str, parser: impl Into<ValueParser>) -> Self {
        self.configure(|arg| arg.value_name(placeholder).value_parser(parser.into()))
    }

    /// Takes several values with commas between them.
    pub(super) fn takes_list(self, parser: impl Into<ValueParser>) -> Self {
        self.takes("LIST", parser).configure(|arg| arg.value_delimiter(','))
    }

    /// Its value may start with a minus sign.
    pub(super) fn signed(self) -> Self {
        self.configure(|arg| arg.allow_hyphen_values(true))
    }

    /// It may stand before the subcommand too.
    pub(super) fn global(self) -> Self {
        self.configure(|arg| arg.global(true))
    }

    pub(super) fn env(self, variable: &'static str) -> Self {
        self.configure(|arg| arg.env(variable))
    }

    pub(super) fn configure(self, change: impl FnOnce(Arg) -> Arg) -> Self {
        Self { arg: change(self.arg), ..self }
    }

    /// `-h` lists it.
    pub(super) fn common(self) -> Self {
        Self { is_common: true, ..self }
    }

    pub(super) fn label(self, label: &'static str) -> Self {
        Self { label: Some(label), ..self }
    }

    pub(super) fn fills(self, fields: &'static [&'static str]) -> Self {
        Self { fields, ..self }
    }

    pub(super) fn needs(mut self, one_of: &'static [Id]) -> Self {
        self.needs.push(one_of);
        self
    }

    pub(super) fn excludes(mut self, others: &[Id]) -> Self {
        self.excludes.extend(others);
        self
    }

    /// Only these subcommands have it, of all those in its section.
    pub(super) fn only(self, subcommands: &'static [Subcommand]) -> Self {
        Self { subcommands, ..self }
    }

    /// Adds what follows from the place of the declaration and the type of its field.
    pub(super) fn finish<F: Field>(
        mut self,
        help: &'static str,
        section: &'static str,
        subcommands: &'static [Subcommand],
    ) -> Self {
        if self.subcommands.is_empty() {
            self.subcommands = subcommands;
        }
        self.section = section;
        self.arity = F::ARITY;
        self.arg = self.arg.help(help.trim()).action(match F::ARITY {
            Arity::Switch => ArgAction::SetTrue,
            Arity::Once => ArgAction::Set,
            Arity::Repeated => ArgAction::Append,
        });
        debug_assert!(
            F::ARITY == Arity::Switch
                || self.arg.get_value_parser().type_id() == TypeId::of::<F::Value>(),
            "the parser of {} gives another type than its field holds",
            self.flag
        );
        self
    }

    pub fn is_positional(&self) -> bool {
        self.arg.is_positional()
    }

    pub fn is_list(&self) -> bool {
        self.arg.get_value_delimiter().is_some()
    }

    pub fn names_a_column(&self) -> bool {
        self.arg.get_value_names().is_some_and(|names| names == ["COLUMN"])
    }

    pub fn has_choices(&self) -> bool {
        self.arity != Arity::Switch && !self.arg.get_possible_values().is_empty()
    }

    pub(super) fn arg(&self) -> Arg {
        let arg = self.arg.clone();
        if self.is_positional() {
            arg
        } else if self.is_common {
            arg.help_heading(COMMON_OPTIONS)
        } else {
            arg.help_heading(self.section).hide_short_help(true)
        }
    }
}

/// A type that holds an option's value.
pub(super) trait Field {
    type Value: 'static;
    const ARITY: Arity;

    fn from_matches(matches: &ArgMatches, flag: &str) -> Self;
}

impl Field for bool {
    type Value = Self;
    const ARITY: Arity = Arity::Switch;

    fn from_matches(matches: &ArgMatches, flag: &str) -> Self {
        matches.get_flag(flag)
    }
}

impl<T: Clone + Send + Sync + 'static> Field for Option<T> {
    type Value = T;
    const ARITY: Arity = Arity::Once;

    fn from_matches(matches: &ArgMatches, flag: &str) -> Self {
        matches.get_one(flag).cloned()
    }
}

impl<T: Clone + Send + Sync + 'static> Field for Vec<T> {
    type Value = T;
    const ARITY: Arity = Arity::Repeated;

    fn from_matches(matches: &ArgMatches, flag: &str) -> Self {
        matches.get_many(flag).into_iter().flatten().cloned().collect()
    }
}

/// Makes the enum `Opt` and the struct `Options` from sections of declarations. An option's doc
/// comment is its help.
macro_rules! declare_options {
    ($(
        $section:expr, for $subcommands:expr => {$(
            $(#[doc = $help:literal])+
            $id:ident($field:ident: $type:ty) = $declaration:expr;
        )+}
    )+) => {
        /// Names an option.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(in crate::cli) enum Opt {
            $($($id,)+)+
        }

        /// The value of every option. Those that the subcommand does not have are unset.
        #[derive(Debug, Clone, Default)]
        pub(in crate::cli) struct Options {
            pub subcommand: Subcommand,
            /// The options on the command line, in order, each with its value as it was written.
            pub given: Vec<(Opt, Option<String>)>,
            $($(pub $field: $type,)+)+
        }

        impl Opt {
            pub const ALL: &[Self] = &[$($(Self::$id,)+)+];

            pub fn declaration(self) -> &'static Declaration<Self> {
                static ALL: LazyLock<Vec<Declaration<Opt>>> = LazyLock::new(|| vec![$($(
                    $declaration.finish::<$type>(concat!($($help),+), $section, $subcommands),
                )+)+]);
                &ALL[self as usize]
            }
        }

        impl Options {
            pub(super) fn unset(&mut self, option: Opt) {
                match option {
                    $($(Opt::$id => self.$field = Default::default(),)+)+
                }
            }

            /// Takes one option's value from what clap has parsed.
            pub(super) fn take(&mut self, option: Opt, matches: &clap::ArgMatches) {
                let flag = option.declaration().flag;
                match option {
                    $($(Opt::$id => self.$field = Field::from_matches(matches, flag),)+)+
                }
            }
        }
    };
}

pub(super) use declare_options;
