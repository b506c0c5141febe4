//! Rounding to a whole number.

use crate::Operation;
use crate::graph::{Float, Value};
use crate::parts::reduction::unit_spacing;

/// `floor`, `ceil`, `trunc`, `round` or `roundeven`. The work is on `|x|`, which keeps the sign of
/// a zero.
pub fn to_whole<'g, T: Float>(x: Value<'g, T>, operation: Operation) -> Value<'g, T> {
    let (magnitude, negative) = (x.abs(), x.bits().less(0));
    let one_if = |condition: Value<'g, bool>| condition.select(x.graph.float::<T>(1.0), 0.0);
    let nearest = (magnitude + unit_spacing::<T>()) - unit_spacing::<T>();
    let below = nearest - one_if(nearest.greater(magnitude));
    let above = nearest + one_if(nearest.less(magnitude));
    let whole = match operation {
        Operation::Floor => negative.select(above, below),
        Operation::Ceil => negative.select(below, above),
        Operation::Trunc => below,
        Operation::Round => (magnitude - below).less(0.5).select(below, above),
        Operation::RoundEven => nearest,
        _ => unreachable!("{operation} does not round to a whole number"),
    };
    magnitude.less(unit_spacing::<T>()).select(whole.flip_sign(x.bits() ^ magnitude.bits()), x)
}
