//! Seeded pairs of arguments, weighted to where a kernel of two is most likely to be wrong: exact
//! results and ties, the edges of overflow and underflow, and special values.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use ulpc_math::{Format, Operation, power_of_two};

use super::{Arguments, BLOCK};
use crate::grid::Grid;

struct Dice {
    random: SmallRng,
    format: Format,
}

/// A block holds one kind of pair, so that most of its vectors stay on one path. Now and then a
/// lane is special, so that they do not all.
pub fn draw(operation: Operation, format: Format, block: usize) -> impl Iterator<Item = Arguments> {
    let mut dice = Dice { random: SmallRng::seed_from_u64(block as u64), format };
    let kind = block % 128;
    let pair = |index: usize| match (operation, kind) {
        (_, 0) => [dice.special(), dice.special()],
        _ if index % 1024 == block % 1024 => [dice.any(), dice.special()],
        (_, 1..8) => [dice.any(), dice.any()],
        (Operation::Atan2, _) => dice.point(kind),
        (Operation::Hypot, _) => dice.sides(kind),
        _ => dice.power(kind, operation == Operation::Powi),
    };
    let (first, second): (Vec<_>, Vec<_>) = (0..BLOCK).map(pair).map(|[x, y]| (x, y)).unzip();
    Grid::new(format).nearest(&first).into_iter().zip(second).map(|(x, y)| [x.into(), y])
}

impl Dice {
    fn below(&mut self, count: i32) -> i32 {
        self.random.random_range(0..count)
    }

    fn signed(&mut self, value: f64) -> f64 {
        f64::from_bits(value.to_bits() ^ self.random.random::<u64>() & 1 << 63)
    }

    /// From `2^exponent` to twice that.
    fn in_binade(&mut self, exponent: i32) -> f64 {
        (1.0 + self.random.random::<f64>()) * power_of_two(exponent)
    }

    fn any(&mut self) -> f64 {
        self.format.value(self.random.random::<u32>().into())
    }

    /// `value`, or an f32 within `reach` places of it.
    fn near(&mut self, value: f64, reach: i32) -> f64 {
        let step = self.below(2 * reach + 1) - reach;
        f32::from_bits((value as f32).to_bits().saturating_add_signed(step)).into()
    }

    fn special(&mut self) -> f64 {
        let (least, largest) = (self.format.ulp(0.0), self.format.largest());
        let values = [
            0.0,
            0.5,
            1.0,
            2.0,
            3.0,
            least,
            self.format.smallest_normal(),
            power_of_two(23) + 1.0,
            power_of_two(24),
            power_of_two(31),
            largest,
            f64::INFINITY,
            f64::NAN,
            self.any(),
        ];
        let value = values[self.below(values.len() as i32) as usize];
        let value = if self.below(4) == 0 { self.near(value, 2) } else { value };
        self.signed(value)
    }

    fn point(&mut self, kind: usize) -> Arguments {
        let exponent = if kind < 24 { self.below(277) - 149 } else { self.below(160) - 80 };
        let x = f64::from(self.in_binade(exponent) as f32);
        let y = match kind % 8 {
            // Tiny ratios, down to those that underflow, and some that are exactly a float or a tie.
            0 if kind == 8 => x * f64::from(self.below(8) + 1) * power_of_two(-self.below(155)),
            0 => x * power_of_two(-self.below(155)) * self.in_binade(0),
            // Where the reduction changes.
            1 => {
                let slope =
                    [0.5, 1.0, 2.0, 2f64.sqrt() - 1.0, 2f64.sqrt() + 1.0][self.below(5) as usize];
                self.near(x * slope, 1 << 16)
            }
            2 => x * power_of_two(self.below(60) - 30) * self.in_binade(0),
            _ => x * power_of_two(self.below(8) - 4) * self.in_binade(0),
        };
        [y, self.signed(x)]
    }

    fn sides(&mut self, kind: usize) -> Arguments {
        let exponent = if kind < 24 { self.below(277) - 149 } else { self.below(100) - 44 };
        let [x, y] = match kind {
            // Pythagorean triples, whose hypotenuse has up to 25 bits.
            8 | 24 => {
                let [m, n] = [0; 2].map(|_| f64::from(self.below(4700)));
                [m * m - n * n, 2.0 * m * n].map(|side| side * power_of_two(exponent - 20))
            }
            9..13 => {
                let ends = [
                    self.format.largest(),
                    self.format.smallest_normal(),
                    power_of_two(-45),
                    power_of_two(63),
                ];
                let (radius, share) = (ends[kind - 9], self.random.random::<f64>());
                [radius * share, self.near(radius * (1.0 - share * share).sqrt(), 4)]
            }
            _ => {
                let gap = self.below(if kind.is_multiple_of(4) { 30 } else { 3 });
                [self.in_binade(exponent), self.in_binade(exponent - gap)]
            }
        };
        if self.random.random() { [x, self.signed(y)] } else { [y, self.signed(x)] }
    }

    fn power(&mut self, kind: usize, whole: bool) -> Arguments {
        let format = self.format;
        let (top, bottom) = (format.largest().log2(), format.ulp(0.0).log2());
        if kind == 8 {
            // `(m^(2^j)·2^e)^(n/2^j)` is often exact or a tie.
            let (roots, bits) = (if whole { 1 } else { 1 << self.below(4) }, self.below(12) + 1);
            let m = f64::from(self.below(1 << ((bits - 1) / roots + 1)) | 1);
            let n = self.below(26 * roots / bits + 3) - 1;
            let scale = power_of_two(roots * ((self.below(320) - 160) / n.max(roots)));
            return [m.powi(roots) * scale, f64::from(n) / f64::from(roots)];
        }
        // Near 1, and at the ends of the reduced range, an error in the logarithm counts most.
        let x = match kind % 4 {
            0 => {
                1.0 + self.signed(1.0)
                    * power_of_two(-2 - self.below(format.precision() as i32))
                    * self.in_binade(0)
            }
            1 => self.any().abs(),
            _ => {
                let exponent = self.below(4) - 2;
                self.in_binade(exponent)
            }
        };
        let x = (x / format.ulp(x)).round() * format.ulp(x);
        let t = match kind {
            9..17 => {
                let ends =
                    [top, bottom, bottom - 1.0, format.least_exponent().into(), 125.0, -125.0];
                ends[self.below(6) as usize] + self.signed(1.0) * power_of_two(-self.below(24))
            }
            17..21 => self.signed(1.0) * power_of_two(-self.below(48)) * self.in_binade(0),
            21..29 => self.random.random_range(bottom - 3.0..top + 2.0),
            _ => self.random.random_range(-1.0..1.0) * (top - 3.0),
        };
        let y = t / x.log2();
        [x, if whole || kind % 16 == 14 { y.round() } else { y }]
    }
}
