//! Our own times for what no vector peer offers.

use anyhow::Result;
use ulpc_llvm::InputForm;
use ulpc_math::contract::Field;
use ulpc_math::recipes::RECIPES;
use ulpc_math::{Format, Interval};

use crate::contestant::{Contestant, signature};
use crate::element::Element;
use crate::inputs::{Function, random};
use crate::ours::Source;
use crate::timing::in_turns;
use crate::{geometric_mean, print_table};

const ELEMENTS: usize = 1024;

/// A heading, a format, a bound and a direction.
const COLUMNS: [(&str, Format, &str, &str); 9] = [
    ("f64 correct", Format::F64, "correct", "nearest"),
    ("f64 up", Format::F64, "correct", "up"),
    ("f32 correct", Format::F32, "correct", "nearest"),
    ("f32 up", Format::F32, "correct", "up"),
    ("f16 1 ULP", Format::F16, "high", "nearest"),
    ("f16 correct", Format::F16, "correct", "nearest"),
    ("f16 up", Format::F16, "correct", "up"),
    ("bf16 1 ULP", Format::Bf16, "high", "nearest"),
    ("bf16 correct", Format::Bf16, "correct", "nearest"),
];

pub fn run(target: &str, functions: &[&Function]) -> Result<()> {
    let mut times = Vec::new();
    for function in functions {
        let time = |&(_, format, bound, direction): &(_, _, _, _)| {
            let contract = [(Field::MaxError, bound), (Field::Rounding, direction)];
            time(&function.operation.to_string(), &function.ranges(), format, target, &contract)
        };
        times.push(COLUMNS.iter().map(time).collect::<Result<Vec<_>>>()?);
    }
    let means = Vec::from_iter(
        (0..COLUMNS.len()).map(|at| geometric_mean(times.iter().map(|row| row[at]))),
    );
    let names = functions.iter().map(|function| function.operation.to_string());
    let rows = names.chain(["geometric mean".into()]).zip(times.into_iter().chain([means]));
    print(
        &format!("{target}, other formats and directions"),
        &COLUMNS.map(|column| column.0),
        rows,
    );

    let mut rows = Vec::new();
    for recipe in RECIPES.iter().filter(|recipe| recipe.operation.is_activation()) {
        let (name, ranges) = (recipe.operation.to_string(), [Interval::within(8.0)]);
        let time = |(_, bound): &(_, f64)| {
            time(&name, &ranges, Format::F32, target, &[(Field::MaxError, &bound.to_string())])
        };
        rows.push((name.clone(), f32::BOUNDS.iter().map(time).collect::<Result<_>>()?));
    }
    for (name, second) in [("sin + cos of one value", "in[i]"), ("sin + cos of two", "in[n + i]")] {
        let body =
            format!("for (unsigned long i = 0; i < n; i++) out[i] = sinf(in[i]) + cosf({second});");
        let text = format!("#include <math.h>\n{} {{ {body} }}", signature::<f32>("array"));
        let (source, inputs) = (
            Source { text, form: InputForm::C, target },
            random::<f32>(&[Interval::within(100.0); 2], ELEMENTS),
        );
        let time = |(_, bound): &(_, f64)| {
            least_time(&source, &[(Field::MaxError, &bound.to_string())], &inputs)
        };
        rows.push((name.into(), f32::BOUNDS.iter().map(time).collect::<Result<_>>()?));
    }
    print(
        &format!("{target}, f32 activations on ±8, and pairs"),
        &f32::BOUNDS.map(|bound| bound.0),
        rows.into_iter(),
    );
    Ok(())
}

fn print(title: &str, header: &[&str], rows: impl Iterator<Item = (String, Vec<f64>)>) {
    let row = |(name, times): (String, Vec<f64>)| {
        [name].into_iter().chain(times.iter().map(|time| format!("{time:.3}"))).collect()
    };
    let header = [""].iter().chain(header).map(|&name| name.into()).collect();
    print_table(&format!("{title} (ns per element)"), header, rows.map(row).collect());
}

fn least_time<T: Element>(
    source: &Source,
    contract: &[(Field, &str)],
    inputs: &[T],
) -> Result<f64> {
    let contestant =
        Contestant { arity: inputs.len() / ELEMENTS, ..source.load(contract)?.ours("array", 0.5)? };
    Ok(in_turns(&[(&contestant, inputs)])[0])
}

/// Of a loop over arrays of `format`.
fn time(
    function: &str,
    ranges: &[Interval],
    format: Format,
    target: &str,
    contract: &[(Field, &str)],
) -> Result<f64> {
    let mut inputs = random::<f32>(ranges, ELEMENTS);
    let ty = match format {
        Format::F64 => "double",
        Format::F32 => "float",
        _ => {
            let code = |&x: &f32| {
                if format == Format::F16 {
                    half::f16::from_f32(x).to_bits()
                } else {
                    half::bf16::from_f32(x).to_bits()
                }
            };
            let codes = Vec::from_iter(inputs.iter().map(code));
            bytemuck::cast_slice_mut(&mut inputs)[..codes.len()].copy_from_slice(&codes);
            if format == Format::F16 { "_Float16" } else { "__bf16" }
        }
    };
    let [types, arguments] =
        [[ty; 2], ["x[i]", "x[n + i]"]].map(|each| each[..ranges.len()].join(", "));
    let text = format!(
        "{ty} function({types}) __asm__(\"llvm.fpbuiltin.{function}\");
         {} {{ const {ty} *x = (const {ty} *)in; {ty} *y = ({ty} *)out;
           for (unsigned long i = 0; i < n; i++) y[i] = function({arguments}); }}",
        signature::<f32>("array")
    );
    let source = Source { text, form: InputForm::C, target };
    match format {
        Format::F64 => least_time(&source, contract, &random::<f64>(ranges, ELEMENTS)),
        _ => least_time(&source, contract, &inputs),
    }
}
