//! Bodies of the functions that stand in for operations other than kernels.
//! Their arguments are `%x0`, `%x1` and so on.

use std::collections::BTreeSet;

use ulpc_math::{Format, Interval, Operation};

use super::{Body, float_literal, shaped, splat};
use crate::ffi::{Shape, Type};

fn returning(mut body: Body, ty: Type, instruction: String) -> Body {
    let result = body.value(instruction);
    body.statement(format_args!("ret {ty} {result}"));
    body
}

/// A call of LLVM's intrinsic `name`, whose result is of the first parameter's type.
pub fn intrinsic(name: &str, parameters: &[Type]) -> Body {
    let arguments: Vec<_> =
        parameters.iter().enumerate().map(|(index, ty)| format!("{ty} %x{index}")).collect();
    let ty = parameters[0];
    returning(Body::new(), ty, format!("call {ty} @llvm.{name}({})", arguments.join(", ")))
}

/// The target's IEEE 754 operation.
pub fn ieee(operation: Operation, parameters: &[Type]) -> Body {
    let ty = parameters[0];
    match operation {
        Operation::Sqrt | Operation::Fma | Operation::Ldexp => {
            intrinsic(&operation.to_string(), parameters)
        }
        _ => returning(Body::new(), ty, format!("f{operation} {ty} %x0, %x1")),
    }
}

/// `x0·x1 + x2`, rounded twice.
pub fn unfused(ty: Type) -> Body {
    let mut body = Body::new();
    let product = body.value(format_args!("fmul {ty} %x0, %x1"));
    returning(body, ty, format!("fadd {ty} {product}, %x2"))
}

/// An f32 with each subnormal lane replaced by a zero of its sign.
pub fn flush(ty: Type) -> Body {
    let (mut body, shape) = (Body::new(), ty.shape());
    let (integers, mask) = (shaped("i32", shape), shaped("i1", shape));
    let bits = body.value(format_args!("bitcast {ty} %x0 to {integers}"));
    let mut field = |field: f32| {
        body.value(format_args!(
            "and {integers} {bits}, {}",
            splat("i32", field.to_bits() as i32, shape)
        ))
    };
    let (exponent, sign) = (field(f32::INFINITY), field(-0.0));
    let tiny = body.value(format_args!("icmp eq {integers} {exponent}, zeroinitializer"));
    let kept =
        body.value(format_args!("select {mask} {tiny}, {integers} {sign}, {integers} {bits}"));
    returning(body, ty, format!("bitcast {integers} {kept} to {ty}"))
}

/// Traps if a lane is outside `domain`.
pub fn check_domain(ty: Type, domain: Interval) -> Body {
    let (mut body, shape) = (Body::new(), ty.shape());
    let mut beyond = |predicate: &str, end: f64| {
        let end = splat(ty.scalar(), float_literal(end), shape);
        body.value(format_args!("fcmp {predicate} {ty} %x0, {end}"))
    };
    let (below, above) = (beyond("ult", domain.low), beyond("ugt", domain.high));
    let outside = body.value(format_args!("or {} {below}, {above}", shaped("i1", shape)));
    let any = body.any_lane(&outside, shape);
    body.statement(format_args!("br i1 {any}, label %outside, label %inside"));
    body.start_block("outside");
    body.statement("call void @llvm.trap()");
    body.statement("unreachable");
    body.start_block("inside");
    body.statement("ret void");
    body
}

/// `operation` by the C library, a lane at a time, and through f32 for the 16-bit formats.
/// The declarations that it needs are added to `declarations`.
pub fn c_library(
    operation: Operation,
    parameters: &[Type],
    declarations: &mut BTreeSet<String>,
) -> Body {
    let (mut body, ty) = (Body::new(), parameters[0]);
    let mut each_lane = |body: &mut Body, operation: Operation| {
        let parameters = &parameters[..operation.arity()];
        let Shape::Vector(lanes) = ty.shape() else {
            let arguments = (0..parameters.len()).map(|index| format!("%x{index}"));
            return c_call(body, operation, parameters, arguments.collect(), declarations);
        };
        (0..lanes).fold("poison".to_owned(), |results, lane| {
            let arguments = parameters.iter().enumerate().map(|(index, ty)| match ty.shape() {
                Shape::Scalar => format!("%x{index}"),
                _ => body.value(format_args!("extractelement {ty} %x{index}, i32 {lane}")),
            });
            let arguments = arguments.collect();
            let result = c_call(body, operation, parameters, arguments, declarations);
            body.value(format_args!(
                "insertelement {ty} {results}, {} {result}, i32 {lane}",
                ty.scalar()
            ))
        })
    };
    if operation == Operation::Sincos {
        for (index, part) in [(1, Operation::Sin), (2, Operation::Cos)] {
            let result = each_lane(&mut body, part);
            body.statement(format_args!(
                "store {ty} {result}, {} %x{index}, align 1",
                parameters[index]
            ));
        }
        body.statement("ret void");
    } else {
        let result = each_lane(&mut body, operation);
        body.statement(format_args!("ret {ty} {result}"));
    }
    body
}

fn c_call(
    body: &mut Body,
    operation: Operation,
    parameters: &[Type],
    arguments: Vec<String>,
    declarations: &mut BTreeSet<String>,
) -> String {
    let own = parameters[0].scalar().to_string();
    // The C library has no powi, and only f64 holds each of its exponents.
    let in_f64 = parameters[0].format() == Some(Format::F64) || operation == Operation::Powi;
    let (wide, suffix) = if in_f64 { ("double", "") } else { ("float", "f") };
    let widened = parameters.iter().zip(arguments).map(|(ty, argument)| {
        let (from, conversion) =
            (ty.scalar().to_string(), ty.format().map_or("sitofp", |_| "fpext"));
        match from == wide {
            true => format!("{wide} {argument}"),
            false => format!(
                "{wide} {}",
                body.value(format_args!("{conversion} {from} {argument} to {wide}"))
            ),
        }
    });
    let arguments = widened.collect::<Vec<_>>().join(", ");

    let name = match operation {
        Operation::Powi => Operation::Pow,
        Operation::Rsqrt => Operation::Sqrt,
        other => other,
    };
    let signature = vec![wide; parameters.len()].join(", ");
    declarations.insert(format!("declare {wide} @{name}{suffix}({signature}) nounwind\n"));
    let mut result = body.value(format_args!("call {wide} @{name}{suffix}({arguments})"));
    if operation == Operation::Rsqrt {
        result = body.value(format_args!("fdiv {wide} 1.0, {result}"));
    }
    match own == wide {
        true => result,
        false => body.value(format_args!("fptrunc {wide} {result} to {own}")),
    }
}
