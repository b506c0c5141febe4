//! A quick look at kernels' errors and times, while a recipe is being tuned.

use std::time::Instant;

use anyhow::{Result, ensure};
use comfy_table::{Table, presets};
use indicatif::ProgressBar;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use ulpc_llvm::{HostKernel, Target};
use ulpc_math::catalogue::Catalogue;
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::Recipe;
use ulpc_math::{Format, Operation};
use ulpc_verify::certify::{Examination, bound, check, spelt};
use ulpc_verify::double::{self, Effort, inputs};

use crate::Arguments;

pub struct Trial<'a> {
    pub recipe: &'a Recipe,
    pub catalogue: &'a Catalogue,
    pub stride: u32,
    pub arguments: &'a Arguments,
    pub progress: &'a ProgressBar,
}

/// A kernel, its bound, what to say of it, and whether it would be certified.
type Row = (Kernel, f64, String, Result<()>);

impl Trial<'_> {
    fn rows(&self, format: Format) -> Result<Vec<Row>> {
        let Self { recipe, catalogue, stride, arguments, progress } = *self;
        let mut kernels = Kernel::ladder(recipe, format, catalogue);
        kernels.retain(|kernel| arguments.again || kernel.certificate.is_none());
        let hard_cases = &arguments.hard_cases(recipe, format)?;
        if format == Format::F64 {
            let effort = Effort {
                inputs: Effort::FULL.inputs / u64::from(stride),
                stride: 1 + stride as usize / 128,
            };
            let row = |finding: double::Finding| {
                let (bound, (common, accurate), outcome) =
                    (finding.bound(), finding.summary(), finding.check());
                (
                    finding.kernel,
                    bound,
                    format!("{common} | {}", accurate.unwrap_or_default()),
                    outcome,
                )
            };
            let findings = double::Examination { recipe, effort, hard_cases, progress }
                .examine(kernels, catalogue)?;
            return Ok(findings.into_iter().map(row).collect());
        }
        let mut examination = Examination::new(recipe, format, stride, progress);
        examination.inputs.hard_cases = hard_cases;
        let verdicts = examination.examine(&kernels)?;
        let row = |(kernel, verdict)| {
            let (outcome, worst) = (check(&kernel, &verdict), spelt(&kernel, verdict.worst.input));
            (kernel, bound(&verdict), format!("worst at {worst}"), outcome)
        };
        Ok(kernels.into_iter().zip(verdicts).map(row).collect())
    }

    pub fn run(&self, formats: &[Format]) -> Result<Table> {
        let (stride, names) = (self.stride, &self.arguments.time_on);
        ensure!(
            stride.is_power_of_two() && stride <= 1 << 19,
            "N must be a power of two up to 2^19"
        );
        let targets =
            names.iter().map(|name| Target::named(name)).collect::<Result<Vec<_>, _>>()?;
        let times = names.iter().map(|name| format!("ns (cost) on {name}"));
        let header = ["kernel", "ULP"].map(String::from).into_iter().chain(times);
        let mut table = Table::new();
        table
            .load_preset(presets::NOTHING)
            .set_header(header.chain(["errors".into(), "fault".into()]));
        for &format in formats {
            for (kernel, bound, errors, outcome) in self.rows(format)? {
                let mut row = vec![kernel.name.clone(), bound.to_string()];
                row.extend(targets.iter().map(|target| time(&kernel, target).unwrap_or_default()));
                row.extend(
                    [errors].into_iter().chain(outcome.err().map(|cause| cause.to_string())),
                );
                table.add_row(row);
            }
        }
        Ok(table)
    }
}

/// Nanoseconds per element in the working range, beside the cost model's figure.
fn time(kernel: &Kernel, target: &Target) -> Option<String> {
    const LENGTH: usize = 1024;
    const REPEATS: usize = 20;
    #[repr(align(64))]
    struct Aligned([u8; 8 * LENGTH]);
    let (operation, mut random) = (kernel.operation, SmallRng::seed_from_u64(1));
    let size = |format: Format| format.bits() as usize / 8;
    let is_whole = |position: usize| (operation, position) == (Operation::Powi, 1);
    let of_argument =
        |position| if is_whole(position) { 4 } else { size(kernel.argument_format()) };
    let sizes = Vec::from_iter(
        (0..operation.arity()).map(of_argument).chain([size(kernel.result_format())]),
    );
    let code = HostKernel::compile_on_codes(&kernel.graph, &sizes, target).ok()?;

    let [mut first, mut second, mut outputs] = [(); 3].map(|()| Aligned([0; 8 * LENGTH]));
    for index in 0..LENGTH {
        let input = inputs::working(operation, &mut random);
        for (position, array) in
            [&mut first, &mut second][..operation.arity()].iter_mut().enumerate()
        {
            let code = match sizes[position] {
                4 if !is_whole(position) => (input[position] as f32).to_bits().into(),
                _ => inputs::codes(operation, input)[position],
            };
            let size = sizes[position];
            array.0[index * size..][..size].copy_from_slice(&code.to_le_bytes()[..size]);
        }
    }
    let arrays = [&first, &second].into_iter().zip(&sizes[..operation.arity()]);
    let arrays = Vec::from_iter(arrays.map(|(array, size)| &array.0[..size * LENGTH]));
    let outputs = &mut outputs.0[..sizes[operation.arity()] * LENGTH];
    let round = |_| {
        let started = Instant::now();
        (0..REPEATS).for_each(|_| code.vector.run_on_bytes(&arrays, outputs));
        started.elapsed()
    };
    let nanoseconds = (0..100).map(round).min()?.as_nanos() as f64 / (LENGTH * REPEATS) as f64;
    Some(format!("{nanoseconds:.3} ({:.1})", target.capabilities().cost(&kernel.graph)?))
}
