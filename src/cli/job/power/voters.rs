//! The voters, and how an option names some of them.

use std::collections::BTreeMap;

use crate::cli::document::colour::Colour;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::error::quoted;

/// An error lists this many of the names that there are.
const MAX_NAMES_SHOWN: usize = 12;

/// Each list here has one entry for each row of voters, or is empty.
#[derive(Clone, Default)]
pub(super) struct Voters {
    pub names: Vec<String>,
    /// One list for all quotas, or one for each. These are never empty.
    pub weights: Vec<Vec<String>>,
    /// Likewise for somebody else's plan, if there is one.
    pub compared: Vec<Vec<String>>,
    /// The columns that further rules count, by the headers that those give.
    pub rule_weights: BTreeMap<String, RuleWeights>,
    pub populations: Vec<String>,
    pub headcounts: Vec<u32>,
    pub blocs: Vec<String>,
    pub colours: Vec<Option<Colour>>,
    /// For each voter that was joined to others, its own name and that of the whole.
    pub joined: Vec<(String, String)>,
    /// Whether the populations stand in for votes that the board does not have yet.
    pub is_census: bool,
    /// Whether the votes are percentages, so that an option may write one with its sign.
    pub are_percentages: bool,
}

#[derive(Clone)]
pub(super) enum RuleWeights {
    /// The rule counts the list of votes at this place, and so follows any change to that.
    Votes(usize),
    Own(Vec<String>),
}

impl Voters {
    pub fn weights_of_rule(&self, header: &str) -> &[String] {
        match &self.rule_weights[header] {
            RuleWeights::Votes(place) => &self.weights[*place],
            RuleWeights::Own(weights) => weights,
        }
    }

    /// Whether a further rule counts something other than votes or heads.
    pub fn has_other_weights(&self) -> bool {
        self.rule_weights.values().any(|weights| matches!(weights, RuleWeights::Own(_)))
    }

    pub fn rows(&self) -> usize {
        self.weights[0].len()
    }

    /// The rows, with each counted as often as its headcount says.
    pub fn members(&self) -> u64 {
        if self.headcounts.is_empty() {
            return self.rows() as u64;
        }
        self.headcounts.iter().copied().map(u64::from).sum()
    }

    /// The votes under the quota at this place.
    pub fn weights_at(&self, place: usize) -> &[String] {
        self.weights.get(place).unwrap_or(&self.weights[0])
    }

    pub fn compared_at(&self, place: usize) -> Option<&Vec<String>> {
        self.compared.get(place).or(self.compared.first())
    }

    /// The voter of this name, in any case. Voters without names go by their positions from 1.
    pub fn find(&self, name: &str, option: Opt) -> Outcome<Option<usize>> {
        let name = name.trim();
        let lower_case = name.to_lowercase();
        let mut found = self.all_whose_name(|other| other == name);
        if found.is_empty() {
            found = self.all_whose_name(|other| other.to_lowercase() == lower_case);
        }
        if found.is_empty()
            && let Some(whole) = self.joined_into(name)
        {
            found = self.all_whose_name(|other| other == whole);
        }
        match found[..] {
            [] => Ok(self.nameless_at(name)),
            [only] => Ok(Some(only)),
            _ => {
                let cause = format!("several voters are called {}", quoted(name));
                let suggestion =
                    Suggestion::option(Opt::SumBy).when("they are rows of one holder in a table");
                Err(Message::invalid(option, cause).suggest(suggestion).into())
            }
        }
    }

    /// The name of the voter that one with this name has become a part of.
    pub fn joined_into(&self, name: &str) -> Option<&str> {
        let lower_case = name.trim().to_lowercase();
        let found = self.joined.iter().find(|(part, _)| part.to_lowercase() == lower_case);
        found.map(|(_, whole)| whole.as_str())
    }

    fn all_whose_name(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.names.len()).filter(|&voter| is_wanted(&self.names[voter])).collect()
    }

    fn nameless_at(&self, position: &str) -> Option<usize> {
        let voter = position.parse::<usize>().ok()?.checked_sub(1)?;
        let is_nameless = self.names.get(voter).is_none_or(String::is_empty);
        (voter < self.rows() && is_nameless).then_some(voter)
    }

    /// Like [`Self::find`], where there must be such a voter.
    pub fn position(&self, name: &str, option: Opt) -> Outcome<usize> {
        self.find(name, option)?.ok_or_else(|| self.no_such_voter(name, option))
    }

    pub fn no_such_voter(&self, name: &str, option: Opt) -> Failure {
        let shown = self.names.iter().take(MAX_NAMES_SHOWN).map(|name| quoted(name));
        let shown = shown.collect::<Vec<_>>().join(", ");
        let hint = match self.names.len() {
            0 => "without names, give a position from 1".to_owned(),
            1..=MAX_NAMES_SHOWN => format!("there are {shown}"),
            _ => format!("there are {shown}, ..."),
        };
        let cause = format!("no voter is called {}; {hint}", quoted(name.trim()));
        Message::error(Code::UnknownVoter, cause).about(option).into()
    }

    /// Two or more different voters, from names between commas.
    pub fn group(&self, list: &str, option: Opt) -> Outcome<Vec<usize>> {
        let group = self.named_in(list, option)?;
        if group.len() < 2 && !self.is_one_name(list) {
            let cause = format!("{} are joined already, and are one voter", quoted(list));
            return Err(Message::invalid(option, cause).into());
        }
        if group.len() < 2 {
            let cause = "name two or more voters, with commas between them";
            return Err(Message::invalid(option, cause).into());
        }
        Ok(group)
    }

    /// One or more different voters, from names between commas. Parts of a joined voter count once.
    pub fn named_in(&self, list: &str, option: Opt) -> Outcome<Vec<usize>> {
        let mut group = Vec::new();
        for name in self.split_names(list) {
            let voter = self.position(&name, option)?;
            if !group.contains(&voter) {
                group.push(voter);
            } else if self.joined_into(&name).is_none() {
                let cause = format!("{} is named twice", quoted(&name));
                return Err(Message::invalid(option, cause).into());
            }
        }
        Ok(group)
    }

    /// Whether a list has only one name in it.
    pub fn is_one_name(&self, list: &str) -> bool {
        self.split_names(list).len() == 1
    }

    /// Splits at commas, except where the longest run of pieces is itself a name: "Korea, South".
    fn split_names(&self, list: &str) -> Vec<String> {
        let pieces: Vec<_> = list.split(',').collect();
        let mut rest = pieces.as_slice();
        let mut names = Vec::new();
        while !rest.is_empty() {
            let is_a_name = |&length: &usize| {
                let joined = rest[..length].join(",");
                let parts = self.joined.iter().map(|(part, _)| part);
                self.names.iter().chain(parts).any(|name| name == joined.trim())
            };
            let length = (2..=rest.len()).rfind(is_a_name).unwrap_or(1);
            names.push(rest[..length].join(","));
            rest = &rest[length..];
        }
        names
    }
}
