//! The symbols of a math-library table, each with what its entry states.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ulpc_llvm::{Target, find_file};
use ulpc_math::Interval;
use ulpc_math::contract::{Contract, Denormals};
use ulpc_math::library::{Entry, Family, Library};
use ulpc_math::recipes::Recipe;
use ulpc_verify::audit::{Claim, Subject};

use super::Arguments;
use super::subjects::SubjectFlags;
use crate::usage_error;

impl Arguments {
    /// Those that were asked for and that this CPU can call. It warns of the others.
    pub(super) fn subjects_in(&self, table: &Library) -> Result<Vec<Subject>> {
        ensure!(
            table.target == Family::Cpu,
            "{} is a library for a GPU, and only a CPU's can be run",
            table.name
        );
        let ((library, name), host) =
            (SubjectFlags::open(self.file_of(table)?)?, Target::native()?);
        let (mut subjects, mut uncallable) = (Vec::new(), 0);
        let entries = table
            .entries
            .iter()
            .filter(|entry| self.format.is_none_or(|format| format == entry.format));
        let functions = entries
            .flat_map(|entry| entry.functions.iter().map(move |&function| (entry, function)));
        for (entry, function) in functions.filter(|&(_, own)| {
            Recipe::of(own).is_some() && self.function.is_none_or(|function| function == own)
        }) {
            let contract = self.subject.contract(function, entry.format)?;
            if contract.asked_at.is_some()
                || contract.denormals != Denormals::Ieee
                || contract.reproducible
            {
                return Err(usage_error(
                    "a table states its own terms; of the contract's flags, only --domain applies",
                ));
            }
            let domain = common_domain(entry, contract);
            if domain.iter().flatten().any(|interval| interval.low > interval.high) {
                continue;
            }
            for symbol in entry.symbols.iter().map(|symbol| table.named_for(function, symbol)) {
                if !symbol.features.iter().all(|feature| host.has(feature)) {
                    uncallable += 1;
                    continue;
                }
                let &Entry { format, bound, absolute_bound, rounding, denormals, .. } = entry;
                let claim = Claim {
                    function,
                    format,
                    implementation: symbol.name,
                    library: Some(name.clone()),
                    lanes: symbol.lanes,
                    features: symbol.features,
                    bound,
                    absolute_bound,
                    rounding,
                    denormals,
                    domain: domain.clone(),
                };
                subjects.push(Subject::symbol(&library, claim)?);
            }
        }
        ensure!(!subjects.is_empty(), "{} has no such function that this CPU can call", table.name);
        if uncallable > 0 {
            eprintln!(
                "warning: this CPU lacks the features for {uncallable} of the symbols, which are not checked"
            );
        }
        Ok(subjects)
    }

    fn file_of(&self, table: &Library) -> Result<PathBuf> {
        if let Some(file) = &self.subject.library {
            return Ok(file.into());
        }
        let name = table.file.as_deref().or((table.name == "libm").then_some("libm.so.6"));
        let name = name.with_context(|| {
            format!("the table of {} names no shared library; give one with --library", table.name)
        })?;
        // The loader has places of its own.
        let by_loader = |cause| {
            if self.library_path.is_empty() {
                Ok(name.into())
            } else {
                Err(anyhow::Error::msg(cause))
            }
        };
        find_file(name, &self.library_path).or_else(by_loader)
    }
}

/// Its ends are values of the entry's format.
fn common_domain(entry: &Entry, contract: Contract) -> Option<Vec<Interval>> {
    let inward = |stated: Interval| {
        let (Interval { low, high }, format) = (stated.rounded_outward(entry.format), entry.format);
        Interval::new(
            if low < stated.low { format.next_up(low) } else { low },
            if high > stated.high { -format.next_up(-high) } else { high },
        )
    };
    let stated = entry.stated_domain().map(|domain| domain.into_iter().map(inward).collect());
    let both = |a: Vec<Interval>, b: Vec<Interval>| {
        a.into_iter().zip(b).map(|(a, b)| a.intersection(b)).collect()
    };
    stated.into_iter().chain(contract.domain).reduce(both)
}
