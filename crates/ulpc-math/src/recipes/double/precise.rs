//! What an accurate formula gives, and its one rounding.

use super::{Double, FULL_BITS};
use crate::contract::Rounding;
use crate::graph::Value;
use crate::parts::expansion::Expansion;
use crate::parts::exponential::with_exponent;
use crate::parts::reduction::{nearest_whole, unit_spacing};
use crate::parts::words::{exact_sum, ordered_sum};
use crate::power_of_two;

/// `value·2^exponent`. With the exponent apart, no word overflows or underflows.
#[derive(Clone, Copy)]
pub struct Precise<'g> {
    pub value: Expansion<'g>,
    /// A whole number.
    pub exponent: Double<'g>,
}

impl<'g> From<Expansion<'g>> for Precise<'g> {
    fn from(value: Expansion<'g>) -> Self {
        Self { value, exponent: value.first().like(0.0) }
    }
}

/// `2^k`, which must be normal.
pub fn power(k: Double) -> Double {
    with_exponent(nearest_whole(k, 1.0, 1023).low_bits)
}

/// `k` and `m`, where `|x| = m·2^k` and `1 ≤ m < 2`. A zero gives a `k` below every other.
pub fn unpacked(x: Double) -> [Double; 2] {
    let (integer, unit) = (|bits: u64| x.graph.integer::<u64>(bits), unit_spacing::<f64>());
    let subnormal = x.abs().less(f64::MIN_POSITIVE);
    let bits = subnormal.select(x.abs() * power_of_two(200), x.abs()).bits();
    let shifted = ((bits >> 52) | integer(unit.to_bits())).as_float::<f64>();
    let m = (bits & integer((1 << 52) - 1) | integer(1f64.to_bits())).as_float();
    [shifted - subnormal.select(x.like(unit + 1223.0), unit + 1023.0), m]
}

/// The greatest whole number up to `n / divisor`, for a whole `n`.
pub fn whole_part(n: Double, divisor: f64) -> Double {
    nearest_whole(n - (divisor - 1.0) / 2.0, 1.0 / divisor, 0).value
}

/// The nearest multiple of a quarter of the first word's last place, in two words, and the rest.
/// Every point at which a rounding changes is such a multiple.
pub fn nearest_boundary(value: Expansion) -> ([Double; 2], Double) {
    let value = value.normalised();
    let binade =
        (value.first().bits() & value.first().like(f64::INFINITY).bits()).as_float::<f64>();
    let step = (value.word(1) + binade * 0.375) - binade * 0.375;
    ([value.first(), step], (value.word(1) - step) + value.word(2))
}

impl<'g> Precise<'g> {
    pub fn signed_as(self, x: Double<'g>) -> Self {
        Self { value: self.value.map(|word| word.flip_sign(x.sign())), ..self }
    }

    pub fn select(condition: Value<'g, bool>, if_true: Self, if_false: Self) -> Self {
        Self {
            value: Expansion::select(condition, if_true.value, if_false.value),
            exponent: condition.select(if_true.exponent, if_false.exponent),
        }
    }

    /// For a function that is `x` and a little more near 0, where `beyond` is `x`, `−x` or a
    /// magnitude, with the sign of that little. Any small step that way rounds as the function does.
    pub fn hugging(self, x: Double<'g>, beyond: Double<'g>) -> Self {
        let words = [x * power_of_two(200), beyond * power_of_two(100)];
        let near =
            Self { value: Expansion::new(&words, self.value.bits), exponent: x.like(-200.0) };
        Self::select(x.abs().less(power_of_two(-60)), near, self)
    }

    /// For a function whose value may be a float or halfway between two, where `may_be_exact`. No
    /// other value there is within 2^-130 of such a point, so one that is so near is taken to be it.
    pub fn settled(self, may_be_exact: Value<'g, bool>) -> Self {
        if self.value.bits < FULL_BITS {
            return self;
        }
        let (boundary, rest) = nearest_boundary(self.value);
        let is_exact = may_be_exact & rest.abs().less(boundary[0].abs() * power_of_two(-130));
        let value = Expansion::select(is_exact, Expansion::new(&boundary, 0), self.value);
        Self { value, ..self }
    }

    pub fn rounded(self, rounding: Rounding) -> Double<'g> {
        let value = self.value.normalised();
        // A sum loses the sign of a zero.
        let sign = value.first().equals(0.0).select(self.value.first(), value.first()).sign();
        let magnitude = value.map(|word| word.flip_sign(sign));
        let exponent = self.exponent.at_least(-1300.0).at_most(1300.0);

        // Adding the least normal number to a subnormal result brings its last place to the sum's.
        let least = power((-exponent - 1022.0).at_least(-1022.0));
        let is_subnormal = ((magnitude.first() - least) + magnitude.word(1)).less(0.0);
        let bias = is_subnormal.select(least, 0.0);
        let biased = Expansion::new(&[&[bias], magnitude.words()].concat(), 0).normalised();
        let lowest =
            (3..biased.words().len()).fold(biased.word(2), |sum, at| sum + biased.word(at));
        let [nearest, rest] =
            ordered_sum(biased.first(), to_odd(exact_sum(biased.word(1), lowest)));

        let goes_away = match rounding {
            Rounding::Up => sign.equals(0),
            Rounding::Down => !sign.equals(0),
            _ => sign.graph.constant(false),
        };
        let [up, down] = [rest.greater(0.0) & goes_away, rest.less(0.0) & !goes_away];
        let y = match rounding {
            Rounding::Nearest => nearest,
            _ => (nearest.bits() + up.count::<u64>() - down.count::<u64>()).as_float(),
        };
        let half = nearest_whole(exponent, 0.5, 0).value;
        let y = (y - bias) * power(half) * power(exponent - half);
        match rounding {
            Rounding::Nearest => y.flip_sign(sign),
            _ => goes_away.select(y, y.at_most(f64::MAX)).flip_sign(sign),
        }
    }
}

/// A sum and what it lost, as the sum if that is exact, and else as the neighbour that is odd.
fn to_odd([sum, lost]: [Double; 2]) -> Double {
    let truncated = sum.bits() - ((sum.bits() ^ lost.bits()) >> 63);
    lost.equals(0.0).select(sum, (truncated | 1).as_float())
}
