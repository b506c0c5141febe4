//! Checking that a call's types are those of the operation that its name suggests.

use ulpc_math::{Format, Operation};

use super::Spelling;
use crate::ffi::{Element, Shape, Type};

/// The operation's format. `None` if the call only shares its name, or is on a type that ulpc
/// leaves to LLVM. Those are errors for `llvm.fpbuiltin`, which nothing else can compile.
pub fn format_of<'m>(
    operation: Operation,
    spelling: Spelling,
    result: Type<'m>,
    types: &[Type<'m>],
) -> Result<Option<Format>, String> {
    let checked_by_llvm = !spelling.is_library_name() && spelling != Spelling::FpBuiltin;
    let format = match operation {
        Operation::Convert => result.format(),
        _ => types.first().and_then(|first| first.format()),
    };
    let format = format.filter(|_| checked_by_llvm || fits(operation, result, types));
    if format.is_none() && spelling == Spelling::FpBuiltin {
        let expected = match (operation, operation.arity()) {
            (Operation::Sincos, _) => "void (T, ptr, ptr)",
            (Operation::Powi | Operation::Ldexp, _) => "T (T, i32)",
            (_, 1) => "T (T)",
            (_, 2) => "T (T, T)",
            _ => "T (T, T, T)",
        };
        let found: Vec<_> = types.iter().map(Type::to_string).collect();
        return Err(format!(
            "{operation} is called as `{result} ({})`; it must be `{expected}`, where T is half, \
             bfloat, float, double or a vector of one of them",
            found.join(", ")
        ));
    }
    let needs_rewriting = !(operation.is_arithmetic() && checked_by_llvm);
    if format.is_some() && needs_rewriting && types[0].shape() == Shape::Scalable {
        return Err(format!(
            "{operation} on scalable vectors is not supported; use a fixed length"
        ));
    }
    Ok(format)
}

fn fits<'m>(operation: Operation, result: Type<'m>, types: &[Type<'m>]) -> bool {
    let is_pointer = |ty: &Type| ty.element() == Element::Pointer && ty.shape() == Shape::Scalar;
    match (operation, types) {
        (Operation::Sincos, [_, sine, cosine]) => {
            result.is_void() && is_pointer(sine) && is_pointer(cosine)
        }
        (Operation::Sincos, _) => false,
        (Operation::Powi | Operation::Ldexp, [base, exponent]) => {
            let one_for_all = operation == Operation::Powi && exponent.shape() == Shape::Scalar;
            *base == result
                && exponent.element() == Element::Integer
                && (exponent.shape() == base.shape() || one_for_all)
        }
        _ => types.len() == operation.arity() && types.iter().all(|ty| *ty == result),
    }
}
