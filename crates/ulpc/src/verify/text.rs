//! The findings, for people.

use std::fmt::Write;

use ulpc_math::Format;
use ulpc_math::hex;
use ulpc_verify::audit::{Claim, Finding, Report, Shard, Witness};
use ulpc_verify::judge::Promise;

pub fn of(report: &Report) -> String {
    let mut parts =
        Vec::from_iter(report.findings.iter().map(|finding| of_finding(finding, report.shard)));
    if parts.len() > 1 {
        let holding = report.findings.iter().filter(|finding| finding.holds).count();
        parts.push(format!("{holding} of {} hold\n", report.findings.len()));
    }
    parts.join("\n")
}

/// Rounded up, to three decimals or four digits.
pub fn rounded_up(ulps: f64) -> f64 {
    let digits = (3 - ulps.log10().floor().clamp(0.0, 300.0) as i32).clamp(-300, 3);
    let whole = (ulps * 10f64.powi(digits)).ceil();
    format!("{whole}e{}", -digits).parse().unwrap_or(ulps)
}

pub fn error(ulps: f64) -> String {
    match rounded_up(ulps) {
        ulps if ulps.is_infinite() => "infinite".into(),
        ulps if ulps >= 1e6 => format!("{ulps:e} ULP"),
        ulps => format!("{ulps} ULP"),
    }
}

/// In the fewest digits that identify it as an f64, or else as an f32.
pub fn decimal(format: Format, value: f64) -> String {
    if format == Format::F64 { format!("{value:?}") } else { format!("{:?}", value as f32) }
}

fn spelt(format: Format, values: &[f64]) -> String {
    let both = |&value: &f64| match value.is_finite() {
        true => format!("{} ({})", hex(value), decimal(format, value)),
        false => value.to_string(),
    };
    Vec::from_iter(values.iter().map(both)).join(", ")
}

fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

pub fn line(label: &str, text: impl std::fmt::Display) -> String {
    format!("  {label:<16}{text}\n")
}

pub fn of_witness(claim: &Claim, witness: &Witness, indent: &str) -> String {
    let rows =
        [("input", &witness.input), ("result", &witness.result), ("right value", &witness.right)];
    let rows = rows.map(|(label, row)| (label, spelt(claim.format, &row.0)));
    let exact = (
        "exact value",
        witness
            .exact(claim)
            .to_string_radix(10, Some(if claim.format == Format::F64 { 25 } else { 16 })),
    );
    rows.into_iter()
        .chain([exact])
        .map(|(label, text)| line(&format!("{indent}{label}"), text))
        .collect()
}

fn of_finding(finding: &Finding, shard: Shard) -> String {
    let Finding { claim, evidence, holds, tally } = finding;
    let mut text = format!("{claim}\n{}", line("stated", claim.terms()));
    let part = if shard == Shard::WHOLE { evidence.to_string() } else { format!("shard {shard}") };
    text += &line("inputs", format!("{} ({part})", grouped(tally.inputs)));
    text += &line("misrounded", grouped(tally.misrounded));
    let beyond = claim.absolute_bound.map(|bound| format!(", where it is above {bound:e}"));
    text += &line("worst error", error(tally.worst_ulps()) + &beyond.unwrap_or_default());
    text.extend(
        tally
            .worst
            .iter()
            .filter(|worst| worst.ulps.0 > 0.0)
            .map(|worst| of_witness(claim, worst, "  ")),
    );
    if let Some(domain) = finding.tame_domain() {
        text += &line("", format!("on {domain} it is at most {}", error(tally.worst_tame.0)));
    }
    for (promise, witness) in &tally.broken_promises {
        let [input, result, right] = [&witness.input, &witness.result, &witness.right]
            .map(|row| spelt(claim.format, &row.0));
        let (number, other) = match promise {
            Promise::SpecialValues => (1, "not"),
            Promise::Overflow => (2, "not"),
            Promise::ExactPoints => (3, "not"),
            Promise::Sign | Promise::Range => (4, "not"),
            Promise::Symmetry => (4, "but the other sign implies"),
            Promise::OneAnswer => (5, "but beside other lanes"),
        };
        let _ = write!(
            text,
            "{}",
            line(
                &format!("promise {number}"),
                format!("{promise}: {input} gives {result}, {other} {right}")
            )
        );
    }
    if tally.broken_promises.is_empty() {
        text += &line("promises", "none of the five is broken");
    }
    let is_stated = claim.bound.or(claim.absolute_bound).is_some() && tally.inputs > 0;
    text.extend(
        is_stated.then(|| line("verdict", if *holds { "the bound holds" } else { "BROKEN" })),
    );
    text
}
