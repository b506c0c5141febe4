//! Bodies of the functions that stand in for operations other than kernels.
//! Their arguments are `%x0`, `%x1` and so on.

use std::collections::BTreeSet;

use ulpc_math::{Format, Interval, Operation};

use super::lanes::{broadcast, in_chunks};
use super::{Body, Ports, float_literal, shaped, splat};
use crate::ffi::{Element, Shape, Type};

pub fn returning(mut body: Body, ty: Type, instruction: String) -> Body {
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
        Operation::Add | Operation::Sub | Operation::Mul | Operation::Div | Operation::Rem => {
            returning(Body::new(), ty, format!("f{operation} {ty} %x0, %x1"))
        }
        _ => intrinsic(&operation.to_string(), parameters),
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

/// A function of f32 or f64 by the C library, a lane at a time. The declaration that it needs is
/// added to `declarations`.
pub fn c_library(
    operation: Operation,
    parameters: &[Type],
    declarations: &mut BTreeSet<String>,
) -> Body {
    let (mut body, ty) = (Body::new(), parameters[0]);
    let ports = Ports::of(ty, parameters);
    let (own, arguments) =
        (&ports.result, Vec::from_iter((0..parameters.len()).map(|at| format!("%x{at}"))));
    // It has neither powi nor rsqrt. Only f64 holds each of powi's exponents.
    let (name, wide) = match (operation, own.as_str()) {
        (Operation::Powi, _) => ("pow".into(), "double"),
        (Operation::Rsqrt, "float") => ("sqrtf".into(), "float"),
        (Operation::Rsqrt, _) => ("sqrt".into(), "double"),
        (_, "float") => (format!("{operation}f"), "float"),
        _ => (operation.to_string(), "double"),
    };
    let types = vec![wide; parameters.len()];
    declarations.insert(format!("declare {wide} @{name}({}) nounwind\n", types.join(", ")));
    let result =
        in_chunks(&mut body, &ports, (ty.shape(), 1), &arguments, |body, mut arguments| {
            for (argument, from) in
                arguments.iter_mut().zip(&ports.parameters).filter(|(_, from)| *from != wide)
            {
                let conversion = if from == own { "fpext" } else { "sitofp" };
                *argument = body.value(format_args!("{conversion} {from} {argument} to {wide}"));
            }
            let result = body.call(wide, &name, &types, &arguments);
            match operation {
                Operation::Rsqrt => body.value(format_args!("fdiv {wide} 1.0, {result}")),
                _ if own != wide => body.value(format_args!("fptrunc {wide} {result} to {own}")),
                _ => result,
            }
        });
    body.statement(format_args!("ret {ty} {result}"));
    body
}

/// An integer exponent as an i32 in each of `shape`'s lanes. A wider one is clamped, and keeps its
/// parity, which gives a power its sign.
pub fn exponent(ty: Type, shape: Shape) -> Body {
    let (mut body, narrow) = (Body::new(), ty.with_integers(32));
    let mut value = "%x0".to_owned();
    if let Element::Integer(33..) = ty.element() {
        for (extreme, end) in [("smin", i32::MAX), ("smax", i32::MIN)] {
            value = body.call(
                ty,
                &format!("llvm.{extreme}"),
                &[ty, ty],
                &[value, splat(ty.scalar(), end, ty.shape())],
            );
        }
        let mut masked = |value: &str, mask: i32| {
            body.value(format_args!("and {ty} {value}, {}", splat(ty.scalar(), mask, ty.shape())))
        };
        let (even, parity) = (masked(&value, !1), masked("%x0", 1));
        value = body.value(format_args!("or {ty} {even}, {parity}"));
        value = body.value(format_args!("trunc {ty} {value} to {narrow}"));
    } else if ty != narrow {
        value = body.value(format_args!("sext {ty} {value} to {narrow}"));
    }
    if ty.shape() != shape {
        value = broadcast(&mut body, "i32", &value, shape.lanes());
    }
    body.statement(format_args!("ret {} {value}", narrow.with_shape(shape)));
    body
}

/// An integer of up to 64 bits as two f64 whose sum it is exactly.
pub fn integer_halves(ty: Type, signed: bool) -> Body {
    let (mut body, wide, floats) = (Body::new(), ty.with_integers(64), ty.with_format(Format::F64));
    let sign = if signed { 's' } else { 'u' };
    let extension = if signed { "sext" } else { "zext" };
    let whole = if ty == wide {
        "%x0".into()
    } else {
        body.value(format_args!("{extension} {ty} %x0 to {wide}"))
    };
    let halves = [-1i64 << 32, u32::MAX.into()].map(|mask| {
        let half =
            body.value(format_args!("and {wide} {whole}, {}", splat("i64", mask, ty.shape())));
        body.value(format_args!("{sign}itofp {wide} {half} to {floats}"))
    });
    let (tuple, result) = body.tuple(floats, &halves);
    body.statement(format_args!("ret {tuple} {result}"));
    body
}

/// Gives a sine and a cosine to the caller of `sincos`: in a structure, or through two pointers.
pub fn deliver_pair(parameters: &[Type]) -> Body {
    let (mut body, ty) = (Body::new(), parameters[0]);
    if let [_, _, sine, cosine] = parameters {
        body.statement(format_args!(
            "store {ty} %x0, {sine} %x2, align {}",
            ty.format().map_or(1, |f| f.bits() / 8)
        ));
        body.statement(format_args!(
            "store {ty} %x1, {cosine} %x3, align {}",
            ty.format().map_or(1, |f| f.bits() / 8)
        ));
        body.statement("ret void");
    } else {
        let (tuple, result) = body.tuple(ty, &["%x0".into(), "%x1".into()]);
        body.statement(format_args!("ret {tuple} {result}"));
    }
    body
}

/// Asks for the cache lines of `bytes` that lie a page ahead of a pointer. That never faults.
pub fn prefetch(pointer: Type, bytes: usize) -> Body {
    const AHEAD: usize = 4096;
    const CACHE_LINE: usize = 64;
    let mut body = Body::new();
    for offset in (AHEAD..AHEAD + bytes).step_by(CACHE_LINE) {
        let line = body.value(format_args!("getelementptr i8, {pointer} %x0, i64 {offset}"));
        body.statement(format_args!(
            "call void @llvm.prefetch({pointer} {line}, i32 0, i32 3, i32 1)"
        ));
    }
    body.statement("ret void");
    body
}
