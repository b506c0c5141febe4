//! Certifying the routines for exact arithmetic and conversions.
//!
//! Routines that take the same arguments form a group. Its record is one line that holds a hash of
//! all their graphs. Arguments and results are codes in u64 words.

mod arithmetic;
pub mod cases;
mod conversion;

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use rayon::prelude::*;
use strum::VariantArray;
use ulpc_llvm::{HostKernel, Target};
use ulpc_math::catalogue::Evidence;
use ulpc_math::contract::{Modifier, Rounding};
use ulpc_math::graph::{Arithmetic, Graph};
use ulpc_math::routines::{Calculation, Conversion, Routine};
use ulpc_math::{Format, Operation};

pub const HEADER: &str = "# Written by `make certify`. Each line: a group of routines, a hash of their graphs, how many\n\
                          # were run on every input, and how many on a sample, with its least size.\n";
const BLOCK: usize = 1 << 12;
pub const DIRECTIONS: [Rounding; 4] =
    [Rounding::Nearest, Rounding::Up, Rounding::Down, Rounding::Zero];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// One block of cases for one routine in this many, for the tests.
    OneIn(usize),
    Full,
}

pub struct Group {
    pub name: String,
    routines: Vec<Routine>,
}

/// Every routine that selection can choose.
pub fn groups() -> Vec<Group> {
    use Operation::*;
    let operations =
        [Add, Sub, Mul, Div, Sqrt, Fma, Ldexp, Rem, Floor, Ceil, Trunc, Round, RoundEven];
    let formats = [Format::F16, Format::Bf16, Format::F32, Format::F64];
    let calculations = operations
        .into_iter()
        .flat_map(|operation| formats.map(|format| calculations(operation, format)));
    // Those from f32 take minutes together, so each has a record of its own.
    let groups_from = |&from: &Format| match from {
        Format::F32 => Vec::from_iter(
            Format::VARIANTS
                .iter()
                .map(|&to| conversions(format!("convert.{from}.{to}"), from, &[to])),
        ),
        _ => vec![conversions(format!("convert.{from}"), from, Format::VARIANTS)],
    };
    calculations.chain(Format::VARIANTS.iter().flat_map(groups_from)).collect()
}

fn subsets() -> impl Iterator<Item = Vec<Modifier>> + Clone {
    let all = [Modifier::Saturate, Modifier::Ftz, Modifier::Relu];
    (0..8).map(move |set| (0..3).filter(|bit| set >> bit & 1 == 1).map(|bit| all[bit]).collect())
}

fn calculations(operation: Operation, format: Format) -> Group {
    let is_allowed = |modifiers: &Vec<Modifier>| match modifiers[..] {
        // A GPU that flushes adds this one to any operation.
        [] | [Modifier::Ftz] => true,
        [Modifier::Saturate, .., Modifier::Relu] => false,
        [.., Modifier::Relu] => operation == Operation::Fma,
        _ => !operation.is_exact() && operation != Operation::Ldexp,
    };
    let mut routines = Vec::new();
    for &rounding in &DIRECTIONS[..if operation.is_exact() { 1 } else { 4 }] {
        for modifiers in subsets().filter(is_allowed) {
            let calculation = |arithmetic| Calculation {
                operation,
                format,
                rounding,
                modifiers: modifiers.clone(),
                arithmetic,
            };
            let [fused, unfused] = [Arithmetic::Fused, Arithmetic::Unfused]
                .map(|kind| Routine::Arithmetic(calculation(kind)));
            routines.extend((fused.graph() != unfused.graph()).then_some(fused));
            routines.push(unfused);
        }
    }
    Group { name: format!("{operation}.{format}"), routines }
}

fn conversions(name: String, from: Format, destinations: &[Format]) -> Group {
    let mut routines = Vec::new();
    for &to in destinations {
        for modifiers in subsets()
            .filter(|set| !set.contains(&Modifier::Ftz) || [from, to].contains(&Format::F32))
        {
            let nearest = Conversion { modifiers, ..Conversion::nearest(from, to) };
            let directed = DIRECTIONS
                .into_iter()
                .chain([Rounding::Away])
                .map(|rounding| Conversion { rounding, ..nearest.clone() });
            let random =
                Conversion { random_bits: Some(nearest.most_random_bits()), ..nearest.clone() };
            routines.extend(directed.chain([random]).map(Routine::Conversion));
        }
    }
    Group { name, routines }
}

/// A routine's machine code, on words.
pub struct Runner(HostKernel);

impl Runner {
    pub fn new(graph: &Graph, arguments: usize, target: &Target) -> Result<Self> {
        Ok(Self(HostKernel::compile_on_codes(graph, &vec![8; arguments + 1], target)?))
    }

    pub fn run(&self, arguments: &[Vec<u64>], results: &mut Vec<u64>) {
        results.resize(arguments[0].len(), 0);
        let bytes = Vec::from_iter(arguments.iter().map(|words| bytemuck::cast_slice(words)));
        self.0.run_on_bytes(&bytes, bytemuck::cast_slice_mut(results), arguments[0].len());
    }
}

impl Group {
    fn label(&self) -> String {
        let hash = self.routines.iter().fold(String::new(), |so_far, routine| {
            routine.graph().hash(&format!("{so_far}{routine}"))
        });
        format!("{} {hash} ", self.name)
    }

    /// The group's line in `record`, if that is for these very graphs.
    pub fn recorded_in<'r>(&self, record: &'r str) -> Option<&'r str> {
        let label = self.label();
        record.split_inclusive('\n').find(|line| line.starts_with(&label))
    }

    /// Checks the machine code of the group's routines, and gives its line for the record.
    pub fn certify(
        &self,
        target: &Target,
        effort: Effort,
        progress: &ProgressBar,
    ) -> Result<String> {
        let step = if let Effort::OneIn(step) = effort { step } else { 1 };
        let runnable = self
            .routines
            .iter()
            .filter(|routine| target.capabilities().cost(&routine.graph()).is_some());
        let routines: Vec<_> = runnable.step_by(step).collect();
        anyhow::ensure!(
            effort != Effort::Full || routines.len() == self.routines.len(),
            "this CPU lacks FMA"
        );
        progress.reset();
        progress.set_length(routines.len() as u64);
        let mut samples = Vec::new();
        for routine in &routines {
            let is_swept = effort == Effort::Full && routine.evidence() == Evidence::Exhaustive;
            let blocks =
                if effort == Effort::Full { sample_size(routine).div_ceil(BLOCK) } else { 1 };
            check(routine, target, (!is_swept).then_some(blocks))
                .map_err(|cause| anyhow!("{routine}: {cause}"))?;
            samples.extend((!is_swept).then_some(blocks * BLOCK));
            progress.inc(1);
        }
        let least = samples.iter().min().unwrap_or(&0);
        Ok(format!(
            "{}exhaustive={} sampled={} cases={least}\n",
            self.label(),
            routines.len() - samples.len(),
            samples.len()
        ))
    }
}

/// The plain operations that round get the most. The rest wrap those, or wait for slow references.
fn sample_size(routine: &Routine) -> usize {
    match routine {
        Routine::Arithmetic(Calculation { operation, modifiers, .. }) => {
            let is_basic =
                modifiers.is_empty() && !operation.is_exact() && *operation != Operation::Ldexp;
            if is_basic { 1_000_000_000 } else { 4_000_000 }
        }
        Routine::Conversion(_) => 100_000,
    }
}

/// Checks that many blocks of weighted cases, or else every input.
fn check(routine: &Routine, target: &Target, sampled_blocks: Option<usize>) -> Result<()> {
    let formats = routine.signature().0;
    let runner = Runner::new(&routine.graph(), formats.len(), target)?;
    let widths = Vec::from_iter(formats.iter().map(|format| format.map_or(32, Format::bits)));
    let inputs = 1usize << widths.iter().sum::<u32>().min(32);
    let check_block = |(arguments, results, scratch): &mut (Vec<_>, Vec<_>, _), block: usize| {
        match sampled_blocks {
            Some(_) => cases::fill(routine, block as u64, BLOCK, arguments),
            None => {
                cases::enumerate(&widths, block * BLOCK..inputs.min((block + 1) * BLOCK), arguments)
            }
        }
        runner.run(arguments, results);
        let wrong = match routine {
            Routine::Arithmetic(calculation) => {
                arithmetic::first_wrong(calculation, arguments, results, scratch)
            }
            Routine::Conversion(conversion) => {
                conversion::first_wrong(conversion, arguments, results, sampled_blocks.is_none())
            }
        };
        wrong.map_or(Ok(()), |(at, right)| {
            let arguments = Vec::from_iter(arguments.iter().map(|words| words[at]));
            Err(anyhow!("the codes {arguments:x?} give {:x}, which is not {right:e}", results[at]))
        })
    };
    (0..sampled_blocks.unwrap_or(inputs.div_ceil(BLOCK)))
        .into_par_iter()
        .try_for_each_init(Default::default, check_block)
}
