//! Taking codes apart and putting them together. [`Unpacked::round`] is the general rounding routine.

use crate::contract::Rounding;
use crate::graph::{Float, Integer, Value};
use crate::{Format, Specials, power_of_two};

/// `±significand · 2^(exponent − top)`, or one of the special values.
#[derive(Clone, Copy)]
pub struct Unpacked<'g, I> {
    pub negative: Value<'g, bool>,
    pub exponent: Value<'g, I>,
    /// Bit `top` is its highest, and is set unless the value is subnormal or zero.
    pub significand: Value<'g, I>,
    pub top: u32,
    /// No exponent is lower than this.
    pub least_exponent: i32,
    pub infinite: Value<'g, bool>,
    pub nan: Value<'g, bool>,
}

#[derive(Clone, Copy)]
pub enum Direction<'g, I> {
    Fixed(Rounding),
    /// Away from zero if adding this many random bits to the highest dropped ones carries.
    Stochastic(Value<'g, I>, u32),
}

impl<'g, I: Integer> Direction<'g, I> {
    /// What to add to `bits` before its lowest are dropped, and whether that leads away from zero.
    fn increment(
        self,
        negative: Value<'g, bool>,
        bits: Value<'g, I>,
        dropped: u32,
    ) -> (Value<'g, I>, Value<'g, bool>) {
        let graph = bits.graph;
        let almost_one: Value<I> = graph.integer((1u64 << dropped) - 1);
        let (no, yes) = (graph.constant(false), graph.constant(true));
        match self {
            Self::Fixed(Rounding::Nearest) => ((almost_one >> 1) + ((bits >> dropped) & 1), yes),
            Self::Fixed(Rounding::Away) => ((almost_one >> 1) + 1, yes),
            Self::Fixed(Rounding::Zero) => (graph.integer(0), no),
            Self::Fixed(Rounding::Up) => (negative.select(graph.integer(0), almost_one), !negative),
            Self::Fixed(Rounding::Down) => (negative.select(almost_one, 0), negative),
            Self::Stochastic(random, count) => {
                ((random & graph.integer((1u64 << count) - 1)) << (dropped - count), yes)
            }
        }
    }
}

/// An exponent below that of any product, which zero takes when it is normalised.
const ZERO_EXPONENT: i32 = -8192;

impl<'g, T: Float> Value<'g, T> {
    pub(crate) fn unpack(self) -> Unpacked<'g, T::Bits> {
        let (graph, layout) = (self.graph, T::FORMAT.layout());
        let magnitude = self.bits() & graph.integer(layout.magnitude_mask());
        let field = (magnitude >> layout.fraction_bits).at_least(1);
        let infinity = graph.integer(layout.largest_code() + 1);
        Unpacked {
            negative: self.bits().less(0),
            exponent: field - layout.bias as u32,
            // Taking all but 1 from the exponent field leaves the hidden bit.
            significand: magnitude - ((field - 1) << layout.fraction_bits),
            top: layout.fraction_bits,
            least_exponent: T::FORMAT.least_exponent(),
            infinite: magnitude.equals(infinity),
            nan: magnitude.greater(infinity),
        }
    }

    /// What [`Unpacked::round`] gives without saturating, if `format` is `T` with a shorter fraction.
    /// A carry then makes the next binade, or an infinity, by itself.
    pub(super) fn round_by_shortening(
        self,
        format: Format,
        direction: Direction<'g, T::Bits>,
    ) -> Option<Value<'g, T::Bits>> {
        let is_shorter = format == Format::Bf16 && T::FORMAT == Format::F32;
        let dropped = is_shorter.then(|| T::FORMAT.precision() - format.precision())?;
        let increment = direction.increment(self.bits().less(0), self.bits(), dropped).0;
        let top_code = self.graph.integer(format.layout().magnitude_mask());
        Some(self.is_nan().select(top_code, (self.bits() + increment) >> dropped))
    }

    /// What [`Unpacked::round`] gives to nearest, in a third of the steps, if `format`'s range is
    /// well inside `T`'s. Adding a number whose last place is the result's makes the hardware round.
    pub(super) fn round_by_adding(
        self,
        format: Format,
        saturate: bool,
    ) -> Option<Value<'g, T::Bits>> {
        let (graph, wide, layout) = (self.graph, T::FORMAT.layout(), format.layout());
        if layout.exponent_bits >= wide.exponent_bits || layout.specials == Specials::Scale {
            return None;
        }
        let dropped = wide.fraction_bits - layout.fraction_bits;
        let overflows = !saturate && layout.specials != Specials::None;
        let limit = format.largest() + if overflows { format.ulp(format.largest()) } else { 0.0 };
        let [limit, smallest_normal] =
            [limit, format.smallest_normal()].map(|value| T::nearest(value).raw_bits());

        let magnitude =
            (self.bits() & graph.integer(wide.magnitude_mask())).at_most(graph.integer(limit));
        let least_field = smallest_normal >> wide.fraction_bits;
        let field = (magnitude >> wide.fraction_bits).at_least(graph.integer(least_field));
        // The sum's low bits are the significand plus the addend's own, which hold the new exponent.
        let code_mask = (1 << format.bits()) - 1;
        let rebias = (least_field << layout.fraction_bits).wrapping_neg() & code_mask;
        let addend = field * graph.integer(1u64 << wide.fraction_bits | 1 << layout.fraction_bits)
            + graph.integer(u64::from(dropped) << wide.fraction_bits | rebias);
        let sum = magnitude.as_float::<T>() + addend.as_float::<T>();
        let code = sum.bits() & graph.integer(code_mask);
        let sign = (self.bits() >> (wide.magnitude_bits() - layout.magnitude_bits()))
            & graph.integer(layout.magnitude_mask() + 1);
        Some(encode(format, code, sign, self.unpack().nan))
    }
}

impl<'g, I: Integer> Unpacked<'g, I> {
    /// The same value with its highest set bit at `top`, which is not below the present one.
    pub fn normalised(self, top: u32) -> Self {
        let graph = self.exponent.graph;
        let shift = self.significand.leading_zeros() - (I::TYPE.bits() - 1 - top);
        let exponent = self.exponent + (top - self.top) - shift;
        Self {
            exponent: self.significand.equals(0).select(graph.integer(ZERO_EXPONENT), exponent),
            significand: self.significand.shift_left_by(shift),
            top,
            least_exponent: ZERO_EXPONENT,
            ..self
        }
    }

    /// The value's code in `format`, which must have at least two fraction bits fewer than `top`.
    ///
    /// Beyond the largest value, a direction that leads away from zero gives an infinity, or NaN
    /// if the format has none, or the largest value if it has neither or `saturate` is set.
    pub fn round(
        self,
        format: Format,
        direction: Direction<'g, I>,
        saturate: bool,
    ) -> Value<'g, I> {
        let (graph, layout) = (self.exponent.graph, format.layout());
        let least = format.least_exponent();
        let unsigned = layout.specials == Specials::Scale;
        let this =
            Self { negative: if unsigned { graph.constant(false) } else { self.negative }, ..self };
        let this = if least < self.least_exponent { this.normalised(self.top) } else { this };
        let binades_up = this.exponent - graph.integer(least);

        // Below the smallest normal, the significand moves right. A lowest bit of 1 records that
        // something was lost, which is all that a fixed direction needs to know.
        let mut significand = this.significand;
        if this.least_exponent < least {
            let shift = (graph.integer(0) - binades_up).at_least(0).at_most(this.top + 1);
            significand = significand.shift_right_by(shift);
            if let Direction::Fixed(_) = direction {
                significand = significand
                    | (!significand.shift_left_by(shift).equals(this.significand)).count();
            }
        }
        let dropped = this.top - layout.fraction_bits;
        let (increment, outward) = direction.increment(this.negative, significand, dropped);
        // The hidden bit, and any carry, add themselves to the exponent field.
        let field =
            binades_up.at_least(0).at_most(1 << layout.exponent_bits) << layout.fraction_bits;
        let mut magnitude = field + ((significand + increment) >> dropped);
        if unsigned {
            magnitude = magnitude.at_least(1) - 1;
        }

        let largest = graph.integer(layout.largest_code());
        let beyond = this.infinite | magnitude.greater_unsigned(largest);
        // In every format that has one, the infinity or the NaN is the code after the largest.
        let no = graph.constant(false);
        let overflows = match layout.specials {
            _ if saturate => no,
            Specials::None => no,
            _ => this.infinite | outward,
        };
        let magnitude = beyond.select(largest + overflows.count(), magnitude);
        encode(format, magnitude, this.negative.count::<I>() << layout.magnitude_bits(), this.nan)
    }
}

fn encode<'g, I: Integer>(
    format: Format,
    magnitude: Value<'g, I>,
    sign: Value<'g, I>,
    nan: Value<'g, bool>,
) -> Value<'g, I> {
    let layout = format.layout();
    let top_code = magnitude.graph.integer(layout.magnitude_mask());
    match layout.specials {
        Specials::Scale => nan.select(top_code, magnitude),
        Specials::NegativeZeroIsNan => {
            nan.select(top_code + 1, magnitude.equals(0).select(magnitude, magnitude | sign))
        }
        _ => nan.select(top_code, magnitude | sign),
    }
}

/// The value of a code of `format`, which `T` must hold exactly.
pub fn widen<T: Float>(code: Value<u32>, format: Format) -> Value<T> {
    let (graph, from, to) = (code.graph, format.layout(), T::FORMAT.layout());
    let magnitude = code & from.magnitude_mask() as u32;
    let aligned = magnitude.to::<T::Bits>() << (to.fraction_bits - from.fraction_bits);
    let sign = ((code >> from.magnitude_bits()) & 1).to::<T::Bits>() << to.magnitude_bits();
    if from.bias == to.bias && from.specials == Specials::Ieee {
        return (aligned | sign).as_float();
    }
    let normal = (aligned + graph.integer(i128::from(to.bias - from.bias) << to.fraction_bits))
        .as_float::<T>();
    let unit = power_of_two(format.least_exponent() - from.fraction_bits as i32);
    let subnormal = if from.specials == Specials::Scale {
        graph.float(unit)
    } else {
        magnitude.to::<T>() * unit
    };
    let finite = magnitude.less(1 << from.fraction_bits).select(subnormal, normal);

    let (nan, largest) = (graph.float::<T>(f64::NAN), from.largest_code() as u32);
    match from.specials {
        Specials::Ieee => {
            let special = (aligned | graph.integer(to.largest_code() + 1)).as_float();
            magnitude.greater(largest).select(special, finite).flip_sign(sign)
        }
        Specials::TopCodeIsNan => magnitude.greater(largest).select(nan, finite).flip_sign(sign),
        Specials::NegativeZeroIsNan => {
            (code & (2 * largest + 1)).equals(largest + 1).select(nan, finite.flip_sign(sign))
        }
        Specials::None => finite.flip_sign(sign),
        Specials::Scale => magnitude.greater(largest).select(nan, finite),
    }
}

/// A code of an IEEE format, with a subnormal replaced by the zero of its sign.
pub fn flush<I: Integer>(code: Value<I>, format: Format) -> Value<I> {
    let layout = format.layout();
    let magnitude = code & code.graph.integer(layout.magnitude_mask());
    magnitude.less(code.graph.integer(1u64 << layout.fraction_bits)).select(code ^ magnitude, code)
}
