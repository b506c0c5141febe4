//! ulpc's contestants: plain scalar C loops that went through the compiler.

use anyhow::Result;
use ulpc_llvm::{Input, InputForm, Options, OutputForm, Target, compile};
use ulpc_math::contract::Field;

use crate::contestant::{Contestant, Loaded, chained_loop, signature};
use crate::inputs::Function;

/// The contracts that are timed, by heading and bound.
pub const BOUNDS: [(&str, f64); 4] =
    [("correct", 0.5), ("1 ULP", 1.0), ("4 ULP", 4.0), ("low", 4096.0)];

/// One function's code at one bound.
pub struct Ours {
    pub every_input: Contestant,
    pub with_domain: Contestant,
    pub chained: Contestant,
}

pub fn build(function: &Function, bound: f64, target: &str) -> Result<Ours> {
    let (name, range) = (function.operation, function.range);
    let source = format!(
        "#include <math.h>\n{} {{ for (unsigned long i = 0; i < n; i++) out[i] = {name}f(in[i]); }}\n{}",
        signature("array"),
        chained_loop("chained", &format!("{name}f"))
    );
    let input =
        Input { name: "loops.c".into(), form: InputForm::C, bytes: source.into(), path: None };
    let mut options =
        Options { target: Some(Target::named(target)?), ..Options::new(OutputForm::So) };
    options.contract.set(Field::MaxError, &bound.to_string())?;
    let load = |options: &Options| {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, compile(&input, options)?.output)?;
        Loaded::open(file.path(), false)
    };
    let unrestricted = load(&options)?;
    options.contract.set(Field::Domain, &format!("{name}={range}"))?;
    let contestant = |library: Loaded, symbol| {
        anyhow::Ok(Contestant { name: "ulpc".into(), bound, code: library.array_loop(symbol)? })
    };
    Ok(Ours {
        every_input: contestant(unrestricted, "array")?,
        with_domain: contestant(load(&options)?, "array")?,
        chained: contestant(unrestricted, "chained")?,
    })
}
