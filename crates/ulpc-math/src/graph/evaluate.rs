//! Running a graph on one input, which is how constant arguments are folded.

use super::{Graph, Node, Op, Type};

impl Graph {
    /// For a graph of 32-bit arguments and a float result.
    pub fn evaluate(&self, arguments: &[f32]) -> f64 {
        let bits = self.run(&Vec::from_iter(arguments.iter().map(|x| x.to_bits().into())));
        match self.result_type() {
            Type::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The result's bits from the arguments'. An estimate gives its exact value, rounded.
    pub fn run(&self, arguments: &[u64]) -> u64 {
        self.trace(arguments)[self.result()]
    }

    /// The bits of every node.
    pub fn trace(&self, arguments: &[u64]) -> Vec<u64> {
        let mut values: Vec<u64> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let operand = |index: usize| node.operands.get(index).map_or(0, |&id| values[id]);
            let from = node.operands.first().map_or(node.ty, |&id| self.nodes[id].ty);
            let bits = match node.op {
                Op::Argument(position) => arguments[position],
                _ => apply(node, from, [operand(0), operand(1), operand(2)]),
            };
            values.push(bits & (u64::MAX >> (64 - node.ty.bits())));
        }
        values
    }
}

/// `from` is the type of the first operand.
fn apply(node: &Node, from: Type, operands: [u64; 3]) -> u64 {
    let [a, b, c] = operands;
    let sign_bit = 1 << (from.bits() - 1);
    // Exact for floats and for 32-bit integers. f64 has more than twice the precision of f32,
    // so rounding a sum, product, quotient or root through it gives the same f32.
    let [x, y, z] = operands.map(|bits| match from {
        Type::F32 => f64::from(f32::from_bits(bits as u32)),
        Type::F64 => f64::from_bits(bits),
        Type::I64 => bits as i64 as f64,
        _ => f64::from(bits as i32),
    });
    let rounded = |value: f64| match node.ty {
        Type::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    let float = from.is_float();
    let less = |left: usize, right: usize| match float {
        true => [x, y][left] < [x, y][right],
        false => operands[left] ^ sign_bit < operands[right] ^ sign_bit,
    };
    match &node.op {
        Op::Argument(_) => unreachable!("the caller supplies the argument"),
        Op::Constant(bits) => *bits,
        Op::Neg => a ^ sign_bit,
        Op::Abs => a & !sign_bit,
        Op::Convert if (from, node.ty) == (Type::I64, Type::F32) => {
            (a as i64 as f32).to_bits().into()
        }
        Op::Convert if node.ty.is_float() => rounded(x),
        Op::Convert if float && node.ty == Type::I32 => x as i32 as u64,
        Op::Convert if float => x as i64 as u64,
        Op::Bitcast | Op::Convert | Op::Bundle => a,
        Op::Add if float => rounded(x + y),
        Op::Add => a.wrapping_add(b),
        Op::Sub if float => rounded(x - y),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul if float => rounded(x * y),
        Op::Mul => a.wrapping_mul(b),
        Op::Sqrt => rounded(x.sqrt()),
        Op::Estimate(estimate) => rounded(estimate.exact(x)),
        Op::Library(function) => rounded(crate::reference::in_f64(*function)(x, 0.0)),
        Op::LeadingZeros => (a.leading_zeros() - (64 - from.bits())).into(),
        Op::ShiftRightSigned(count) => ((a ^ sign_bit) >> count).wrapping_sub(sign_bit >> count),
        Op::ShiftLeftBy => a << (b % u64::from(from.bits())),
        Op::ShiftRightBy => a >> (b % u64::from(from.bits())),
        Op::Div => rounded(x / y),
        Op::Fma if from == Type::F32 => (x as f32).mul_add(y as f32, z as f32).to_bits().into(),
        Op::Fma => x.mul_add(y, z).to_bits(),
        Op::AtMost => [a, b][usize::from(less(1, 0))],
        Op::AtLeast => [a, b][usize::from(less(0, 1))],
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::ShiftLeft(count) => a << count,
        Op::ShiftRight(count) => a >> count,
        Op::Less => less(0, 1).into(),
        Op::LessUnsigned => (a < b).into(),
        Op::Equal if float => (x == y).into(),
        Op::Equal => (a == b).into(),
        Op::Select | Op::Guard | Op::Rare => [c, b][a as usize],
        Op::Lookup(table) => table[a as usize % table.len()],
        Op::Column(table, column) => table.entry(a, *column),
    }
}
