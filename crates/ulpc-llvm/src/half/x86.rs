//! The conversions that x86 code calls.

use std::collections::BTreeSet;

use ulpc_math::Format;
use ulpc_math::routines::{Conversion, Routine};

use crate::Target;
use crate::emit::{Code, Definition, Ports};
use crate::ffi::{Module, Shape, Value};

/// x86 code calls runtime functions to compare or widen 16-bit floats, and many systems' libgcc
/// lacks them. This gives the module its own, which yield to any others at link time.
pub fn add_runtime(module: &Module, target: &Target) -> Result<(), String> {
    let functions = [
        ("__extendhfsf2", [Format::F16, Format::F32], ["half", "float"]),
        ("__truncsfhf2", [Format::F32, Format::F16], ["float", "half"]),
        ("__truncsfbf2", [Format::F32, Format::Bf16], ["float", "bfloat"]),
    ];
    let instructions = module.definitions().into_iter().flat_map(Value::instructions);
    let values = instructions
        .flat_map(|instruction| instruction.operands().into_iter().chain([instruction]));
    let used: Vec<Format> = values
        .filter_map(|value| value.ty().format())
        .filter(|format| format.bits() == 16)
        .collect();
    let mut text = String::new();
    for (name, [from, to], [parameter, result]) in functions {
        if (used.contains(&from) || used.contains(&to)) && module.function(name).is_none() {
            let ports = &Ports { result: result.into(), parameters: vec![parameter.into()] };
            let code = Code::Graph(Routine::Conversion(Conversion::nearest(from, to)).graph());
            let definition = Definition {
                name,
                ports,
                shape: Shape::Scalar,
                count: 1,
                shares_steps: false,
                target,
                attributes: "",
            };
            text += &definition
                .of(&code, &mut BTreeSet::new())
                .replace("\ndefine ", "\ndefine weak hidden ");
        }
    }
    if text.is_empty() { Ok(()) } else { module.link(text.as_bytes()) }
}
