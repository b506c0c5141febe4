//! Conversions between formats.

use super::encoding::{Direction, flush, widen};
use crate::contract::{Modifier, Rounding};
use crate::graph::{Arithmetic, Builder, Float, Graph, Value};
use crate::{Format, Specials};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Conversion {
    pub from: Format,
    pub to: Format,
    pub rounding: Rounding,
    /// `Saturate` gives the largest finite value for anything beyond it, `Relu` makes a negative
    /// value +0, and `Ftz` flushes f32 subnormals.
    pub modifiers: Vec<Modifier>,
    /// Round stochastically, by this many low bits of a second argument.
    pub random_bits: Option<u32>,
}

impl Conversion {
    pub fn nearest(from: Format, to: Format) -> Self {
        Self { from, to, rounding: Rounding::Nearest, modifiers: Vec::new(), random_bits: None }
    }

    /// Whether `to` holds every value of `from`.
    pub fn is_exact(&self) -> bool {
        let (from, to) = (self.from, self.to);
        let fits = from.precision() <= to.precision()
            && from.largest() <= to.largest()
            && from.ulp(0.0) >= to.ulp(0.0);
        from == to || (fits && to.layout().specials == Specials::Ieee)
    }

    /// The most random bits that stochastic rounding can use: those that a normal value loses.
    pub fn most_random_bits(&self) -> u32 {
        let wide = if self.from == Format::F64 { Format::F64 } else { Format::F32 };
        wide.precision().saturating_sub(self.to.precision()).min(32)
    }

    pub(super) fn graph(&self) -> Graph {
        let graph = Builder::plain(Arithmetic::Unfused);
        match (self.from, self.to) {
            (Format::F64, _) => self.finish(graph.argument::<f64>(0)),
            (Format::F32, to) => {
                let x = self.flushed(graph.argument(0));
                if to == Format::F64 { self.finish(x.to::<f64>()) } else { self.finish(x) }
            }
            (from, Format::F64) => self.finish(widen::<f64>(graph.argument(0), from)),
            (from, _) => self.finish(widen::<f32>(graph.argument(0), from)),
        }
    }

    fn flushed<'g>(&self, x: Value<'g, f32>) -> Value<'g, f32> {
        if self.modifiers.contains(&Modifier::Ftz) {
            flush(x.bits(), Format::F32).as_float()
        } else {
            x
        }
    }

    /// Rounds `x`, which holds the argument exactly.
    fn finish<T: Float>(&self, mut x: Value<T>) -> Graph {
        let (graph, saturate) = (x.graph, self.modifiers.contains(&Modifier::Saturate));
        if self.modifiers.contains(&Modifier::Relu) {
            // The signed integers below these bits are exactly the negative floats that are not NaN.
            let after_infinity = graph.float::<T>(f64::NEG_INFINITY).bits() + 1;
            x = x.bits().less(after_infinity).select(graph.float(0.0), x);
        }
        if self.to == T::FORMAT {
            let x = if saturate { x.clamp_magnitude(self.to.largest()) } else { x };
            return if self.to == Format::F32 {
                graph.finish(self.flushed(x.to()))
            } else {
                graph.finish(x)
            };
        }
        let direction = match self.random_bits {
            Some(count) => Direction::Stochastic(graph.argument::<u32>(1).to(), count),
            None => Direction::Fixed(self.rounding),
        };
        let is_directed = [Rounding::Up, Rounding::Down, Rounding::Zero].contains(&self.rounding);
        if self.to == Format::F32 && is_directed && self.random_bits.is_none() && !saturate {
            return graph.finish(self.flushed(stepped(x, self.rounding)));
        }
        let is_nearest = matches!(direction, Direction::Fixed(Rounding::Nearest));
        let quick = is_nearest.then(|| x.round_by_adding(self.to, saturate)).flatten();
        let quick =
            quick.or_else(|| x.round_by_shortening(self.to, direction).filter(|_| !saturate));
        let code =
            quick.unwrap_or_else(|| x.unpack().round(self.to, direction, saturate)).to::<u32>();
        if self.to == Format::F32 {
            graph.finish(self.flushed(code.as_float()))
        } else {
            graph.finish(code)
        }
    }
}

/// The nearest f32, or its neighbour if that lies on the wrong side of `x`.
fn stepped<T: Float>(x: Value<T>, rounding: Rounding) -> Value<f32> {
    let nearest = x.to::<f32>();
    let (back, upward) = (nearest.to::<T>(), nearest.bits().spread_sign() | 1);
    let bits = match rounding {
        Rounding::Up => nearest.bits() + back.less(x).select(upward, 0),
        Rounding::Down => nearest.bits() - back.greater(x).select(upward, 0),
        _ => nearest.bits() - back.abs().greater(x.abs()).count::<u32>(),
    };
    // Under flush-to-zero the step may have started from a flushed result, and the test flushes it again.
    let y = bits.as_float::<f32>();
    y.equals(0.0).select(y.sign().as_float(), y)
}
