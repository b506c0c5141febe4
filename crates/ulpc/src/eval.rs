//! `ulpc eval`.

use anyhow::{Result, ensure};
use ulpc_math::{Format, Operation};
use ulpc_verify::audit::{Witness, cases_of};
use ulpc_verify::case::Case;
use ulpc_verify::inputs::{in_format, parse_input};

use crate::verify::subjects::SubjectFlags;
use crate::verify::text;
use crate::{names, table, usage_error};

#[derive(clap::Args)]
pub struct Arguments {
    /// Such as sin
    #[arg(value_parser = names::function_with_one_result)]
    function: Operation,
    /// The arguments of one input or more, as decimal or hex floats. Put -- before -inf or -0x1p3
    #[arg(required = true, allow_negative_numbers = true)]
    values: Vec<String>,
    /// f16, bf16, f32 or f64
    #[arg(long = "type", value_name = "TYPE", value_parser = names::format, default_value = "f32")]
    format: Format,
    #[command(flatten)]
    subject: SubjectFlags,
}

pub fn run(Arguments { function, values, format, subject }: &Arguments) -> Result<()> {
    let inputs =
        values.chunks(function.arity()).map(|words| parse_input(words, *function, *format));
    let inputs =
        in_format(*function, *format, &inputs.collect::<Result<Vec<_>>>().map_err(usage_error)?);
    let subject = subject.subject(*function, *format)?;
    let claim = &subject.claim;
    ensure!(
        inputs.iter().all(|&input| claim.covers(input)),
        "an input is outside the domain, where a result is unspecified"
    );
    let show = |(case, result): (Case, f64)| {
        let witness =
            Witness::of(claim, &case.toward(*format, claim.rounding), result, 0.0).confirmed(claim);
        text::of_witness(claim, &witness, "") + &text::line("error", text::error(witness.ulps.0))
    };
    let shown = Vec::from_iter(
        cases_of(*function, *format, &inputs).into_iter().zip(subject.results(&inputs)).map(show),
    );
    table::print(&format!("{claim} ({})\n{}", claim.terms(), shown.join("\n")))
}
