//! Floating-point formats, and the one definition of the ULP.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray, VariantNames};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    VariantArray,
    VariantNames,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    F16,
    Bf16,
    F32,
    F64,
    Tf32,
    #[strum(to_string = "e4m3", serialize = "e4m3fn")]
    E4m3,
    E5m2,
    E4m3Fnuz,
    E5m2Fnuz,
    #[strum(to_string = "e2m3", serialize = "e2m3fn")]
    E2m3,
    #[strum(to_string = "e3m2", serialize = "e3m2fn")]
    E3m2,
    #[strum(to_string = "e2m1", serialize = "e2m1fn")]
    E2m1,
    #[strum(to_string = "e8m0", serialize = "e8m0fnu", serialize = "ue8m0")]
    E8m0,
}

/// How a format's values are laid out in bits: a sign, an exponent field and a fraction field.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    pub bias: i32,
    pub specials: Specials,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specials {
    /// The top exponent holds the infinities and the NaNs.
    Ieee,
    /// No infinity. The code with every magnitude bit set is NaN.
    TopCodeIsNan,
    /// No infinity, and no −0, whose code is the one NaN.
    NegativeZeroIsNan,
    /// Every code is a finite number.
    None,
    /// Only powers of two: no sign and no zero. The top code is NaN.
    Scale,
}

impl Layout {
    /// The width of the exponent and fraction fields together, which is where the sign is.
    #[inline]
    pub const fn magnitude_bits(self) -> u32 {
        self.exponent_bits + self.fraction_bits
    }

    #[inline]
    pub const fn magnitude_mask(self) -> u64 {
        (1 << self.magnitude_bits()) - 1
    }

    /// The code of the largest finite value.
    #[inline]
    pub const fn largest_code(self) -> u64 {
        self.magnitude_mask()
            - match self.specials {
                Specials::Ieee => 1 << self.fraction_bits,
                Specials::TopCodeIsNan | Specials::Scale => 1,
                Specials::NegativeZeroIsNan | Specials::None => 0,
            }
    }
}

/// `2^exponent`, which must be a normal f64.
#[inline]
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl Format {
    #[inline]
    pub const fn layout(self) -> Layout {
        let (exponent_bits, fraction_bits, bias, specials) = match self {
            Self::F16 => (5, 10, 15, Specials::Ieee),
            Self::Bf16 => (8, 7, 127, Specials::Ieee),
            Self::F32 => (8, 23, 127, Specials::Ieee),
            Self::F64 => (11, 52, 1023, Specials::Ieee),
            Self::Tf32 => (8, 10, 127, Specials::Ieee),
            Self::E4m3 => (4, 3, 7, Specials::TopCodeIsNan),
            Self::E5m2 => (5, 2, 15, Specials::Ieee),
            Self::E4m3Fnuz => (4, 3, 8, Specials::NegativeZeroIsNan),
            Self::E5m2Fnuz => (5, 2, 16, Specials::NegativeZeroIsNan),
            Self::E2m3 => (2, 3, 1, Specials::None),
            Self::E3m2 => (3, 2, 3, Specials::None),
            Self::E2m1 => (2, 1, 1, Specials::None),
            Self::E8m0 => (8, 0, 127, Specials::Scale),
        };
        Layout { exponent_bits, fraction_bits, bias, specials }
    }

    /// The width of a value.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.layout().magnitude_bits() + !matches!(self.layout().specials, Specials::Scale) as u32
    }

    /// Bits in the significand, the hidden one included.
    #[inline]
    pub const fn precision(self) -> u32 {
        self.layout().fraction_bits + 1
    }

    /// The exponent of the smallest normal.
    #[inline]
    pub const fn least_exponent(self) -> i32 {
        !matches!(self.layout().specials, Specials::Scale) as i32 - self.layout().bias
    }

    #[inline]
    pub const fn smallest_normal(self) -> f64 {
        power_of_two(self.least_exponent())
    }

    /// The largest finite value.
    pub fn largest(self) -> f64 {
        self.value(self.layout().largest_code())
    }

    /// What a code stands for.
    #[inline]
    pub fn value(self, code: u64) -> f64 {
        let layout = self.layout();
        let (magnitude, unit) = (code & layout.magnitude_mask(), 1u64 << layout.fraction_bits);
        let negative = (code >> (self.bits() - 1)) & 1 == 1 && layout.specials != Specials::Scale;
        let value = match (layout.specials, magnitude.checked_sub(layout.largest_code())) {
            (Specials::Ieee, Some(1)) => f64::INFINITY,
            (_, Some(1..)) => f64::NAN,
            (Specials::NegativeZeroIsNan, _) if negative && magnitude == 0 => f64::NAN,
            _ if magnitude < unit && layout.specials != Specials::Scale => {
                magnitude as f64 / unit as f64 * self.smallest_normal()
            }
            _ => {
                (unit + magnitude % unit) as f64 / unit as f64
                    * power_of_two((magnitude / unit) as i32 - layout.bias)
            }
        };
        if negative { -value } else { value }
    }

    /// The least value above `value`, where the format has infinities.
    #[inline]
    pub fn next_up(self, value: f64) -> f64 {
        match self {
            Self::F64 => value.next_up(),
            Self::F32 => (value as f32).next_up().into(),
            _ => crate::Interval::new(value, value.next_up()).rounded_outward(self).high,
        }
    }

    /// The unit of error at `exact`: the format's spacing in that value's binade, or the
    /// subnormal spacing below the smallest normal.
    #[inline]
    pub fn ulp(self, exact: f64) -> f64 {
        let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits());
        binade.max(self.smallest_normal()) / (1u64 << (self.precision() - 1)) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::Format::{F16, F32, F64};

    #[test]
    fn the_ulp_follows_the_binade_of_the_exact_value() {
        assert_eq!(F32.ulp(1.0), f64::from(f32::EPSILON));
        assert_eq!(F32.ulp(-1f64.next_down()), f64::from(f32::EPSILON) / 2.0);
        assert_eq!(F32.ulp(0.0), f64::from(f32::from_bits(1)));
        assert_eq!(F64.ulp(1e-320), f64::from_bits(1));
        assert_eq!(F16.ulp(2049.0), 2.0);
    }
}
