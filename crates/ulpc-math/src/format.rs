//! Floating-point formats, and the one definition of the ULP.

use strum::{Display, EnumString, VariantNames};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    F16,
    Bf16,
    F32,
    F64,
}

impl Format {
    /// Bits in the significand, the hidden one included.
    pub const fn precision(self) -> u32 {
        match self {
            Self::F16 => 11,
            Self::Bf16 => 8,
            Self::F32 => 24,
            Self::F64 => 53,
        }
    }

    pub const fn smallest_normal(self) -> f64 {
        match self {
            Self::F16 => 1.0 / 16384.0,
            Self::Bf16 | Self::F32 => f32::MIN_POSITIVE as f64,
            Self::F64 => f64::MIN_POSITIVE,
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
