//! A function of an f64 as a table of short polynomials, each around the centre of its piece.
//!
//! The first centre is 0, so the distance from a centre is exact, and a function that is 0 there
//! keeps its relative accuracy.

use super::expansion::{Expansion, words_for};
use super::words::{Number, mul_add_pair};
use crate::graph::Value;
use crate::power_of_two;
use crate::real::Real;
use crate::request::{Cut, Request};

pub struct Piece<'g> {
    /// The argument's distance from the centre.
    offset: Value<'g, f64>,
    /// The words of each coefficient, from the constant term up.
    coefficients: Vec<Vec<Value<'g, f64>>>,
}

impl Cut {
    /// The centre nearest to `x`, the bits that number it, and those of the first centre. Each
    /// border is a little high, so that a piece's constant term is twice its linear one or more.
    fn locate(self, x: Value<f64>) -> (Value<f64>, Value<u64>, u64) {
        match self {
            Self::Even { per_unit, .. } => {
                let shifter = 1.5 * power_of_two(52) / f64::from(per_unit);
                let shifted = x.mul_add(1.0 - power_of_two(-14), shifter);
                (shifted - shifter, shifted.bits(), 0)
            }
            Self::Growing { offset, per_binade, .. } => {
                let shift = 52 - per_binade.ilog2();
                let half = 1u64 << (shift - 1);
                let bits = (x + offset).bits() + x.graph.integer(half - (half >> 10));
                let centre = (bits & x.graph.integer(u64::MAX << shift)).as_float::<f64>() - offset;
                (centre, bits >> shift, offset.to_bits() >> shift)
            }
        }
    }

    /// The piece of `value` that holds `x`, where each coefficient has so many `words`.
    pub fn piece<'g>(self, value: Real, words: &[usize], x: Value<'g, f64>) -> Option<Piece<'g>> {
        let rows =
            x.graph.request(Request::Polynomials { value, cut: self, words: words.into() })?;
        let (centre, index, first) = self.locate(x);
        let mut row = x.graph.row(&rows, first, index).into_iter();
        let coefficients = words.iter().map(|&count| row.by_ref().take(count).collect()).collect();
        Some(Piece { offset: x - centre, coefficients })
    }

    /// The piece of `terms` coefficients, of which the first `in_full` have two words.
    pub fn of(self, value: Real, [in_full, terms]: [usize; 2], x: Value<f64>) -> Option<Piece> {
        self.piece(value, &Vec::from_iter((0..terms).map(|n| 1 + usize::from(n < in_full))), x)
    }

    /// `value(x)` to the precision of `x`, which is one word, if each term adds `gain` bits.
    pub fn accurate(self, value: Real, gain: f64, x: Expansion) -> Option<Expansion> {
        // One bit of each term's gain is interpolation's over Taylor's series.
        let decay = |n: usize| n as f64 * (gain - 1.0);
        let terms = (f64::from(x.bits) / gain).ceil() as usize + 1;
        let words = (0..terms).map(|n| words_for(x.bits.saturating_sub(decay(n) as u32)));
        let piece = self.piece(value, &Vec::from_iter(words), x.first())?;
        let coefficients = piece.coefficients.iter().map(|words| Expansion::new(words, x.bits));
        Some(x.of(piece.offset).polynomial(&Vec::from_iter(coefficients), decay))
    }
}

impl<'g> Piece<'g> {
    /// The terms from `first` on, over the first's power, in one word.
    fn tail(&self, first: usize) -> Value<'g, f64> {
        let words = self.coefficients[first..].iter().rev().map(|words| words[0]);
        words.reduce(|sum, word| sum.mul_add(self.offset, word)).expect("a piece has a term")
    }

    /// In two words if any coefficient has two.
    pub fn value(&self) -> Number<'g, f64> {
        let (h, in_full) = (self.offset, self.coefficients.partition_point(|c| c.len() == 2));
        let Some((last, others)) = self.coefficients[..in_full].split_last() else {
            return Number::single(self.tail(0));
        };
        let step = |[high, low]: [Value<'g, f64>; 2], words: &Vec<Value<'g, f64>>| {
            let [sum, lost] = mul_add_pair(high, h, words[0]);
            [sum, low.mul_add(h, lost + words[1])]
        };
        let start = [last[0], self.tail(in_full).mul_add(h, last[1])];
        Number::pair(others.iter().rev().fold(start, step))
    }

    /// The value for an argument that is greater by `low`, which is below its last place.
    pub fn value_beyond(&self, low: Value<'g, f64>) -> Number<'g, f64> {
        let slope = self.tail(2).mul_add(self.offset + self.offset, self.coefficients[1][0]);
        let [high, own] = self.value().both();
        Number::pair([high, slope.mul_add(low, own)])
    }
}
