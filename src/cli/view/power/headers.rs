//! The file's own words for its members and their votes.

use crate::cli::text::capitalised;

/// Words of a header which say that the votes are owned, and not won or allotted.
const HOLDINGS: &str = "stake stakes staked shares holding holdings holder holders shareholder \
    shareholders validator validators token tokens balance hashrate blocks";

/// The headers of the input's columns, where it has them.
#[derive(Clone, Default)]
pub(in crate::cli) struct Headers {
    pub names: Option<String>,
    pub votes: Option<String>,
    pub populations: Option<String>,
}

impl Headers {
    pub(super) fn names_header(&self) -> String {
        for_people(self.names.as_deref(), "Member")
    }

    pub(super) fn votes_header(&self) -> String {
        for_people(self.votes.as_deref(), "Votes")
    }

    pub(super) fn populations_header(&self) -> String {
        for_people(self.populations.as_deref(), "Population")
    }

    /// What the weights count: "seats" for a column headed "Seats 2031", and else "votes".
    pub(super) fn unit(&self) -> &'static str {
        let units = ["seats", "mandates", "members", "delegates", "shares", "stake", "tokens"];
        let is_named = |unit: &&str| words(&self.votes).any(|word| word == *unit);
        match units.into_iter().find(is_named) {
            Some(unit) => unit,
            None if self.votes.is_none() || words(&self.votes).any(|it| it.starts_with("vot")) => {
                "votes"
            }
            None => "total",
        }
    }

    /// A party's share of the seats is not its vote share.
    pub(super) fn share_name(&self) -> String {
        match self.unit() {
            "votes" => "vote share".to_owned(),
            unit => format!("share of the {unit}"),
        }
    }

    pub(super) fn are_holdings(&self) -> bool {
        let mut words = words(&self.votes).chain(words(&self.names));
        words.any(|word| HOLDINGS.split(' ').any(|known| known == word))
    }
}

fn words(header: &Option<String>) -> impl Iterator<Item = String> {
    header.iter().flat_map(|text| text.split(|c: char| !c.is_alphabetic())).map(str::to_lowercase)
}

fn for_people(header: Option<&str>, usual: &str) -> String {
    header.map_or(usual.to_owned(), |header| capitalised(&header.replace('_', " ")))
}
