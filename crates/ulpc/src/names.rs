//! The names of functions and types on the command line.

use ulpc_math::recipes::FORMATS;
use ulpc_math::spelling::parse_name;
use ulpc_math::{Format, Operation};

pub fn function(name: &str) -> Result<Operation, String> {
    let operation: Operation = parse_name(name, "function")?;
    (!operation.is_arithmetic())
        .then_some(operation)
        .ok_or_else(|| format!("`{operation}` is arithmetic; `ulpc list` shows the functions"))
}

pub fn function_with_one_result(name: &str) -> Result<Operation, String> {
    Some(function(name)?)
        .filter(|&operation| operation != Operation::Sincos)
        .ok_or_else(|| "take `sin` and `cos` one at a time".into())
}

pub fn format(name: &str) -> Result<Format, String> {
    let format = parse_name(name, "type")?;
    FORMATS
        .contains(&format)
        .then_some(format)
        .ok_or_else(|| format!("there are no {format} functions; use f16, bf16, f32 or f64"))
}
