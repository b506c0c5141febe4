//! The instructions for one node of a graph.

use ulpc_math::Operation;
use ulpc_math::graph::{Estimate, Node, NodeId, Op, Type, Vendor};

use super::{Body, float_literal, shaped, splat};
use crate::Target;
use crate::ffi::Shape;

pub fn element(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "i1",
        Type::I32 => "i32",
        Type::I64 => "i64",
        Type::F32 => "float",
        Type::F64 => "double",
    }
}

pub fn literal(ty: Type, bits: u64) -> String {
    match ty {
        Type::F32 => float_literal(f32::from_bits(bits as u32).into()),
        Type::F64 => float_literal(f64::from_bits(bits)),
        Type::I32 => (bits as i32).to_string(),
        Type::Bool | Type::I64 => (bits as i64).to_string(),
    }
}

/// Stops later passes from fusing or reassociating across a float, whatever their flags.
pub fn fence(body: &mut Body, ty: Type, shape: Shape, value: &str, target: &Target) -> String {
    if !ty.is_float() {
        return value.to_owned();
    }
    let ty = shaped(element(ty), shape);
    body.value(match target.gpu() {
        // AMDGPU cannot select LLVM's fence on a value that is the same in every thread.
        Some(Vendor::Amd) => {
            format!("call {ty} asm \"\", \"=v,0\"({ty} {value}) memory(none) nounwind willreturn")
        }
        _ => format!("call {ty} @llvm.arithmetic.fence({ty} {value})"),
    })
}

/// The same low bits in another element type, with zeros above.
pub fn reinterpret(body: &mut Body, shape: Shape, value: &str, from: &str, to: &str) -> String {
    let bits = |element: &str| match element {
        "half" | "bfloat" => 16,
        "float" => 32,
        "double" => 64,
        integer => integer[1..].parse().unwrap_or(0),
    };
    let resize = if bits(from) < bits(to) { "zext" } else { "trunc" };
    let (mut value, mut current) = (value.to_owned(), from.to_owned());
    for (cast, next) in [
        ("bitcast", format!("i{}", bits(from))),
        (resize, format!("i{}", bits(to))),
        ("bitcast", to.into()),
    ] {
        if from != to && current != next {
            value = body.value(format_args!(
                "{cast} {} {value} to {}",
                shaped(&current, shape),
                shaped(&next, shape)
            ));
            current = next;
        }
    }
    value
}

/// Any node but an argument, a look-up or a branch.
pub fn emit(
    body: &mut Body,
    nodes: &[Node],
    id: NodeId,
    operands: &[&str],
    shape: Shape,
    target: &Target,
) -> String {
    let node = &nodes[id];
    let from = node.operands.first().map_or(node.ty, |&first| nodes[first].ty);
    let [ty, result, mask] = [from, node.ty, Type::Bool].map(|ty| shaped(element(ty), shape));
    let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or_default());
    let binary = |float: &str, integer: &str| {
        format!("{} {ty} {a}, {b}", if from.is_float() { float } else { integer })
    };
    let call = |name: &str| {
        let arguments: Vec<_> = operands.iter().map(|operand| format!("{ty} {operand}")).collect();
        format!("call {result} @llvm.{name}({})", arguments.join(", "))
    };
    let constant = |bits: u64| splat(element(node.ty), literal(node.ty, bits), shape);
    let instruction = match &node.op {
        Op::Constant(bits) => return constant(*bits),
        // ptxas fuses across a fence. It leaves alone an instruction that names its rounding.
        Op::Add | Op::Sub | Op::Mul if from.is_float() && target.gpu() == Some(Vendor::Nvidia) => {
            let b = if node.op == Op::Sub {
                body.value(format_args!("fneg {ty} {b}"))
            } else {
                b.into()
            };
            let name = if node.op == Op::Mul { "mul" } else { "add" };
            let suffix = if from == Type::F64 {
                "d"
            } else if target.flushes {
                "ftz.f"
            } else {
                "f"
            };
            format!("call {ty} @llvm.nvvm.{name}.rn.{suffix}({ty} {a}, {ty} {b})")
        }
        Op::Mul => {
            let product = body.value(binary("fmul", "mul"));
            return fence(body, node.ty, shape, &product, target);
        }
        Op::Neg => format!("fneg {ty} {a}"),
        Op::Abs => call("fabs"),
        Op::Bitcast => format!("bitcast {ty} {a} to {result}"),
        Op::Convert => match (from.is_float(), node.ty.is_float(), from.bits() < node.ty.bits()) {
            (true, true, true) => format!("fpext {ty} {a} to {result}"),
            (true, true, false) => format!("fptrunc {ty} {a} to {result}"),
            (true, false, _) => call("fptosi.sat"),
            (false, true, _) => format!("sitofp {ty} {a} to {result}"),
            (false, false, _) => {
                return reinterpret(body, shape, a, element(from), element(node.ty));
            }
        },
        Op::Add => binary("fadd", "add"),
        Op::Sub => binary("fsub", "sub"),
        Op::Div => format!("fdiv {ty} {a}, {b}"),
        Op::Fma => call("fma"),
        Op::Sqrt => call("sqrt"),
        Op::Estimate(estimate) => call(estimate_intrinsic(*estimate)),
        Op::Library(function) => call(&function.to_string()),
        Op::LeadingZeros => format!("call {ty} @llvm.ctlz({ty} {a}, i1 false)"),
        Op::AtMost | Op::AtLeast => {
            let names = if node.op == Op::AtMost {
                ["smin", "minimum", "olt"]
            } else {
                ["smax", "maximum", "ogt"]
            };
            // LLVM's `minimum` differs from the node only for a limit that is zero or NaN.
            let limit_is_plain = matches!(nodes[node.operands[1]].op, Op::Constant(bits) if bits << (65 - from.bits()) != 0);
            if !from.is_float() {
                call(names[0])
            } else if limit_is_plain
                && (target.has("neon") || target.has("sm_80") && from == Type::F32)
            {
                call(names[1])
            } else {
                let beyond = body.value(format_args!("fcmp {} {ty} {b}, {a}", names[2]));
                format!("select {mask} {beyond}, {ty} {b}, {ty} {a}")
            }
        }
        Op::And => format!("and {ty} {a}, {b}"),
        Op::Or => format!("or {ty} {a}, {b}"),
        Op::Xor => format!("xor {ty} {a}, {b}"),
        Op::ShiftLeft(count) => format!("shl {ty} {a}, {}", constant((*count).into())),
        Op::ShiftRight(count) => format!("lshr {ty} {a}, {}", constant((*count).into())),
        Op::ShiftRightSigned(count) => format!("ashr {ty} {a}, {}", constant((*count).into())),
        Op::ShiftLeftBy | Op::ShiftRightBy => {
            let count =
                body.value(format_args!("and {ty} {b}, {}", constant((from.bits() - 1).into())));
            format!("{} {ty} {a}, {count}", if node.op == Op::ShiftLeftBy { "shl" } else { "lshr" })
        }
        Op::Less => binary("fcmp olt", "icmp slt"),
        Op::LessUnsigned => format!("icmp ult {ty} {a}, {b}"),
        Op::Equal => binary("fcmp oeq", "icmp eq"),
        Op::Select => format!("select {mask} {a}, {result} {b}, {result} {c}"),
        Op::Bundle => unreachable!("its parts are compiled one by one"),
        Op::Argument(_) | Op::Lookup(_) | Op::Column(..) | Op::Guard | Op::Rare => {
            unreachable!("the graph's emitter has these")
        }
    };
    body.value(instruction)
}

fn estimate_intrinsic(Estimate { function, vendor }: Estimate) -> &'static str {
    match (vendor, function) {
        (Vendor::Nvidia, Operation::Exp2) => "nvvm.ex2.approx.ftz",
        (Vendor::Nvidia, _) => "nvvm.rcp.approx.ftz.f",
        (Vendor::Amd, Operation::Exp2) => "amdgcn.exp2",
        (Vendor::Amd, Operation::Log2) => "amdgcn.log",
        (Vendor::Amd, _) => "amdgcn.rcp",
    }
}
