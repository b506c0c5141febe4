//! The outcome of a run, which is also its JSON.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use ulpc_math::Interval;
use ulpc_math::catalogue::Evidence;

use super::{Axis, Claim, Tally};

const VERSION: u32 = 1;

/// One of `count` parts of a run, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse);
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("write I/N with I from 1 to N, as in 2/8")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub claim: Claim,
    pub evidence: Evidence,
    /// Whether the bound held. A kernel must keep the promises too.
    pub holds: bool,
    #[serde(flatten)]
    pub tally: Tally,
}

impl Finding {
    pub(super) fn new(claim: Claim, evidence: Evidence, mut tally: Tally) -> Self {
        tally.worst = tally
            .worst
            .map(|worst| if worst.ulps.0 > 0.0 { worst.confirmed(&claim) } else { worst });
        let is_within = match claim.is_correct_rounding() && claim.absolute_bound.is_none() {
            true => tally.misrounded == 0,
            false => !claim.is_exceeded_by(tally.worst_ulps()),
        };
        let holds = is_within && (claim.library.is_some() || tally.broken_promises.is_empty());
        Self { claim, evidence, holds, tally }
    }

    /// For a function that was swept and has wild results: the interval between them.
    pub fn tame_domain(&self) -> Option<Interval> {
        let (Claim { format, function, domain, .. }, nearest) =
            (&self.claim, &self.tally.nearest_wild);
        let [below, above] =
            nearest.each_ref().map(|row| row.as_ref().and_then(|row| row.0.first().copied()));
        let stated = domain.as_ref().map_or(Interval::within(f64::INFINITY), |domain| domain[0]);
        let after = |x: f64| format.next_up(x);
        let tame = Interval::new(
            below.map_or(stated.low, after),
            above.map_or(stated.high, |x| -after(-x)),
        );
        (self.evidence == Evidence::Exhaustive
            && function.arity() == 1
            && below.or(above).is_some()
            && tame.low <= tame.high)
            .then_some(tame)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    version: u32,
    pub shard: Shard,
    /// Of each function.
    samples: Vec<String>,
    pub findings: Vec<Finding>,
}

impl Report {
    pub(super) fn new(shard: Shard, samples: Vec<String>, findings: Vec<Finding>) -> Self {
        Self { version: VERSION, shard, samples, findings }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let report: Self = serde_json::from_str(text)?;
        ensure!(
            report.version == VERSION,
            "its version is {}, and this ulpc reads {VERSION}",
            report.version
        );
        for Finding { claim, tally, .. } in &report.findings {
            let arity = claim.function.arity();
            let mut witnesses = tally.worst.iter().chain(tally.broken_promises.values());
            let is_sound = ulpc_math::recipes::Recipe::of(claim.function).is_some()
                && tally.profile.len() == Axis::BINS
                && claim.domain.as_ref().is_none_or(|domain| domain.len() == arity)
                && witnesses.all(|witness| {
                    [&witness.input, &witness.result, &witness.right].map(|row| row.0.len())
                        == [arity, 1, 1]
                });
            ensure!(is_sound, "its finding for {claim} is damaged");
        }
        Ok(report)
    }

    /// The whole run, from each of its shards with a name for messages.
    pub fn merge(mut shards: Vec<(String, Self)>) -> Result<Self> {
        shards.sort_by_key(|(_, report)| report.shard.index);
        let claims = |report: &Self| {
            Vec::from_iter(report.findings.iter().map(|finding| finding.claim.clone()))
        };
        let (first_name, first) = &shards[0];
        for ((name, report), index) in shards.iter().zip(1..) {
            let is_of_the_run = (report.shard.count, &report.samples, claims(report))
                == (first.shard.count, &first.samples, claims(first));
            ensure!(is_of_the_run, "{name} and {first_name} are from different runs");
            ensure!(report.shard.index >= index, "{name} repeats shard {}", report.shard);
            ensure!(
                report.shard.index == index,
                "shard {} is missing",
                Shard { index, ..first.shard }
            );
        }
        ensure!(
            shards.len() == first.shard.count,
            "shard {} is missing",
            Shard { index: shards.len() + 1, ..first.shard }
        );
        let whole = |(at, finding): (usize, &Finding)| {
            let tallies = shards.iter().map(|(_, report)| report.findings[at].tally.clone());
            Finding::new(
                finding.claim.clone(),
                finding.evidence,
                tallies.fold(Tally::default(), Tally::merge),
            )
        };
        Ok(Self::new(
            Shard::WHOLE,
            first.samples.clone(),
            first.findings.iter().enumerate().map(whole).collect(),
        ))
    }
}
