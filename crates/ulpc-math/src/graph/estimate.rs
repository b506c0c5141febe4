//! A GPU's approximate instructions, and the worst that their documents allow them to return.
//!
//! A kernel's error is monotonic in each estimate's value, so its extremes lie at the corners
//! where every estimate is as low or as high as it may be. Sweeping the corners gives its budget.

use std::fmt;

use strum::Display;

use super::{Arithmetic, Builder, Graph, Op, Value};
use crate::{Format, Operation, power_of_two};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Vendor {
    Nvidia,
    Amd,
}

impl Vendor {
    pub const ALL: [Self; 2] = [Self::Nvidia, Self::Amd];
}

/// An f32 instruction that takes subnormals for zero, and flushes subnormal results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Estimate {
    /// `Exp2`, `Log2`, or `Div` for the reciprocal.
    pub function: Operation,
    pub vendor: Vendor,
}

impl Estimate {
    /// The vendor's stated bound. NVIDIA's for `ex2` is 2 from the rounded result.
    fn ulps(self) -> f64 {
        match (self.vendor, self.function) {
            (Vendor::Nvidia, Operation::Exp2) => 2.5,
            (Vendor::Nvidia, Operation::Div) | (Vendor::Amd, _) => 1.0,
            _ => panic!("NVIDIA states no bound in ULP for {}", self.function),
        }
    }

    pub(super) fn exact(self, x: f64) -> f64 {
        if self.function == Operation::Div {
            1.0 / x
        } else {
            crate::reference::in_f64(self.function)(x, 0.0)
        }
    }

    /// The allowed result of the largest magnitude, or of the smallest.
    fn extreme(self, x: Value<f32>, largest: bool) -> Value<f32> {
        let graph = x.graph;
        let x = flush(x);
        let exact = match self.function {
            Operation::Div => graph.float::<f64>(1.0) / x.to::<f64>(),
            function => x.to::<f64>().unary(Op::Library(function)),
        };
        // A reciprocal may take another estimate, so its bound must not jump between binades.
        let binade = match self.function {
            Operation::Div => exact.abs(),
            _ => (exact.bits() & graph.constant(f64::INFINITY.to_bits())).as_float(),
        };
        // The margin covers the f64 function's own error.
        let reach = binade * (self.ulps() * power_of_two(-23) * (1.0 + power_of_two(-20)));
        let limit = if largest { exact.abs() + reach } else { exact.abs() - reach };
        let nearest = limit.to::<f32>();
        let allowed = match largest {
            true => nearest.bits() - nearest.to::<f64>().greater(limit).count::<u32>(),
            false => nearest.bits() + nearest.to::<f64>().less(limit).count::<u32>(),
        };
        let rounded = exact.to::<f32>();
        let inexact = allowed.as_float::<f32>().flip_sign(rounded.bits() & (1 << 31));

        // Both vendors list the results for zeros, infinities and NaN, and AMD that for log2(1).
        // A value that is far beyond the largest float is an infinity by any count of ULP.
        let ordinary = x.abs().greater(0.0)
            & exact.abs().greater(0.0)
            & exact.abs().less(2.0 * Format::F32.largest());
        flush(ordinary.select(inexact, rounded))
    }
}

fn flush(x: Value<f32>) -> Value<f32> {
    x.abs().less(Format::F32.smallest_normal()).select((x.bits() & (1 << 31)).as_float(), x)
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} within {}", self.vendor, self.function, self.ulps())
    }
}

impl Value<'_, f32> {
    pub fn estimate(self, function: Operation, vendor: Vendor) -> Self {
        self.unary(Op::Estimate(Estimate { function, vendor }))
    }
}

impl Graph {
    pub fn estimates(&self) -> impl Iterator<Item = Estimate> {
        self.nodes
            .iter()
            .filter_map(|node| if let Op::Estimate(found) = node.op { Some(found) } else { None })
    }

    /// A graph that any CPU can run for each corner. Without estimates, that is this graph.
    pub fn corners(&self) -> Vec<Graph> {
        (0..1u32 << self.estimates().count()).map(|corner| self.corner(corner)).collect()
    }

    fn corner(&self, mut choices: u32) -> Graph {
        let builder = Builder::plain(Arithmetic::Fused);
        let result = builder.copy(self, |op, operands| {
            let Op::Estimate(estimate) = op else { return None };
            let largest = choices & 1 == 1;
            choices >>= 1;
            Some(estimate.extreme(Value::new(&builder, operands[0]), largest).id)
        });
        builder.finish(Value::<f32>::new(&builder, result))
    }
}
