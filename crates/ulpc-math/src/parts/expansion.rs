//! Numbers in the unevaluated sum of any count of f64, for the accurate passes of f64 kernels.
//!
//! Word `i` is of the order of 2^(−53·i) times the operands, so the product of words `i` and `j`
//! belongs to level `i + j`. Each level is summed exactly, its rounding errors go to the next, and
//! only the last level rounds. The error is thus relative to the operands, and a sum that cancels
//! must be [`Expansion::normalised`] before it leads a quotient or a root.

use std::ops;

use super::words::{exact_product, exact_sum};
use crate::graph::Value;
use crate::real::Real;
use crate::request::{PartRounding, Request};

const MOST_WORDS: usize = 7;
/// What one word is trusted to hold. The rest absorbs the roundings of long formulas.
const WORD_BITS: u32 = 50;

type Word<'g> = Value<'g, f64>;

#[derive(Clone, Copy)]
pub struct Expansion<'g> {
    storage: [Word<'g>; MOST_WORDS],
    length: usize,
    /// The precision that a step keeps if this is its left operand.
    pub bits: u32,
}

pub fn words_for(bits: u32) -> usize {
    bits.div_ceil(WORD_BITS).max(1) as usize
}

impl<'g> Expansion<'g> {
    pub fn new(words: &[Word<'g>], bits: u32) -> Self {
        let mut storage = [words[0]; MOST_WORDS];
        storage[..words.len()].copy_from_slice(words);
        Self { storage, length: words.len(), bits }
    }

    pub fn words(&self) -> &[Word<'g>] {
        &self.storage[..self.length]
    }

    pub fn first(self) -> Word<'g> {
        self.storage[0]
    }

    /// Word `index`, which is 0 beyond the last.
    pub fn word(self, index: usize) -> Word<'g> {
        self.words().get(index).copied().unwrap_or(self.first().like(0.0))
    }

    /// `word`, at the same precision.
    pub fn of(self, word: Word<'g>) -> Self {
        Self::new(&[word], self.bits)
    }

    pub fn like(self, value: f64) -> Self {
        self.of(self.first().like(value))
    }

    fn of_constants(self, parts: &[f64]) -> Self {
        let parts = parts.iter().take_while(|&&part| part != 0.0);
        Self::new(&Vec::from_iter(parts.map(|&part| self.first().like(part))), self.bits)
    }

    /// A constant other than 0, to the same precision.
    pub fn real(self, value: Real) -> Option<Self> {
        let precisions = vec![53; words_for(self.bits)];
        Some(self.of_constants(&self.first().graph.split(
            value,
            &precisions,
            PartRounding::Nearest,
        )?))
    }

    /// `value(n)` for the `n` in `points` that has the low bits of `index`, to the same precision.
    pub fn tabulated(
        self,
        value: Real,
        points: ops::Range<u32>,
        index: Value<'g, u64>,
    ) -> Option<Self> {
        let (graph, first) = (self.first().graph, points.start.into());
        let rows = graph.request(Request::Words { value, points, words: words_for(self.bits) })?;
        Some(Self::new(&graph.row(&rows, first, index), self.bits))
    }

    /// The same value, whose next step keeps `more` words more. A last sum needs one, so as not to
    /// lose a term that is tiny beside the other and decides the rounding.
    pub fn wider(self, more: u32) -> Self {
        Self { bits: self.bits + more * WORD_BITS, ..self }
    }

    /// At `bits`, without the words that those do not need.
    pub fn cut_to(self, bits: u32) -> Self {
        Self { length: self.length.min(words_for(bits)), bits, ..self }
    }

    /// Applies an exact, linear step to each word.
    pub fn map(self, step: impl Fn(Word<'g>) -> Word<'g>) -> Self {
        Self::new(&Vec::from_iter(self.words().iter().copied().map(step)), self.bits)
    }

    pub fn select(condition: Value<'g, bool>, if_true: Self, if_false: Self) -> Self {
        let words = (0..if_true.length.max(if_false.length))
            .map(|index| condition.select(if_true.word(index), if_false.word(index)));
        Self::new(&Vec::from_iter(words), if_false.bits)
    }

    /// Within a few ULP, also after a cancellation: each sum is exact until one has the full size.
    pub fn rounded(self) -> Word<'g> {
        self.words()[1..].iter().fold(self.first(), |sum, &word| sum + word)
    }

    /// The same value, in words that are each within a few last places of the one before.
    pub fn normalised(mut self) -> Self {
        for first in 0..self.length {
            for next in first + 1..self.length {
                [self.storage[first], self.storage[next]] =
                    exact_sum(self.storage[first], self.storage[next]);
            }
        }
        self
    }

    /// The sum of `terms` and of `products`.
    fn gathered(bits: u32, terms: &[Self], products: &[[Self; 2]]) -> Self {
        let (mut words, mut carried, last) = (Vec::new(), Vec::new(), words_for(bits) - 1);
        for level in 0..=last {
            let mut addends = std::mem::take(&mut carried);
            addends.extend(terms.iter().filter_map(|term| term.words().get(level)));
            let factors = products.iter().flat_map(|[a, b]| {
                let pair = move |i| Some((*a.words().get(i)?, *b.words().get(level - i)?));
                (0..=level).filter_map(pair)
            });
            if level == last {
                let sum = addends.into_iter().reduce(|a, b| a + b);
                words.extend(factors.fold(sum, |sum, (a, b)| {
                    Some(sum.map_or_else(|| a * b, |sum| a.mul_add(b, sum)))
                }));
                break;
            }
            for (a, b) in factors {
                let [product, lost] = exact_product(a, b);
                addends.push(product);
                carried.push(lost);
            }
            words.extend(addends.into_iter().reduce(|a, b| {
                let [sum, lost] = exact_sum(a, b);
                carried.push(lost);
                sum
            }));
        }
        Self::new(&words, bits)
    }

    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self::gathered(self.bits, &[addend], &[[self, factor]])
    }

    /// A polynomial whose terms fall by about `decay` bits each, and are summed only as closely as
    /// they matter.
    pub fn polynomial(self, coefficients: &[Self], decay: impl Fn(usize) -> f64) -> Self {
        let step = |sum: Self, (power, &coefficient): (usize, &Self)| {
            Self::gathered(self.bits_after(decay(power)), &[coefficient], &[[sum, self]])
        };
        let (last, others) = coefficients.split_last().expect("a polynomial has a term");
        let last = last.cut_to(self.bits_after(decay(others.len())));
        others.iter().enumerate().rev().fold(last, step)
    }

    fn bits_after(self, decay: f64) -> u32 {
        self.bits.saturating_sub(decay as u32)
    }

    /// Taylor's series `Σ xⁿ / divisor(n)` for `|x| ≤ reach`, as far as the precision needs. The
    /// divisors that need more than a word must be exact.
    pub fn taylor(self, reach: f64, divisor: impl Fn(u32) -> f64) -> Self {
        let decay =
            |n: usize| (divisor(n as u32) / divisor(0)).abs().log2() - n as f64 * reach.log2();
        let reciprocal = |n: usize| {
            // A quotient's remainder is exact, so long division gives each word in turn.
            let (divisor, mut remainder) = (divisor(n as u32), 1.0);
            self.of_constants(&[(); MOST_WORDS].map(|()| {
                let word: f64 = remainder / divisor;
                remainder = (-word).mul_add(divisor, remainder);
                word
            }))
        };
        let needed = (0..).take_while(|&n| decay(n) < f64::from(self.bits));
        self.polynomial(&Vec::from_iter(needed.map(reciprocal)), decay)
    }

    /// A root of `shortfall`, from its first word and the reciprocal of the slope there. Each
    /// step of Newton's method with that one slope gives another word.
    pub fn refined(self, per_shortfall: Word<'g>, shortfall: impl Fn(Self) -> Self) -> Self {
        let mut words = vec![self.first()];
        while words.len() < words_for(self.bits) {
            let known = Self::new(&words, (words.len() as u32 + 1) * WORD_BITS);
            words.push(shortfall(known).rounded() * per_shortfall);
        }
        Self::new(&words, self.bits)
    }

    pub fn sqrt(self) -> Self {
        let root = self.rounded().sqrt();
        let per_shortfall = root.like(0.5) / root.at_least(f64::MIN_POSITIVE);
        self.of(root).refined(per_shortfall, |known| (-known).mul_add(known, self))
    }
}

pub fn factorial(n: u32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// `magnitude`, negated for an odd `n`.
pub fn alternating(n: u32, magnitude: f64) -> f64 {
    if n % 2 == 1 { -magnitude } else { magnitude }
}

impl ops::Add for Expansion<'_> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::gathered(self.bits, &[self, other], &[])
    }
}

impl ops::Neg for Expansion<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.map(|word| -word)
    }
}

impl ops::Sub for Expansion<'_> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::gathered(self.bits, &[self, -other], &[])
    }
}

impl ops::Mul for Expansion<'_> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self::gathered(self.bits, &[], &[[self, other]])
    }
}

impl ops::Div for Expansion<'_> {
    type Output = Self;
    /// The quotient of two single words is exact if it is a float.
    fn div(self, divisor: Self) -> Self {
        let (above, below) = (self.rounded(), divisor.rounded());
        self.of(above / below)
            .refined(below.like(1.0) / below, |known| (-known).mul_add(divisor, self))
    }
}
