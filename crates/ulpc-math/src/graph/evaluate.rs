//! Running a graph on one input, which is how constant arguments are folded.

use super::{Graph, Node, Op, Type};

impl Graph {
    pub fn evaluate(&self, argument: f32) -> f32 {
        let mut values: Vec<u64> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let operand = |index: usize| node.operands.get(index).map_or(0, |&id| values[id]);
            let from = node.operands.first().map_or(node.ty, |&id| self.nodes[id].ty);
            let bits = match node.op {
                Op::Argument(_) => argument.to_bits().into(),
                _ => apply(node, from, [operand(0), operand(1), operand(2)]),
            };
            values.push(bits & (u64::MAX >> (64 - node.ty.bits())));
        }
        f32::from_bits(values[self.result()] as u32)
    }
}

/// `from` is the type of the first operand.
fn apply(node: &Node, from: Type, operands: [u64; 3]) -> u64 {
    let [a, b, c] = operands;
    let sign_bit = 1 << (from.bits() - 1);
    // Exact for floats and for 32-bit integers. f64 has more than twice the precision of f32,
    // so rounding a sum, product or quotient through it gives the same f32.
    let [x, y, z] = operands.map(|bits| match from {
        Type::F32 => f64::from(f32::from_bits(bits as u32)),
        Type::F64 => f64::from_bits(bits),
        _ => f64::from(bits as i32),
    });
    let rounded = |value: f64| match node.ty {
        Type::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    let float = from.is_float();
    match &node.op {
        Op::Argument(_) => unreachable!("the caller supplies the argument"),
        Op::Constant(bits) => *bits,
        Op::Neg => a ^ sign_bit,
        Op::Abs => a & !sign_bit,
        Op::Convert if node.ty.is_float() => {
            assert_ne!(from, Type::I64, "vector units lack this conversion");
            rounded(x)
        }
        Op::Bitcast | Op::Convert => a,
        Op::Add if float => rounded(x + y),
        Op::Add => a.wrapping_add(b),
        Op::Sub if float => rounded(x - y),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => rounded(x * y),
        Op::Div => rounded(x / y),
        Op::Fma if from == Type::F32 => (x as f32).mul_add(y as f32, z as f32).to_bits().into(),
        Op::Fma => x.mul_add(y, z).to_bits(),
        Op::AtMost => [a, b][usize::from(x > y)],
        Op::AtLeast => [a, b][usize::from(x < y)],
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::ShiftLeft(count) => a << count,
        Op::ShiftRight(count) => a >> count,
        Op::Less if float => (x < y).into(),
        Op::Less => (a ^ sign_bit < b ^ sign_bit).into(),
        Op::LessUnsigned => (a < b).into(),
        Op::Equal if float => (x == y).into(),
        Op::Equal => (a == b).into(),
        Op::Select | Op::Guard | Op::Rare => [c, b][a as usize],
        Op::Lookup(table) => table[a as usize % table.len()],
    }
}
