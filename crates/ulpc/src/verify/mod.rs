//! `ulpc verify`.

mod entries;
mod measured;
mod plot;
pub mod subjects;
pub mod text;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ulpc_math::{Format, Operation};
use ulpc_verify::audit::{self, Audit, Plan, Report, Shard, Subject};
use ulpc_verify::inputs::read_list;

use crate::output::{check_outputs, is_standard_stream, write_files};
use crate::{names, table, usage_error};
use subjects::SubjectFlags;

#[derive(clap::Args)]
pub struct Arguments {
    /// Such as sin. With --math-lib, all of the table's by default
    #[arg(value_parser = names::function_with_one_result, required_unless_present_any = ["math_lib", "merge"])]
    function: Option<Operation>,
    /// f16, bf16, f32 or f64
    #[arg(long = "type", value_name = "TYPE", value_parser = names::format, required_unless_present_any = ["math_lib", "merge"])]
    format: Option<Format>,
    /// Check each entry of a table against its own bound: libm, libmvec, sleef, svml or a .toml file
    #[arg(long, value_name = "NAME|FILE", conflicts_with_all = ["symbol", "target"])]
    math_lib: Option<PathBuf>,
    /// Look here first for the table's library
    #[arg(short = 'L', long, value_name = "FOLDER", requires = "math_lib")]
    library_path: Vec<PathBuf>,
    /// Draw up to about this many inputs [default: every input of one argument up to f32, else 100000000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=1_000_000_000_000))]
    samples: Option<u64>,
    /// Add to the sample a list of decimal or hex floats, one input to a line; it may be a .gz
    #[arg(long, value_name = "FILE", requires = "function")]
    inputs: Vec<PathBuf>,
    /// Do only this part of the work, as in 2/8
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run nothing, and put together the JSON of all the shards
    #[arg(long, value_name = "FILE", num_args = 1..)]
    #[arg(conflicts_with_all = ["function", "format", "math_lib", "samples", "shard", "library", "target", "ContractFlags"])]
    merge: Vec<PathBuf>,
    /// Write the findings as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Draw the error against the input, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Write a table for --math-lib, with the measured bounds
    #[arg(long, value_name = "FILE", conflicts_with = "shard")]
    table: Option<PathBuf>,
    #[command(flatten)]
    subject: SubjectFlags,
}

impl Arguments {
    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.json, &self.plot, &self.table].into_iter().flatten()
    }

    fn subjects(&self) -> Result<Vec<Subject>> {
        let Some(name) = &self.math_lib else {
            let (function, format) =
                self.function.zip(self.format).context("name a function and its type")?;
            if self.table.is_some() && self.subject.library.is_none() {
                return Err(usage_error(
                    "--table describes a library; for ulpc's kernels, `ulpc lib` writes one",
                ));
            }
            return Ok(vec![self.subject.subject(function, format)?]);
        };
        self.subjects_in(&ulpc_llvm::flags::library(name).map_err(anyhow::Error::msg)?)
    }

    fn audits(&self) -> Result<Vec<Audit>> {
        let mut audits = Vec::<Audit>::new();
        for subject in self.subjects()? {
            let (operation, format, domain) =
                (subject.claim.function, subject.claim.format, subject.claim.domain.clone());
            let serves = |Audit { plan, .. }: &&mut Audit| {
                (plan.operation, plan.format, &plan.domain) == (operation, format, &domain)
            };
            if let Some(audit) = audits.iter_mut().find(serves) {
                audit.subjects.push(subject);
                continue;
            }
            let lists = self.inputs.iter().map(|path| read_list(path, operation, format));
            let listed = lists.collect::<Result<Vec<_>>>()?.concat();
            audits.push(Audit {
                plan: Plan { operation, format, domain, samples: self.samples, listed },
                subjects: vec![subject],
            });
        }
        Ok(audits)
    }

    fn report(&self) -> Result<Report> {
        if !self.merge.is_empty() {
            let read = |path: &PathBuf| {
                let text = ulpc_math::limits::read_text(path)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                let report = Report::parse(&text).with_context(|| {
                    format!("{} is not the JSON of `ulpc verify`", path.display())
                })?;
                Ok((path.display().to_string(), report))
            };
            return Report::merge(self.merge.iter().map(read).collect::<Result<_>>()?);
        }
        let audits = self.audits()?;
        let style = ProgressStyle::with_template("{msg:14} {wide_bar} {percent:>3}%, {eta} left")?;
        let progress = ProgressBar::new(0).with_style(style);
        let report = audit::run(&audits, self.shard.unwrap_or(Shard::WHOLE), &progress);
        progress.finish_and_clear();
        Ok(report)
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let library = arguments.subject.library.as_ref().map(PathBuf::from);
    let read =
        arguments.inputs.iter().chain(&arguments.merge).chain(&arguments.math_lib).chain(&library);
    check_outputs(read.map(PathBuf::as_path), arguments.outputs())?;

    let report = arguments.report()?;
    let is_empty = report.shard == Shard::WHOLE
        && report.findings.iter().any(|finding| finding.tally.inputs == 0);
    ensure!(!is_empty, "no input lies in the domain, so nothing was checked");
    match arguments.outputs().any(|path| is_standard_stream(path)) {
        true => eprint!("{}", text::of(&report)),
        false => table::print(&text::of(&report))?,
    }
    let json = arguments
        .json
        .as_ref()
        .map(|path| anyhow::Ok((path, serde_json::to_string(&report)? + "\n")));
    let plot = arguments.plot.as_ref().map(|path| anyhow::Ok((path, plot::of(&report.findings)?)));
    let table = arguments.table.as_ref().map(|path| anyhow::Ok((path, measured::table(&report)?)));
    // A run is long, so what can be written is.
    let contents = Vec::from_iter([json, plot, table].into_iter().flatten());
    write_files(contents.iter().flatten().map(|(path, text)| (*path, text.as_bytes())))?;
    contents.into_iter().try_for_each(|content| content.map(drop))?;

    let broken = Vec::from_iter(
        report
            .findings
            .iter()
            .filter(|finding| !finding.holds)
            .map(|finding| &*finding.claim.implementation),
    );
    ensure!(broken.is_empty(), "what is stated does not hold for {}", broken.join(", "));
    Ok(())
}
