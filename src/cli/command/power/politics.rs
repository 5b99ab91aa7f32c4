//! The flags that name voters: changes to the body, rivals, blocs and coalitions.

use super::body::Body;
use super::flags::Politics;
use crate::budget::Limits;
use crate::cli::console;
use crate::cli::failure::{Failure, Outcome};
use crate::decimal::{Decimal, Scaled, write_short};
use crate::error::quoted;
use crate::proto::{CoalitionQuery, ComputePowerRequest, Rivals};

type Request = ComputePowerRequest;

/// The voter of this name, in any case. Voters without names go by their positions from 1.
fn find(request: &Request, name: &str, flag: &str) -> Outcome<Option<usize>> {
    let (name, names) = (name.trim(), &request.names);
    let called = |is: &dyn Fn(&String) -> bool| {
        (0..names.len()).filter(|&i| is(&names[i])).collect::<Vec<_>>()
    };
    let exactly = Some(called(&|other| other == name)).filter(|found| !found.is_empty());
    match exactly.unwrap_or_else(|| called(&|other| other.to_lowercase() == name.to_lowercase()))[..]
    {
        [] => {
            Ok(name.parse().ok().and_then(|place: usize| place.checked_sub(1)).filter(|&i| {
                i < request.weights.len() && names.get(i).is_none_or(String::is_empty)
            }))
        }
        [only] => Ok(Some(only)),
        _ => Err(Failure::input(format!(
            "{flag}: several voters are called {}; --sum-by adds them up",
            quoted(name)
        ))),
    }
}

fn position(request: &Request, name: &str, flag: &str) -> Outcome<usize> {
    find(request, name, flag)?.ok_or_else(|| {
        let known: Vec<_> = request.names.iter().take(12).map(|name| quoted(name)).collect();
        let hint = if known.is_empty() {
            "without names, give a position from 1".to_owned()
        } else {
            format!("there are {}", known.join(", "))
        };
        let more = if request.names.len() > known.len() { ", ..." } else { "" };
        Failure::input(format!("{flag}: no voter is called {}; {hint}{more}", quoted(name.trim())))
    })
}

/// Two or more different voters, from names between commas. A name may have commas of its own.
fn group(request: &Request, list: &str, flag: &str) -> Outcome<Vec<usize>> {
    let (pieces, mut voters, mut start) = (list.split(',').collect::<Vec<_>>(), Vec::new(), 0);
    while start < pieces.len() {
        let is_known = |&end: &usize| {
            request.names.iter().any(|name| name == pieces[start..end].join(",").trim())
        };
        let end = (start + 2..=pieces.len()).rfind(is_known).unwrap_or(start + 1);
        let (name, earlier) = (pieces[start..end].join(","), voters.len());
        voters.push(position(request, &name, flag)?);
        if voters[..earlier].contains(&voters[earlier]) {
            return Err(Failure::input(format!("{flag}: {} is named twice", quoted(&name))));
        }
        start = end;
    }
    Some(voters).filter(|voters| voters.len() > 1).ok_or_else(|| {
        Failure::input(format!("{flag} takes two or more names, with commas between"))
    })
}

fn lists_weights(request: &Request) -> bool {
    let rules =
        request.also_required.iter().chain(request.alternatives.iter().flat_map(|way| &way.rules));
    rules.into_iter().any(|rule| !rule.weights.is_empty())
}

fn add_voter(request: &mut Request, name: String, weight: String, flag: &str) -> Outcome<()> {
    if lists_weights(request) {
        return Err(Failure::input(format!(
            "{flag}: {} is new, and has no weight under --and or --or",
            quoted(&name)
        )));
    }
    request.names.resize(request.weights.len(), String::new());
    request.names.push(name);
    request.weights.push(weight);
    request.headcounts.extend(request.headcounts.first().map(|_| 1));
    for goal in request.fairness.iter_mut().filter(|goal| !goal.populations.is_empty()) {
        goal.populations.push(String::new());
    }
    Ok(())
}

/// Turns a row into holders of one size, and one more for what is left.
fn spread(request: &mut Request, (name, holding): &(String, String)) -> Outcome<()> {
    let wrong = |problem: String| Failure::input(format!("--spread: {problem}"));
    let row = position(request, name, "--spread")?;
    let both = Scaled::parse(
        &[request.weights[row].clone(), holding.clone()],
        "weights",
        &Limits::DEFAULT,
    );
    let Scaled { units, places, .. } = both.map_err(|error| wrong(error.to_string()))?;
    let holders = units[0]
        .checked_div(units[1])
        .and_then(|holders| u32::try_from(holders).ok())
        .filter(|&holders| holders > 0);
    let holders = holders.ok_or_else(|| {
        wrong(format!(
            "{} has {}, which cannot be spread in holdings of {holding}",
            quoted(name),
            request.weights[row]
        ))
    })?;
    request.headcounts.resize(request.weights.len(), 1);
    if lists_weights(request) || request.headcounts[row] > 1 {
        return Err(wrong("the row must be one voter, with one list of weights".to_owned()));
    }
    (request.weights[row], request.headcounts[row]) = (holding.clone(), holders);
    match units[0] % units[1] {
        0 => Ok(()),
        rest => {
            add_voter(request, format!("{name} (the rest)"), write_short(rest, places), "--spread")
        }
    }
}

impl Politics {
    /// The request with all of these flags, and with `--set` the one before it.
    pub fn apply(&self, mut request: Request, body: &Body) -> Outcome<(Request, Option<Request>)> {
        self.spread.iter().try_for_each(|setting| spread(&mut request, setting))?;
        let mut before = (!self.set.is_empty()).then(|| request.clone());
        for (name, weight) in &self.set {
            Decimal::parse_non_negative(weight, "--set")?;
            match find(&request, name, "--set")? {
                Some(voter) => request.weights[voter].clone_from(weight),
                None => {
                    console::warning(format_args!(
                        "--set: no voter is called {}, so one is added",
                        quoted(name)
                    ));
                    add_voter(&mut request, name.clone(), weight.clone(), "--set")?;
                }
            }
        }
        for list in &self.never {
            let voters = group(&request, list, "--never")?;
            let among = |most: usize| Rivals {
                voter: voters[0] as u32,
                refuses: voters[1..]
                    .iter()
                    .filter(|&&voter| voter < most)
                    .map(|&voter| voter as u32)
                    .collect(),
            };
            request.rivals.push(among(usize::MAX));
            before
                .iter_mut()
                .filter(|before| voters[0] < before.weights.len())
                .for_each(|before| before.rivals.push(among(before.weights.len())));
        }
        request.blocs.clone_from(&body.blocs);
        if self.bloc_column.is_some() || !self.bloc.is_empty() {
            request.blocs.resize(request.weights.len(), String::new());
        }
        for list in &self.bloc {
            for voter in group(&request, list, "--bloc")? {
                if !std::mem::replace(&mut request.blocs[voter], list.clone()).is_empty() {
                    return Err(Failure::input(format!(
                        "--bloc: a member of {} is in another bloc too",
                        quoted(list)
                    )));
                }
            }
        }
        if self.coalitions || self.most_coalitions.is_some() || !self.with.is_empty() {
            let must_include = self
                .with
                .iter()
                .map(|name| Ok(position(&request, name, "--with")? as u32))
                .collect::<Outcome<_>>()?;
            request.coalitions = Some(CoalitionQuery {
                most: self.most_coalitions.unwrap_or_default(),
                must_include,
            });
        }
        request.indices.extend(self.index.iter().map(|&index| i32::from(index)));
        Ok((request, before))
    }
}
