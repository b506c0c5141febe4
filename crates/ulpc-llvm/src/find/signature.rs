//! Checking that a call's types are those of the operation that its name suggests.

use ulpc_math::limits::LANES;
use ulpc_math::{Format, Operation};

use super::names::Recognised;
use super::{Source, Spelling};
use crate::ffi::{Element, Shape, Type};

/// The result's format, and what a conversion takes. `None` if the call only shares its name, or
/// is on a type that ulpc leaves to LLVM. Those are errors for `llvm.fpbuiltin`, which nothing
/// else can compile.
pub fn formats<'m>(
    found: &Recognised,
    result: Type<'m>,
    types: &[Type<'m>],
) -> Result<Option<(Format, Option<Source>)>, String> {
    let Recognised { operation, spelling, .. } = *found;
    let checked_by_llvm = !spelling.is_library_name() && spelling != Spelling::FpBuiltin;
    let first = types.first();
    let formats = match (found.formats, operation) {
        (Some((from, to)), _) => Some((to, Some(Source::Float(from)))),
        (None, Operation::Convert) => {
            let source = first.and_then(|first| match first.element() {
                Element::Float(format) => Some(Source::Float(format)),
                Element::Integer(_) => Some(Source::Integer { signed: found.signed }),
                _ => None,
            });
            result.format().zip(source).map(|(format, source)| (format, Some(source)))
        }
        (None, Operation::Sincos) => {
            first.and_then(|first| first.format()).map(|format| (format, None))
        }
        _ => result.format().map(|format| (format, None)),
    };
    let formats = formats.filter(|_| checked_by_llvm || fits(found, result, types));
    if formats.is_none() && spelling == Spelling::FpBuiltin {
        let listed: Vec<_> = types.iter().map(Type::to_string).collect();
        return Err(format!(
            "{operation} is called as `{result} ({})`; {}",
            listed.join(", "),
            expected(operation)
        ));
    }
    if !operation.is_arithmetic()
        && matches!(types[0].shape(), Shape::Vector(lanes) if lanes > LANES)
    {
        return Err(format!("a vector for {operation} may have at most {LANES} lanes"));
    }
    if formats.is_some() && types[0].shape() == Shape::Scalable {
        return match operation.is_arithmetic() && checked_by_llvm {
            true => Ok(formats),
            false => {
                Err(format!("{operation} on scalable vectors is not supported; use a fixed length"))
            }
        };
    }
    Ok(formats)
}

fn expected(operation: Operation) -> String {
    let signature = match (operation, operation.arity()) {
        (Operation::Convert, _) => {
            return "it must take the first format that it names, and optionally an i32 of random bits, and return the \
                    second; a format that LLVM lacks is an integer at least as wide"
                .into();
        }
        (Operation::Sincos, _) => "void (T, ptr, ptr)",
        (Operation::Powi | Operation::Ldexp, _) => "T (T, i32)",
        (_, 1) => "T (T)",
        (_, 2) => "T (T, T)",
        _ => "T (T, T, T)",
    };
    let mixed = if operation.is_arithmetic() {
        "; an operand may be narrower than T, but not wider"
    } else {
        ""
    };
    format!(
        "it must be `{signature}`, where T is half, bfloat, float, double or a vector of one of them{mixed}"
    )
}

fn fits<'m>(found: &Recognised, result: Type<'m>, types: &[Type<'m>]) -> bool {
    let is_pointer = |ty: &Type| ty.element() == Element::Pointer && ty.shape() == Shape::Scalar;
    let holds = |ty: Type, format: Format| match ty.element() {
        Element::Integer(bits) => {
            ty.with_format(format).format().is_none() && (format.bits()..=32).contains(&bits)
        }
        element => element == Element::Float(format),
    };
    let widens = |ty: &Type| {
        let narrower =
            ty.format().zip(result.format()).is_some_and(|(own, wide)| own.bits() < wide.bits());
        found.spelling == Spelling::FpBuiltin
            && found.operation.is_arithmetic()
            && narrower
            && ty.shape() == result.shape()
    };
    match (found.operation, types) {
        (Operation::Convert, [source, random @ ..]) => {
            let takes_random = random.is_empty() || random == [source.with_integers(32)];
            found.formats.is_some_and(|(from, to)| holds(*source, from) && holds(result, to))
                && takes_random
                && source.shape() == result.shape()
        }
        (Operation::Sincos, [_, sine, cosine]) => {
            result.is_void() && is_pointer(sine) && is_pointer(cosine)
        }
        (Operation::Sincos, [angle]) => {
            found.spelling == Spelling::FpBuiltin && result == angle.tuple(2)
        }
        (Operation::Sincos, _) => false,
        (Operation::Powi | Operation::Ldexp, [base, exponent]) => {
            *base == result
                && matches!(exponent.element(), Element::Integer(_))
                && (exponent.shape() == base.shape() || exponent.shape() == Shape::Scalar)
        }
        (operation, _) => {
            types.len() == operation.arity() && types.iter().all(|ty| *ty == result || widens(ty))
        }
    }
}
