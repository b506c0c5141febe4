//! Arithmetic in any direction, with PTX's modifiers.

use super::encoding::{Direction, flush, widen};
use super::{Calculation, fma, remainder, whole};
use crate::contract::{Modifier, Rounding};
use crate::graph::{Arithmetic, Builder, Float, Graph, Integer, Value};
use crate::{Format, Operation};

impl Calculation {
    pub(super) fn graph(&self) -> Graph {
        let graph = Builder::plain(self.arithmetic);
        let needs_no_fma = matches!(self.operation, Operation::Add | Operation::Sub)
            || self.rounding == Rounding::Nearest;
        let stays_in_f32 =
            !matches!(self.operation, Operation::Fma | Operation::Rem | Operation::Ldexp)
                && (needs_no_fma || self.arithmetic == Arithmetic::Fused);
        match self.format {
            Format::F64 => graph
                .finish(self.modified(self.in_f64(self.floats(&graph)).bits()).as_float::<f64>()),
            Format::F32 => {
                let operands = self.floats::<f32>(&graph);
                let code = match stays_in_f32 {
                    true => self.in_own_format(operands, |a, b, c| a.mul_add(b, c)).bits(),
                    false => self.through_f64(operands.map(Value::to)),
                };
                graph.finish(self.modified(code).as_float::<f32>())
            }
            format => {
                let operands = [0, 1, 2].map(|at| widen(self.flushed(graph.argument(at)), format));
                graph.finish(self.modified(self.through_f64(operands)))
            }
        }
    }

    /// As many operands as any operation has. Those beyond its own are never used.
    fn floats<'g, T: Float>(&self, graph: &'g Builder<'g>) -> [Value<'g, T>; 3] {
        [0, 1, 2].map(|at| match self.modifiers.contains(&Modifier::Ftz) {
            true => flush(graph.argument::<T>(at).bits(), self.format).as_float(),
            false => graph.argument(at),
        })
    }

    fn flushed<'g, I: Integer>(&self, code: Value<'g, I>) -> Value<'g, I> {
        if self.modifiers.contains(&Modifier::Ftz) { flush(code, self.format) } else { code }
    }

    /// Applies the modifiers to a rounded result. Both clamps make −0 a +0.
    fn modified<'g, I: Integer>(&self, code: Value<'g, I>) -> Value<'g, I> {
        let (graph, layout, code) = (code.graph, self.format.layout(), self.flushed(code));
        let (zero, infinity) = (graph.integer(0), graph.integer(layout.largest_code() + 1));
        let negative_or_nan = code.greater_unsigned(infinity);
        if self.modifiers.contains(&Modifier::Saturate) {
            let one = graph.integer(i128::from(layout.bias) << layout.fraction_bits);
            negative_or_nan.select(zero, code.at_most(one))
        } else if self.modifiers.contains(&Modifier::Relu) {
            let nan = (code & graph.integer(layout.magnitude_mask())).greater(infinity);
            (negative_or_nan & !nan).select(zero, code)
        } else {
            code
        }
    }

    fn in_f64<'g>(&self, [a, b, c]: [Value<'g, f64>; 3]) -> Value<'g, f64> {
        let fused = |a: Value<'g, f64>, b, c| match self.arithmetic {
            Arithmetic::Fused => a.mul_add(b, c),
            Arithmetic::Unfused => fma::in_integers(a, b, c, Rounding::Nearest),
        };
        match self.operation {
            Operation::Fma if self.rounding == Rounding::Nearest => fused(a, b, c),
            Operation::Fma => fma::in_integers(a, b, c, self.rounding),
            Operation::Rem => remainder::remainder(a, b, self.format),
            Operation::Ldexp => self.scaled(a).as_float(),
            _ => self.in_own_format([a, b, c], fused),
        }
    }

    /// The code of `x · 2^n`, where `n` is the second argument.
    fn scaled<'g>(&self, x: Value<'g, f64>) -> Value<'g, u64> {
        // Far enough to take any value past either end of any format.
        const FAR: u32 = 4096;
        let n = x.graph.argument::<u32>(1).at_most(FAR).at_least(FAR.wrapping_neg());
        let mut unpacked = x.unpack().normalised(60);
        unpacked.exponent = unpacked.exponent + (n + FAR).to::<u64>() - FAR;
        unpacked.round(self.format, Direction::Fixed(self.rounding), false)
    }

    /// For formats of at most 24 bits. In f64 their products are exact, and a quotient or a root
    /// is never so near one of their values, or a tie, that rounding it first would matter.
    fn through_f64<'g>(&self, [a, b, c]: [Value<'g, f64>; 3]) -> Value<'g, u32> {
        let wide = match self.operation {
            Operation::Add => self.sum_to_odd(a, b),
            Operation::Sub => self.sum_to_odd(a, -b),
            Operation::Mul => a * b,
            Operation::Div => a / b,
            Operation::Sqrt => a.sqrt(),
            Operation::Fma => self.sum_to_odd(a * b, c),
            Operation::Rem => remainder::remainder(a, b, self.format),
            Operation::Ldexp => return self.scaled(a).to(),
            other => whole::to_whole(a, other),
        };
        match (self.format, self.rounding) {
            (Format::F32, Rounding::Nearest) => wide.to::<f32>().bits(),
            _ => wide.unpack().round(self.format, Direction::Fixed(self.rounding), false).to(),
        }
    }

    /// The sum, moved to an odd neighbour if it is inexact. A second rounding to at least two
    /// bits fewer then gives what one rounding of the exact sum would (Boldo and Melquiond).
    fn sum_to_odd<'g>(&self, a: Value<'g, f64>, b: Value<'g, f64>) -> Value<'g, f64> {
        // Rounding down, an exact zero from opposite signs is −0.
        let sum = if self.rounding == Rounding::Down { -(-a - b) } else { a + b };
        let (below, above) = (sum_is_below(a, b, sum), sum_is_below(-a, -b, -sum));
        let too_large = sum.less(0.0).select(below, above);
        ((sum.bits() - too_large.count::<u64>()) | (below | above).count()).as_float()
    }

    /// Rounds to nearest, finds on which side the exact result lies, and steps if the direction
    /// asks for it. `fused` is an FMA. Its result keeps its sign when it underflows, and an exact
    /// zero is +0, so the sign bit of a residual is always right.
    fn in_own_format<'g, T: Float>(
        &self,
        [a, b, _]: [Value<'g, T>; 3],
        fused: impl Fn(Value<'g, T>, Value<'g, T>, Value<'g, T>) -> Value<'g, T>,
    ) -> Value<'g, T> {
        let graph = a.graph;
        let sign_of = |x: Value<'g, T>| x.bits() & graph.float::<T>(-0.0).bits();
        let negative_and_not_nan =
            |x: Value<'g, T>| x.bits().less(graph.float::<T>(f64::NEG_INFINITY).bits() + 1);
        let b = if self.operation == Operation::Sub { -b } else { b };
        let nearest = match self.operation {
            Operation::Add | Operation::Sub if self.rounding == Rounding::Down => -(-a - b),
            Operation::Add | Operation::Sub => a + b,
            Operation::Mul => a * b,
            Operation::Div => a / b,
            Operation::Sqrt => a.sqrt(),
            other => whole::to_whole(a, other),
        };
        // Whether `turn(nearest)` is below the exact result, turned likewise.
        let is_below = |turn: &dyn Fn(Value<'g, T>) -> Value<'g, T>| match self.operation {
            Operation::Add | Operation::Sub => sum_is_below(turn(a), turn(b), turn(nearest)),
            Operation::Mul => negative_and_not_nan(fused(-turn(a), b, turn(nearest))),
            Operation::Div => {
                negative_and_not_nan(fused(turn(nearest), b.abs(), -turn(a).flip_sign(sign_of(b))))
            }
            _ => negative_and_not_nan(fused(turn(nearest), nearest.abs(), -turn(a))),
        };
        let (bits, upward) = (nearest.bits(), nearest.bits().spread_sign() | 1);
        let stepped = match self.rounding {
            Rounding::Nearest => return nearest,
            Rounding::Away => unreachable!("selection refuses it"),
            Rounding::Up => bits + is_below(&|x| x).select(upward, 0),
            Rounding::Down => bits - is_below(&|x| -x).select(upward, 0),
            Rounding::Zero => {
                bits - is_below(&|x| -x.flip_sign(sign_of(nearest))).count::<T::Bits>()
            }
        };
        stepped.as_float()
    }
}

/// Whether `sum`, which is `a + b` rounded to nearest, is below the exact sum. The difference
/// from the larger operand is exact, and the other one cannot mislead, even on overflow.
fn sum_is_below<'g, T: Float>(
    a: Value<'g, T>,
    b: Value<'g, T>,
    sum: Value<'g, T>,
) -> Value<'g, bool> {
    (sum - a).less(b) | (sum - b).less(a)
}
