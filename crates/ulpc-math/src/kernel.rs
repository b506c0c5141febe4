//! Kernels: the graphs that a recipe gives with a catalogue's constants, and their certificates.

use std::sync::OnceLock;

use crate::catalogue::{Catalogue, Certificate, Evidence, HexRow};
use crate::contract::{CORRECTLY_ROUNDED, Rounding};
use crate::graph::{Builder, ConstantSource, Form, Graph, Type, Value};
use crate::parts::rounding::to_odd;
use crate::recipes::{Build, FORMATS, RECIPES, Recipe, Rung};
use crate::{Format, Interval, Operation};

/// Its graph takes f32 values for every format but f64, and an i32 for the exponent of `powi`. Where
/// its result is wider than the format, a conversion in the contract's direction follows.
#[derive(Debug)]
pub struct Kernel {
    pub name: String,
    /// The name of the rung that this is a form of.
    pub rung: String,
    pub operation: Operation,
    pub format: Format,
    /// The error in ULP that the recipe was written to stay within.
    pub goal: f64,
    /// Whether its result rounds as the exact one does in every direction.
    pub directed: bool,
    /// The direction that an f64 result is rounded in.
    pub rounding: Rounding,
    /// `None` if the kernel takes every input.
    pub domain: Option<Interval>,
    pub graph: Graph,
    pub hash: String,
    /// `None` unless the catalogue certifies this very graph.
    pub certificate: Option<Certificate>,
}

impl Kernel {
    /// `None` if `constants` cannot answer one of the rung's requests.
    pub fn build(
        recipe: &Recipe,
        rung: &Rung,
        form: Form,
        constants: ConstantSource,
        catalogue: &Catalogue,
    ) -> Option<Self> {
        let (operation, &Rung { format, goal, directed, .. }) = (recipe.operation, rung);
        let rung_name = format!("{operation}.{format}.{}", rung.name());
        let builder = Builder::new(constants, rung.arithmetic, form)
            .rounding_correctly(goal == CORRECTLY_ROUNDED);
        if format != Format::F64 {
            let exceptions = catalogue.exceptions.get(&rung_name).into_iter().flatten();
            let accurate = (recipe.accurate)(builder.wide_argument(0))?;
            let accurate = exceptions.fold(accurate, |y, row| except(operation, row, y));
            // A second rounding follows for a 16-bit format, which this one must not mislead.
            let narrow = if format == Format::F32 { accurate.to() } else { to_odd(accurate) };
            builder.set_accurate_pass(Some(narrow), accurate);
        }
        let (graph, rounding) = match &rung.build {
            Build::Narrow(build) => {
                (builder.finish(build(builder.argument(0))?), Rounding::Nearest)
            }
            Build::Wide(build) => (builder.finish(build(builder.argument(0))?), Rounding::Nearest),
            Build::Double(plan) => (builder.finish(plan.kernel(&builder)?), plan.rounding),
        };

        let (name, domain) = match form {
            Form::Guarded => (rung_name.clone(), None),
            Form::Core => {
                (format!("{rung_name}.core"), Some(rung.core.rounded_outward(lanes_of(format))))
            }
        };
        let purpose = if directed { "in every direction".into() } else { format!("to {rounding}") };
        let hash = graph.hash(&match domain {
            Some(domain) => format!("{format} {operation} {purpose} on {domain}"),
            None => format!("{format} {operation} {purpose}"),
        });
        let certificate = catalogue.certificates.get(&name).filter(|c| c.hash == hash).cloned();
        let rung = rung_name;
        Some(Self {
            name,
            rung,
            operation,
            format,
            goal,
            directed,
            rounding,
            domain,
            graph,
            hash,
            certificate,
        })
    }

    /// Each form of every rung of `recipe` for `format` whose constants are in `catalogue`.
    pub fn ladder(recipe: &Recipe, format: Format, catalogue: &Catalogue) -> Vec<Self> {
        let constants = |request: &_| catalogue.answer(request);
        let rungs = recipe.rungs(format);
        let forms = rungs.iter().flat_map(|rung| rung.forms.iter().map(move |&form| (rung, form)));
        forms
            .filter_map(|(rung, form)| Self::build(recipe, rung, form, &constants, catalogue))
            .collect()
    }

    /// The kernels that ulpc ships for `operation` in `format`. They are built on first use.
    pub fn built_in(operation: Operation, format: Format) -> &'static [Self] {
        static LADDERS: [[OnceLock<Vec<Kernel>>; FORMATS.len()]; RECIPES.len()] =
            [const { [const { OnceLock::new() }; FORMATS.len()] }; RECIPES.len()];
        let row = RECIPES.iter().position(|recipe| recipe.operation == operation);
        let Some((row, column)) = row.zip(FORMATS.iter().position(|&other| other == format)) else {
            return &[];
        };
        LADDERS[row][column].get_or_init(|| {
            let catalogue =
                Catalogue::parse(RECIPES[row].catalogue(format)).expect("the tests parse it");
            Self::ladder(RECIPES[row], format, &catalogue)
        })
    }

    /// The format of the graph's arguments.
    pub fn argument_format(&self) -> Format {
        lanes_of(self.format)
    }

    /// The format of the graph's result.
    pub fn result_format(&self) -> Format {
        if self.graph.result_type() == Type::F64 { Format::F64 } else { Format::F32 }
    }

    /// Whether flush-to-zero may reach its subnormal arguments and results. Those of f16 are
    /// normal in f32 lanes, and a directed kernel leaves all to integer arithmetic.
    pub fn may_flush(&self) -> bool {
        matches!(self.format, Format::F32 | Format::Bf16) && !self.directed
    }

    /// What a certificate for it can rest on.
    pub fn evidence(&self) -> Evidence {
        let has_wide_pair = self.operation.arity() == 2 && self.format == Format::F32;
        match self.graph.estimates().next() {
            Some(_) => Evidence::Vendor,
            None if self.format == Format::F64 => Evidence::Sampled,
            None if has_wide_pair || self.operation == Operation::Powi => Evidence::Sampled,
            None => Evidence::Exhaustive,
        }
    }
}

fn lanes_of(format: Format) -> Format {
    if format == Format::F64 { format } else { Format::F32 }
}

/// `otherwise`, but for the arguments in `row`. This is in the rare path, so it costs the common
/// one nothing.
fn except<'g>(operation: Operation, row: &HexRow, otherwise: Value<'g, f64>) -> Value<'g, f64> {
    let (graph, arity) = (otherwise.graph, operation.arity());
    let matches = row.0.iter().take(arity).enumerate().map(|(position, &value)| {
        match (operation, position) {
            (Operation::Powi, 1) => graph.argument::<u32>(1).equals(value as i32 as u32),
            _ => graph.argument::<f32>(position).bits().equals((value as f32).to_bits()),
        }
    });
    match matches.reduce(|a, b| a & b).zip(row.0.get(arity)) {
        Some((is_it, &right)) => is_it.select(graph.float(right), otherwise),
        None => otherwise,
    }
}
