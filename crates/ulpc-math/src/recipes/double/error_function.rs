//! `erf` and `erfc`.
//!
//! Both step from a table's entry at the nearest multiple `c` of 2^-7, by the integral of their
//! slope. The first passes need more, and have tables of polynomials: of `erf` itself, and of the
//! logarithm of `erfc`.

use super::exponential::{Growth, exponent_field, unscaled};
use super::precise::power;
use super::{Double, Method, Precise, UP_TO_HIGH, Unrounded, catalogue};
use crate::parts::expansion::{Expansion, alternating, factorial};
use crate::parts::polynomial::horner;
use crate::parts::stand_in::lifted;
use crate::parts::words::{Number, mul_add_pair, ordered_sum};
use crate::real::Real;
use crate::recipes::Grade;
use crate::request::{Approximation, Cut, Request};
use crate::{Interval, Operation, power_of_two};

/// From here on, `erf` rounds as it does here, and so does `erfc` of the negative.
const FLAT: f64 = 6.0;
/// Where both words of `erfc` are normal.
const ERFC_CORE: Interval = Interval::within(25.5);

pub const METHODS: &[Method] = &[
    Method {
        operation: Operation::Erf,
        core: Interval::within(FLAT),
        quick: erf_by_step,
        quick_grades: [UP_TO_HIGH; 2],
        close: |x, _| {
            let cut = Cut::Even { per_unit: 64, top: FLAT };
            Some(signed_erf(
                x,
                cut.of(Real::X.apply(Operation::Erf), [2, 9], clamped(x))?.value().both(),
            ))
        },
        edges: |outcome| outcome.levelling_off(),
        accurate: accurate_erf,
        catalogue: catalogue!("erf"),
    },
    Method {
        operation: Operation::Erfc,
        core: ERFC_CORE,
        quick: erfc_by_step,
        quick_grades: [UP_TO_HIGH; 2],
        close: erfc_by_logarithm,
        edges: |outcome| {
            let beyond = (-outcome.x).at_least(0.0).at_most(2.0);
            outcome.tails(ERFC_CORE, Interval::new(0.0, 27.3), beyond)
        },
        accurate: accurate_erfc,
        catalogue: catalogue!("erfc"),
    },
];

/// `f(c + h) = value + slope·h·(1 + excess)`, where `f` is `erf` or `erfc`.
struct Step<'g> {
    /// Their second words cost as much as the first, and only the high grade reads them.
    value: [Double<'g>; 2],
    slope: [Double<'g>; 2],
    h: Double<'g>,
    /// The polynomials in `w = c·h` that multiply 1, `h²`, `h⁴` and so on in `1 + excess`.
    series: Vec<Vec<f64>>,
    w: Double<'g>,
}

impl<'g> Step<'g> {
    /// `1 + excess = ∫ exp(−2ws − h²s²) ds` from 0 to 1. `terms` are those of each polynomial.
    fn of(function: Operation, x: Double<'g>, grade: Grade, terms: &[usize]) -> Option<Self> {
        const PER_UNIT: u32 = 128;
        let (graph, point) = (x.graph, Real::X / f64::from(PER_UNIT));
        let (top, sign) =
            if function == Operation::Erf { (FLAT, 1.0) } else { (ERFC_CORE.high, -1.0) };
        let slope = 2.0 * sign
            / Real::Pi.apply(Operation::Sqrt)
            / (point.clone() * point.clone()).apply(Operation::Exp);
        let points = 0..(top * f64::from(PER_UNIT)) as u32 + 1;
        let table =
            |value| graph.request(Request::Words { value, points: points.clone(), words: 2 });
        let (values, slopes) = (table(point.apply(function))?, table(slope)?);
        let row = |(value, slope): (&Vec<f64>, &Vec<f64>)| {
            (0..1 + usize::from(grade.is_high()))
                .flat_map(|word| [value[word], slope[word]])
                .collect()
        };
        let shifter = 1.5 * power_of_two(52) / f64::from(PER_UNIT);
        let shifted = x + shifter;
        let row =
            graph.row(&Vec::from_iter(values.iter().zip(&slopes).map(row)), 0, shifted.bits());
        let words = |first: usize| [row[first], row.get(first + 2).copied().unwrap_or(x.like(0.0))];

        // Away from 0, a step is an ever smaller part of `erf`.
        let (reach, centre) = (top / f64::from(2 * PER_UNIT), f64::from(2 * PER_UNIT) * Real::X);
        let square = centre.clone() * centre;
        let unit = match function {
            Operation::Erf => {
                (1.0 + 65536.0 * square.clone()).apply(Operation::Sqrt)
                    * square.apply(Operation::Exp)
            }
            _ => 1.0.into(),
        };
        let (decay, mut series) = ((-2.0 * Real::X).apply(Operation::Exp), Vec::new());
        // `∫ sⁿ·exp(−2ws) ds`, by parts.
        let mut moment = (1.0 - decay.clone()) / (2.0 * Real::X);
        for (order, &terms) in (0u32..).zip(terms) {
            let divisor = alternating(order, factorial(order));
            // Near 0, `w` is tiny and a step of `erf` is as large as its value.
            let taylor =
                [1.0 / f64::from(2 * order + 1), -1.0 / f64::from(order + 1)].map(|c| c / divisor);
            let given = &taylor
                [..terms.min(if function == Operation::Erf { 2 } else { usize::from(order == 0) })];
            let fit =
                Approximation::polynomial(moment.clone() / divisor, Interval::within(reach), terms);
            series.push(match given.len() == terms {
                true => given.to_vec(),
                false => {
                    graph.fit::<f64>(fit.starting_with(given.to_vec()).in_units_of(unit.clone()))?
                }
            });
            for n in [2 * order + 1, 2 * order + 2] {
                moment = (f64::from(n) * moment - decay.clone()) / (2.0 * Real::X);
            }
        }
        let (centre, h) = (shifted - shifter, x - (shifted - shifter));
        Some(Self { value: words(0), slope: words(1), h, series, w: centre * h })
    }

    /// `excess + constant`.
    fn factor(&self, constant: f64) -> Double<'g> {
        let (w, square) = (self.w, self.h * self.h);
        let higher = horner(square, &Vec::from_iter(self.series[1..].iter().map(|p| horner(w, p))));
        let higher =
            if constant == 0.0 { square * higher } else { square.mul_add(higher, constant) };
        w.mul_add(horner(w, &self.series[0][1..]), higher)
    }

    fn rounded(&self) -> Double<'g> {
        (self.slope[0] * self.h).mul_add(self.factor(1.0), self.value[0])
    }

    fn in_two_words(&self) -> [Double<'g>; 2] {
        let [high, low] = mul_add_pair(self.slope[0], self.h, self.value[0]);
        let rest = self.slope[0].mul_add(self.factor(0.0), self.slope[1]);
        [high, rest.mul_add(self.h, low + self.value[1])]
    }
}

fn clamped(x: Double) -> Double {
    x.graph.if_guarded(x.abs().at_most(FLAT), x.abs())
}

/// For a tiny `x`, the second word may be subnormal.
fn signed_erf<'g>(x: Double<'g>, words: [Double<'g>; 2]) -> Unrounded<'g> {
    let mut unrounded = Unrounded::from(words).signed_as(x);
    unrounded.unsure = Some(x.abs().less(power_of_two(-900)) & x.abs().greater(0.0));
    unrounded
}

fn erf_by_step(x: Double, grade: Grade) -> Option<Unrounded> {
    let terms: &[usize] = grade.pick_double([&[3, 1], &[5, 4, 2], &[6, 4, 2, 1]]);
    let step = Step::of(Operation::Erf, clamped(x), grade, terms)?;
    Some(match grade.is_high() {
        true => signed_erf(x, step.in_two_words()),
        false => Unrounded::from(step.rounded()).signed_as(x),
    })
}

/// Left of 0 it is `2 − erfc(|x|)`, whose ULP is twice that of its second term or more.
fn erfc_by_step(x: Double, grade: Grade) -> Option<Unrounded> {
    let terms: &[usize] = grade.pick_double([&[6, 3], &[9, 7, 4, 1], &[10, 7, 5, 1]]);
    let step = Step::of(Operation::Erfc, x.abs(), grade, terms)?;
    let tail = match grade.is_high() {
        true => Number::pair(step.in_two_words()).rounded(),
        false => step.rounded(),
    };
    Some((tail.flip_sign(x.sign()) + x.if_negative(2.0)).into())
}

fn erfc_by_logarithm(x: Double, grade: Grade) -> Option<Unrounded> {
    let cut = Cut::Growing { offset: 1.0, per_binade: 32, top: ERFC_CORE.high };
    let logarithm =
        cut.of(Real::X.apply(Operation::Erfc).apply(Operation::Log), [3, 10], x.abs())?;
    let ([high, low], bits) = unscaled(logarithm.value().normalised(), grade)?;
    let factor = (exponent_field(bits) + x.like(1.0).with_sign_of(x).bits()).as_float::<f64>();
    let [sum, lost] = ordered_sum(x.if_negative(2.0), high * factor);
    Some([sum, low.mul_add(factor, lost)].into())
}

/// It is linear near 0, so a tiny argument is scaled.
fn accurate_erf(x: Expansion) -> Option<Precise> {
    let exponent = x.first().abs().less(power_of_two(-500)).select(x.first().like(-300.0), 0.0);
    let magnitude = x.map(|x| x.abs().at_most(FLAT) * power(-exponent));
    let cut = Cut::Even { per_unit: 4, top: FLAT };
    let value = cut.accurate(Real::X.apply(Operation::Erf), 5.0, magnitude)?;
    Some(Precise { value, exponent }.signed_as(x.first()))
}

/// `exp(−x²)` times a table of polynomials. Beyond 27.5, it is far below every float.
fn accurate_erfc(x: Expansion) -> Option<Precise> {
    let a = x.map(|x| lifted(x, power_of_two(-70)).at_least(-FLAT).abs().at_most(27.5));
    let ratio = Real::X.apply(Operation::Erfc) * (Real::X * Real::X).apply(Operation::Exp);
    let ratio = Cut::Growing { offset: 1.0, per_binade: 8, top: 27.0 }.accurate(ratio, 5.0, a)?;
    let growth = Growth::of(-(a * a))?;
    let tail = growth.scaling(ratio * growth.whole().cut_to(x.bits));
    let rest = x.like(2.0) - tail.value.map(|word| word * power(tail.exponent));
    Some(Precise::select(x.first().less(0.0), rest.into(), tail))
}
