//! The operations and contracts that are checked on a GPU.

use ulpc_llvm::OutputForm;
use ulpc_math::contract::{Field, Modifier, Rounding};
use ulpc_math::graph::Arithmetic;
use ulpc_math::library::Library;
use ulpc_math::recipes::RECIPES;
use ulpc_math::routines::{Calculation, Conversion, Routine};
use ulpc_math::{Format, Operation};

use super::kernels::lowered;
use crate::routines::DIRECTIONS;

/// Its PTX runs on every later GPU, and it has no instruction for a narrow format.
const OLDEST: &str = "sm_75";

/// One operation under one contract.
pub struct Subject {
    pub name: String,
    /// What follows `llvm.fpbuiltin.`.
    pub builtin: String,
    /// Stands for the operation in choosing the sample, and gives its signature.
    pub like: Routine,
    pub settings: Vec<(Field, String)>,
    pub target: &'static str,
    pub library: Option<Library>,
}

fn calculation(
    operation: Operation,
    format: Format,
    rounding: Rounding,
    modifiers: &[Modifier],
) -> Routine {
    Routine::Arithmetic(Calculation {
        operation,
        format,
        rounding,
        modifiers: modifiers.to_vec(),
        arithmetic: Arithmetic::Unfused,
    })
}

/// Each function in f32 and f64 at each preset, at CUDA's own bound, and from libdevice.
pub fn functions() -> Vec<Subject> {
    let subject = |function: Operation, format: Format, bound: &str| Subject {
        name: format!("{function}.{}{bound}", if format == Format::F64 { "f64." } else { "" }),
        builtin: function.to_string(),
        like: calculation(
            match function {
                Operation::Powi => Operation::Ldexp,
                _ if function.arity() == 2 => Operation::Div,
                _ => Operation::Sqrt,
            },
            format,
            Rounding::Nearest,
            &[],
        ),
        settings: vec![(Field::MaxError, bound.replace("libdevice", "cuda"))],
        target: OLDEST,
        library: Library::shipped(bound),
    };
    RECIPES
        .iter()
        .flat_map(|recipe| [Format::F32, Format::F64].map(|format| (recipe, format)))
        .filter(|(recipe, format)| !recipe.rungs(*format).is_empty())
        .flat_map(|(recipe, format)| {
            ["correct", "high", "cuda", "low", "libdevice"]
                .map(|bound| subject(recipe.operation, format, bound))
        })
        .collect()
}

/// Arithmetic and conversions, each by the GPU's own instruction and by ulpc's routine.
pub fn exact_operations(only: &str) -> Vec<Subject> {
    use Format::*;
    use Modifier::*;
    use Operation::*;
    let mut routines = Vec::new();
    for format in [F16, Bf16, F32, F64] {
        for operation in [Add, Sub, Mul, Div, Sqrt, Fma, Ldexp] {
            routines
                .extend(DIRECTIONS.map(|rounding| calculation(operation, format, rounding, &[])));
        }
        routines.push(calculation(Rem, format, Rounding::Nearest, &[]));
        let modified = [
            (Add, Saturate),
            (Add, Ftz),
            (Mul, Saturate),
            (Mul, Ftz),
            (Fma, Saturate),
            (Fma, Relu),
        ];
        routines.extend(modified.map(|(operation, modifier)| {
            calculation(operation, format, Rounding::Nearest, &[modifier])
        }));
    }
    let conversion = |from, to, rounding, modifiers: &[Modifier]| {
        Routine::Conversion(Conversion {
            rounding,
            modifiers: modifiers.to_vec(),
            ..Conversion::nearest(from, to)
        })
    };
    for to in [F16, Bf16, Tf32, E4m3, E5m2, E4m3Fnuz, E5m2Fnuz, E2m3, E3m2, E2m1, E8m0] {
        routines.extend(DIRECTIONS.map(|rounding| conversion(F32, to, rounding, &[Saturate])));
        routines.extend([
            conversion(F32, to, Rounding::Nearest, &[Saturate, Relu]),
            conversion(F64, to, Rounding::Nearest, &[]),
        ]);
        routines.push(conversion(to, if to == E8m0 { Bf16 } else { F16 }, Rounding::Nearest, &[]));
    }
    routines.extend(DIRECTIONS.map(|rounding| conversion(F64, F32, rounding, &[])));
    routines.push(conversion(F32, Tf32, Rounding::Away, &[]));

    let mut subjects = Vec::new();
    for routine in routines.into_iter().filter(|routine| routine.to_string().contains(only)) {
        let (builtin, rounding, modifiers) = match &routine {
            Routine::Arithmetic(c) => (c.operation.to_string(), c.rounding, &c.modifiers),
            Routine::Conversion(c) => {
                (format!("convert.{}.{}", c.from, c.to), c.rounding, &c.modifiers)
            }
        };
        let switches = [(Saturate, Field::Saturate), (Ftz, Field::Ftz), (Relu, Field::Relu)];
        let on = switches
            .into_iter()
            .filter(|(modifier, _)| modifiers.contains(modifier))
            .map(|(_, field)| (field, "true".into()));
        let settings: Vec<_> = on.chain([(Field::Rounding, rounding.to_string())]).collect();
        // A reproducible contract gets the routine where the instruction's result is unspecified.
        let ways = [
            ("", OLDEST, false),
            (".reproducible", OLDEST, true),
            (".sm_89", "sm_89", false),
            (".sm_100a", "sm_100a", false),
            (".sm_120a", "sm_120a", false),
        ];
        let mut seen = Vec::new();
        for (suffix, target, reproducible) in ways {
            let name = format!("{}{suffix}", routine.to_string().trim_end_matches(".nofma"));
            let settings = settings
                .iter()
                .cloned()
                .chain([(Field::Reproducible, reproducible.to_string())])
                .collect();
            let subject = Subject {
                name,
                builtin: builtin.clone(),
                like: routine.clone(),
                settings,
                target,
                library: None,
            };
            let implementation = lowered(&subject, OutputForm::Ll)
                .map(|(_, row)| row.implementation)
                .unwrap_or_default();
            if !seen.contains(&implementation) {
                seen.extend((!target.ends_with('a')).then_some(implementation));
                subjects.push(subject);
            }
        }
    }
    subjects
}
