//! A formula that is written once, and gives a rung at each grade.

use super::{DOUBLE_LOW, LOW, Rung};
use crate::Interval;
use crate::graph::Value;
use crate::parts::words::Words;

/// How much of the arithmetic and of a series a formula spends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// In f32, for the `low` preset.
    Low,
    /// In f32, for 4 ULP.
    Medium,
    /// In f32 with FMA, for 1 ULP. It carries the largest terms in two words.
    High,
    /// In f64, for 1 ULP.
    Wide,
    /// In f64, for correct rounding.
    FirstPass,
    /// In f64, to its own precision.
    Accurate,
    /// For an f64 result at the `low` preset.
    DoubleLow,
    /// For an f64 result at 4 ULP.
    DoubleMedium,
    /// For an f64 result at 1 ULP.
    DoubleHigh,
    /// For an f64 result that is correctly rounded.
    DoubleFirstPass,
}

impl Grade {
    /// The entry for this grade, of one for each in their order, as far as a formula goes.
    /// A grade that the formula does not serve has an entry of zeros, or an empty one.
    pub fn pick<T: Copy, const N: usize>(self, entries: [T; N]) -> T {
        entries[self as usize]
    }

    /// The same, for a formula that serves only f64 results.
    pub fn pick_double<T: Copy, const N: usize>(self, entries: [T; N]) -> T {
        entries[self as usize - Self::DoubleLow as usize]
    }

    pub fn is_double(self) -> bool {
        self >= Self::DoubleLow
    }

    /// The label and the goal of a rung for one of the presets.
    pub fn preset(self) -> (&'static str, f64) {
        match self {
            Self::Low => ("low", LOW),
            Self::DoubleLow => ("low", DOUBLE_LOW),
            Self::Medium | Self::DoubleMedium => ("medium", 4.0),
            _ => ("high", 1.0),
        }
    }

    pub fn is_low(self) -> bool {
        matches!(self, Self::Low | Self::DoubleLow)
    }

    pub fn is_high(self) -> bool {
        matches!(self, Self::High | Self::DoubleHigh)
    }

    pub fn words(self) -> Words {
        if self.is_high() { Words::Two } else { Words::One }
    }
}

pub type Formula<T> = for<'g> fn(Value<'g, T>, Grade) -> Option<Value<'g, T>>;

#[derive(Clone, Copy)]
pub struct Method {
    /// Where the formulas serve the first argument, or its magnitude if the function has a
    /// symmetry. A NaN from the first pass asks for the accurate one.
    pub core: Interval,
    /// The first pass's error is below 2^-good_bits of its binade.
    pub good_bits: u32,
    /// The formula in f64 lanes.
    pub wide: Formula<f64>,
    /// Gives the result for every input, from the argument and the result on the core.
    pub guard: for<'g> fn(Value<'g, f32>, Value<'g, f32>) -> Value<'g, f32>,
}

impl Method {
    /// The rung for one of the grades in f32.
    pub fn rung(self, grade: Grade, formula: Formula<f32>) -> Rung {
        let (label, goal) = grade.preset();
        Rung::new(label, goal, self.core, move |x| Some((self.guard)(x, formula(x, grade)?)))
    }

    fn wide_rung(self, label: &str) -> Rung {
        Rung::new(label, 1.0, self.core, move |x| {
            Some((self.guard)(x, (self.wide)(x.to(), Grade::Wide)?.to()))
        })
    }

    /// For a function that a CPU brings within 1 ULP sooner in f64 than in pairs of f32.
    pub fn in_f64(self) -> Rung {
        self.wide_rung("high.f64")
    }

    pub fn in_f64_without_fma(self) -> Rung {
        self.wide_rung("high").without_fma()
    }

    /// Each preset with and without FMA, but for 1 ULP with FMA.
    pub fn below_high(self, formula: Formula<f32>) -> Vec<Rung> {
        let loose = [Grade::Medium, Grade::Low].map(|grade| self.rung(grade, formula));
        [Rung::both_ways(loose), vec![self.in_f64_without_fma()]].concat()
    }

    /// Each preset with and without FMA, where 1 ULP has a formula of its own.
    pub fn ladder_with(self, high: Formula<f32>, formula: Formula<f32>) -> Vec<Rung> {
        [vec![self.rung(Grade::High, high)], self.below_high(formula)].concat()
    }

    /// Each preset with and without FMA.
    pub fn ladder(self, formula: Formula<f32>) -> Vec<Rung> {
        self.ladder_with(formula, formula)
    }
}
