//! Correct rounding: a first pass, a test of whether its error could change the rounding, and an
//! accurate pass for the few inputs where it could. The sweep shows that each stated error is
//! large enough.

use crate::Format;
use crate::contract::Rounding;
use crate::graph::{Float, Operand, Value};
use crate::routines::encoding::Direction;

/// The points at which a rounded result changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grid {
    /// Halfway between two floats.
    Nearest,
    /// Those, and the floats themselves.
    EveryDirection,
}

/// Whether `y`, which may be `error` of its own last places off, is too near the grid of `format`.
///
/// The test reads the bits that rounding drops. The grid of subnormal results is coarser: for
/// every direction it is a part of the one tested, and to nearest an f32 recipe's guard must see
/// to them.
pub fn in_doubt<T: Float>(y: Value<T>, format: Format, grid: Grid, error: u32) -> Value<bool> {
    let y = match (format, grid) {
        // The sum has the subnormals' spacing in its binade.
        (Format::F16, Grid::Nearest) => {
            let least = format.smallest_normal();
            y.abs().less(least).select(y.abs() + least, y)
        }
        _ => y,
    };
    let dropped = T::FORMAT.precision() - format.precision();
    let (unused, point) = match grid {
        Grid::Nearest => (32 - dropped, 1 << 31),
        Grid::EveryDirection => (33 - dropped, 0),
    };
    let window = error << unused;
    (y.bits().to::<u32>() << unused).within(u32::wrapping_sub(point, window)..=point + window)
}

/// Whether `y` is within `error` of its last places of where `format` overflows to nearest.
pub fn near_overflow(y: Value<f32>, format: Format, error: u32) -> Value<bool> {
    let threshold = ((format.largest() + format.ulp(format.largest()) / 2.0) as f32).to_bits();
    y.abs().bits().within(threshold - error..=threshold + error)
}

/// The f32 that equals `y`, or else the neighbour whose last bit is 1. Rounding that to a narrower
/// format gives what rounding `y` would.
pub fn to_odd(y: Value<f64>) -> Value<f32> {
    let [up, down] = [Rounding::Up, Rounding::Down].map(|direction| {
        y.unpack().round(Format::F32, Direction::Fixed(direction), false).to::<u32>()
    });
    (up << 31).less(0).select(up, down).as_float()
}

/// `high + low` rounded, and whether that is in doubt, for a value between that sum and the sum
/// plus `width`.
pub fn round_pair<'g>(
    high: Value<'g, f32>,
    low: Value<'g, f32>,
    width: impl Operand<'g, f32>,
) -> (Value<'g, f32>, Value<'g, bool>) {
    let lower = high + low;
    (lower, lower.less(high + (low + width)))
}
