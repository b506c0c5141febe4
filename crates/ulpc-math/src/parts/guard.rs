//! Guards that several recipes share.

use crate::Interval;
use crate::graph::Value;

/// The normal floats above 0.
pub const POSITIVE: Interval = Interval::new(f32::MIN_POSITIVE as f64, f32::MAX as f64);

/// A NaN with every bit set, which makes selecting it a single OR.
pub fn nan(like: Value<f32>) -> Value<f32> {
    like.graph.constant(f32::from_bits(u32::MAX))
}

fn bits(end: f64) -> u32 {
    (end as f32).to_bits()
}

/// For a core that takes every input.
pub fn none<'g>(_: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
    core
}

pub fn is_subnormal(x: Value<f32>) -> Value<bool> {
    x.abs().bits().within(1..=f32::MIN_POSITIVE.to_bits() - 1)
}

/// Whether `x` is beyond `interval`, by the integer tests that vectors can share. So is a NaN,
/// unless the interval has no end on its side.
pub fn outside(x: Value<f32>, Interval { low, high }: Interval) -> Value<bool> {
    match () {
        _ if low == -high => x.abs().bits().greater(bits(high)),
        _ if high == f64::INFINITY => x.bits().greater_unsigned(bits(low)),
        _ if low == f64::NEG_INFINITY => x.bits().greater(bits(high)),
        _ if low > 0.0 => x.bits().outside(bits(low)..=bits(high)),
        // As signed integers the positive floats are in order, and as unsigned the negative ones
        // are. Each test also catches the NaNs of its sign.
        _ => x.bits().greater(bits(high)) | x.bits().greater_unsigned(bits(-low.abs())),
    }
}

/// Whether `x` is farther from 0 than `near`, up to `far` inclusive. The two have one sign.
pub fn between(x: Value<f32>, near: f64, far: f64) -> Value<bool> {
    x.bits().within(bits(near) + 1..=bits(far))
}

/// For a function of `|x|`: `core` up to `served`, the accurate pass up to `unsettled`, and then
/// `beyond`, which must be NaN for a NaN.
pub fn by_magnitude<'g>(
    x: Value<'g, f32>,
    [served, unsettled]: [f64; 2],
    beyond: Value<'g, f32>,
    core: Value<'g, f32>,
) -> Value<'g, f32> {
    let outside = outside(x, Interval::within(served));
    let edge = x.graph.rare(between(x.abs(), served, unsettled), outside.select(beyond, core));
    x.graph.guard(outside, edge, core)
}

/// For a function that dies away on the left, and grows or levels off on the right.
#[derive(Clone, Copy)]
pub struct Tails {
    /// Where the core is right, which is around 0.
    pub served: Interval,
    /// From the core out to these ends, the accurate pass serves.
    pub unsettled: Interval,
}

impl Tails {
    /// From the four ends, in rising order.
    pub const fn new([far_left, left]: [f32; 2], [right, far_right]: [f32; 2]) -> Self {
        Self {
            served: Interval::new(left as f64, right as f64),
            unsettled: Interval::new(far_left as f64, far_right as f64),
        }
    }

    pub const fn served_to(self, top: f32) -> Self {
        Self { served: Interval::new(self.served.low, top as f64), ..self }
    }

    /// Gives `left` and `right` beyond the ends. `right` must be NaN for a NaN.
    pub fn guard<'g>(
        self,
        x: Value<'g, f32>,
        [left, right]: [Value<'g, f32>; 2],
        core: Value<'g, f32>,
    ) -> Value<'g, f32> {
        let Self { served, unsettled } = self;
        let edge = match served.high {
            f64::INFINITY => core,
            top => x.less(f64::from((top as f32).next_up())).select(core, right),
        };
        let edge = x.less(served.low).select(left, edge);
        let ends = [(served.low, unsettled.low), (served.high, unsettled.high)];
        let gaps = ends.into_iter().filter(|(near, far)| bits(*near) != bits(*far));
        let unserved = gaps.map(|(near, far)| between(x, near, far)).reduce(|a, b| a | b);
        let edge = unserved.map_or(edge, |unserved| x.graph.rare(unserved, edge));
        x.graph.guard(outside(x, served), edge, core)
    }
}
