//! The names under which front ends call math operations.

use ulpc_math::contract::Field;
use ulpc_math::spelling::parse_name;
use ulpc_math::{Format, Operation};

use super::nvvm;
use crate::ffi::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// `fadd` and its kin.
    Instruction,
    /// `llvm.sin.f32`.
    Intrinsic,
    /// `llvm.fmuladd`, which the back end may round once or twice.
    Contractible,
    /// `llvm.experimental.constrained.sin.f32`.
    Constrained,
    /// `llvm.fpbuiltin.sin.f32`, which no back end knows.
    FpBuiltin,
    /// `sinf` and `sin`.
    CLibrary,
    /// `_Z3sinf`, `__spirv_ocl_sin`, `__nv_sinf` and `__ocml_sin_f32`, which a CPU's libraries lack.
    Device,
    /// `llvm.nvvm.add.rz.f`, which only one back end knows.
    Nvvm,
    /// `llvm.fptrunc.round`, which few do.
    Directed,
}

/// What a name says.
pub struct Recognised {
    pub operation: Operation,
    pub spelling: Spelling,
    /// A conversion's formats, where its types do not tell.
    pub formats: Option<(Format, Format)>,
    /// Whether a conversion takes a signed integer.
    pub signed: bool,
    pub packing: Option<nvvm::Packing>,
    pub settings: Vec<(Field, &'static str)>,
}

impl Recognised {
    pub fn new(operation: Operation, spelling: Spelling) -> Self {
        Self {
            operation,
            spelling,
            formats: None,
            signed: false,
            packing: None,
            settings: Vec::new(),
        }
    }
}

impl Spelling {
    /// Whether a user's own function could have such a name.
    pub fn is_library_name(self) -> bool {
        matches!(self, Self::CLibrary | Self::Device)
    }
}

/// The operation that calls of `function` perform. An unknown `llvm.fpbuiltin` is an error.
pub fn recognise(function: Value) -> Result<Option<Recognised>, String> {
    let name = function.name();
    if let Some(rest) = name.strip_prefix("llvm.fpbuiltin.") {
        let mut words = rest.split('.');
        let mut found = Recognised::new(
            parse_name(words.next().unwrap_or_default(), "operation")?,
            Spelling::FpBuiltin,
        );
        if found.operation == Operation::Convert {
            let mut format = || parse_name(words.next().unwrap_or_default(), "format");
            found.formats = Some((format()?, format()?));
        }
        return Ok(Some(found));
    }
    if let Some(rest) = name.strip_prefix("llvm.nvvm.") {
        return Ok(nvvm::recognise(rest));
    }
    let found = by_name(&name).filter(|_| is_vendors(&name) || !function.is_defined_here());
    let signed = name.contains(".sitofp");
    Ok(found
        .map(|(operation, spelling)| Recognised { signed, ..Recognised::new(operation, spelling) }))
}

/// Clang links these two vendors' bodies in before any pass. Any other body is the user's.
pub fn is_vendors(name: &str) -> bool {
    name.starts_with("__nv_")
        || name.starts_with("__ocml_")
        || name.starts_with("__ocmlpriv_")
        || name.starts_with("__internal_")
}

/// Whether a header of C++, CUDA, HIP or `<tgmath.h>` defines the function, to pass a call on.
pub fn is_wrapper(function: Value) -> bool {
    const MOST_INSTRUCTIONS: usize = 64;
    const NAMESPACES: [&str; 4] = ["_ZNSt3__16__math", "_ZNSt3__1", "_ZN9__gnu_cxx", "_ZSt"];
    let name = function.name();
    // The list of annotations refers to a function that has a contract, which is the user's own.
    let is_only_called = || function.users().into_iter().all(Value::is_instruction);
    let in_header = || {
        name.strip_prefix("_ZL").filter(|_| function.has_flag("alwaysinline") && is_only_called())
    };
    let rest = NAMESPACES.iter().find_map(|start| name.strip_prefix(start)).or_else(in_header);
    let operation =
        rest.and_then(identifier).and_then(|name| c_function(name.trim_start_matches("__tg_")));
    operation.is_some() && function.instructions().len() <= MOST_INSTRUCTIONS
}

fn by_name(name: &str) -> Option<(Operation, Spelling)> {
    if let Some(rest) = name.strip_prefix("llvm.experimental.constrained.") {
        let operation = match before('.', rest) {
            "fmuladd" => Operation::Fma,
            "fptrunc" | "sitofp" | "uitofp" => Operation::Convert,
            other => other.parse().ok()?,
        };
        return Some((operation, Spelling::Constrained));
    }
    if let Some(rest) = name.strip_prefix("llvm.") {
        return match before('.', rest) {
            "fmuladd" => Some((Operation::Fma, Spelling::Contractible)),
            "fptrunc" => Some((Operation::Convert, Spelling::Directed)),
            other => Some((function_named(other)?, Spelling::Intrinsic)),
        };
    }
    let unmangled = demangled(name);
    let device = if let Some(rest) = name.strip_prefix("__nv_") {
        c_function(rest)
    } else if let Some(rest) = name.strip_prefix("__ocml_") {
        rest.split_once('_')
            .filter(|(_, ty)| !ty.contains('_'))
            .and_then(|(name, _)| function_named(name))
    } else if let Some(rest) = unmangled.unwrap_or(name).strip_prefix("__spirv_ocl_") {
        function_named(rest)
    } else if let Some(unmangled) = unmangled {
        function_named(unmangled)
    } else {
        return Some((c_function(name)?, Spelling::CLibrary));
    };
    Some((device?, Spelling::Device))
}

fn before(separator: char, text: &str) -> &str {
    text.split(separator).next().unwrap_or(text)
}

/// The identifier in the Itanium mangling of a function outside any namespace.
fn demangled(name: &str) -> Option<&str> {
    identifier(name.strip_prefix("_Z")?)
}

/// The identifier that `rest` starts with, after its length.
fn identifier(rest: &str) -> Option<&str> {
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    rest.get(..length.parse().ok()?)
}

/// `sin` or `sinf`.
pub fn c_function(name: &str) -> Option<Operation> {
    function_named(name).or_else(|| function_named(name.strip_suffix('f')?))
}

/// The operation that libraries call exactly `name`. They have no `add` or `div` of floats, and a
/// function called `gelu` is the user's own.
fn function_named(name: &str) -> Option<Operation> {
    use Operation::*;
    let operation: Operation =
        if name == "pown" { return Some(Powi) } else { name.parse().ok()? };
    let is_function = !operation.is_arithmetic() && !operation.is_activation()
        || matches!(operation, Sqrt | Fma | Ldexp | Floor | Ceil | Trunc | Round | RoundEven);
    (is_function && operation.to_string() == name).then_some(operation)
}

/// Whether calling `name` shows that a function uses `errno` or the floating-point environment.
pub fn observes_environment(name: &str) -> bool {
    const ERRNO: &[&str] = &["__errno_location", "__errno", "__error", "_errno"];
    const FENV: &[&str] = &[
        "clearexcept",
        "raiseexcept",
        "testexcept",
        "setexcept",
        "holdexcept",
        "enableexcept",
        "disableexcept",
        "getexcept",
        "getexceptflag",
        "setexceptflag",
        "testexceptflag",
        "getround",
        "setround",
        "getenv",
        "setenv",
        "updateenv",
        "getmode",
        "setmode",
    ];
    const INTRINSICS: &[&str] =
        &["llvm.get.rounding", "llvm.set.rounding", "llvm.get.fp", "llvm.set.fp", "llvm.reset.fp"];
    ERRNO.contains(&name)
        || name.strip_prefix("fe").is_some_and(|rest| FENV.contains(&rest))
        || INTRINSICS.iter().any(|prefix| name.starts_with(prefix))
}
