//! A math-library table with the bounds that were measured.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ulpc_math::catalogue::Evidence;
use ulpc_math::contract::{CORRECTLY_ROUNDED, Rounding};
use ulpc_math::library::{Entry, Library, Symbol};
use ulpc_verify::audit::{Finding, Report};

use super::text::rounded_up;

pub fn table(report: &Report) -> Result<String> {
    let file = report.findings.iter().find_map(|finding| finding.claim.library.as_deref());
    let file =
        Path::new(file.context("--table describes a library, and these findings are of a kernel")?);
    let mut entries = Vec::new();
    for finding in &report.findings {
        match entry(finding) {
            Some(entry) => entries.push(entry),
            None => eprintln!(
                "warning: the table leaves out {}, for which no bound was found",
                finding.claim.implementation
            ),
        }
    }
    ensure!(!entries.is_empty(), "no bound was found, so there is no table to write");
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let library = Library {
        name: name.split(".so").next().unwrap_or_default().into(),
        file: Some(
            if file.is_file() { std::path::absolute(file)? } else { file.into() }
                .display()
                .to_string(),
        ),
        entries,
        ..Default::default()
    };
    Ok(library.to_toml())
}

fn entry(finding: &Finding) -> Option<Entry> {
    let Finding { claim, evidence, tally, .. } = finding;
    let (ulps, domain) = match tally.nearest_wild {
        [None, None] => (tally.worst_ulps(), claim.domain.clone()),
        _ => (tally.worst_tame.0, Some(vec![finding.tame_domain()?])),
    };
    // The errors were measured from the results of another direction.
    if claim.rounding != Rounding::Nearest && tally.misrounded > 0 {
        return None;
    }
    // The margin is for the oracle's own error.
    let measured = if tally.misrounded == 0 {
        CORRECTLY_ROUNDED
    } else {
        rounded_up(ulps.max(CORRECTLY_ROUNDED) + 1e-5)
    };
    let bound = match claim.bound {
        // A sample can show that a stated bound is too low, but not that it is too high.
        stated if *evidence != Evidence::Exhaustive => measured.max(stated.unwrap_or(1.0)),
        Some(stated) if ulps <= stated && !claim.is_correct_rounding() => measured.min(stated),
        _ => measured,
    };
    Some(Entry {
        functions: vec![claim.function],
        format: claim.format,
        bound: Some(bound),
        absolute_bound: claim.absolute_bound,
        domain,
        rounding: claim.rounding,
        denormals: claim.denormals,
        source: format!("ulpc verify, {evidence}, on {} inputs", tally.inputs),
        symbols: vec![Symbol::plain(&claim.implementation, claim.lanes, claim.features.clone())],
    })
}
