//! A check for each parser that must hold on any bytes: no panic, and what it accepts makes sense.

#[allow(dead_code)]
#[path = "../../ulpc/src/npy.rs"]
mod npy;

use strum::VariantArray;
use ulpc_math::contract::{CORRECTLY_ROUNDED, Field, Level, Scope, resolve};
use ulpc_math::library::Library;
use ulpc_math::recipes::FORMATS;
use ulpc_math::select::Selector;
use ulpc_math::{Capabilities, Format, Interval, Operation};

pub type Check = fn(&[u8]);

/// Each has a folder of its name in `seeds`.
pub const PARSERS: [(&str, Check); 5] =
    [("contract", contract), ("nvvm", nvvm), ("table", table), ("list", list), ("npy", array)];

/// A line is the value of the field that its first byte picks.
fn contract(bytes: &[u8]) {
    let mut scope = Scope::new(Level::CommandLine);
    for (first, value) in bytes.split(|&byte| byte == b'\n').filter_map(<[u8]>::split_first) {
        let _ = scope.set(
            Field::VARIANTS[usize::from(*first) % Field::VARIANTS.len()],
            &String::from_utf8_lossy(value),
        );
    }
    for (operation, format) in
        [Operation::Sin, Operation::Pow, Operation::Div].into_iter().zip(FORMATS)
    {
        let contract = resolve(&[&scope], operation, format);
        assert!(contract.max_error >= CORRECTLY_ROUNDED && !contract.to_string().is_empty());
        for &interval in contract.domain.iter().flatten() {
            assert_eq!(Interval::try_from(String::from(interval)), Ok(interval));
        }
        if let Ok(choice) =
            Selector::new(Capabilities::PORTABLE).select(operation, format, &contract)
        {
            assert!(
                choice.absolute_bound.is_some()
                    || choice.bound.is_none_or(|bound| bound <= contract.max_error)
            );
        }
    }
}

fn nvvm(bytes: &[u8]) {
    let lines = |text: &[u8]| text.iter().filter(|&&byte| byte == b'\n').count();
    if let Ok(respelt) = ulpc_mlir::modernise(bytes, "fuzz") {
        assert_eq!(lines(&respelt), lines(bytes));
    }
}

fn table(bytes: &[u8]) {
    let Ok(library) = Library::parse(&String::from_utf8_lossy(bytes)) else { return };
    let written = library.to_toml();
    assert_eq!(Library::parse(&written).map(|again| again.to_toml()), Ok(written));
    let selector = Selector { library: Some(&library), ..Selector::new(Capabilities::PORTABLE) };
    for entry in &library.entries {
        for &function in entry.functions.iter().filter(|function| {
            matches!(function, Operation::Sin | Operation::Sincos) || function.is_arithmetic()
        }) {
            let _ = selector.select(function, entry.format, &resolve(&[], function, entry.format));
        }
    }
}

fn list(bytes: &[u8]) {
    for (operation, format) in [
        (Operation::Sin, Format::F64),
        (Operation::Powi, Format::F32),
        (Operation::Pow, Format::F16),
    ] {
        for [x, _] in
            ulpc_verify::inputs::parse_list(bytes, "fuzz", operation, format).unwrap_or_default()
        {
            assert!(!x.is_finite() || x % format.ulp(x) == 0.0 && x.abs() <= format.largest());
        }
    }
}

fn array(bytes: &[u8]) {
    let Ok(array) = npy::Array::parse(bytes) else { return };
    let contents = (array.shape.clone(), array.bytes.clone());
    let again = npy::Array::parse(&array.into_file()[..]).expect("what is written can be read");
    assert_eq!((again.shape, again.bytes), contents);
}
