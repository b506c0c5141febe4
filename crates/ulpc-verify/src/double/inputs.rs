//! The inputs that f64 kernels are tried on.

use std::sync::LazyLock;

use rand::Rng;
use rand::rngs::SmallRng;
use rug::Float;
use rug::float::Constant;
use ulpc_math::sampling::{along, working_ranges};
use ulpc_math::{Operation, power_of_two};

use crate::case::Case;
use crate::inputs::Arguments;

/// Each kind of random input.
pub const DRAWS: [fn(Operation, &mut SmallRng) -> Arguments; 3] = [working, wider, anywhere];

/// As [`working`], but out to where the exponentials and `erfc` end.
fn wider(operation: Operation, random: &mut SmallRng) -> Arguments {
    let [x, y] = working(operation, random);
    let stretch = |x: f64, factor: f64| if x.abs() > 1.0 { x * factor } else { x / factor };
    legal(operation, [stretch(x, [3.0, 9.0, 36.0][random.random_range(0..3)]), y * 7.0])
}

/// From the function's working range: uniform, or log-uniform if the range is positive.
pub fn working(operation: Operation, random: &mut SmallRng) -> Arguments {
    let mut input = [0.0; 2];
    for (x, range) in input.iter_mut().zip(working_ranges(operation)) {
        *x = along(range, random.random_range(0.0..1.0));
    }
    legal(operation, input)
}

/// From every binade, from those near 1, or close to ±1. A second argument mostly keeps the result
/// near the range of f64.
fn anywhere(operation: Operation, random: &mut SmallRng) -> Arguments {
    let mut draw = || {
        let sign = if random.random() { 1.0 } else { -1.0 };
        match random.random_range(0..8) {
            0..3 => f64::from_bits(random.random()),
            3..7 => sign * random.random_range(-64.0..24.0f64).exp2(),
            _ => sign + random.random_range(-1.0..1.0) * random.random_range(-53.0..0.0f64).exp2(),
        }
    };
    let [x, y] = [draw(), draw()];
    let input = match operation {
        _ if operation.arity() == 1 => [x, 0.0],
        _ if random.random_ratio(1, 4) => [x, y],
        Operation::Pow | Operation::Powi => {
            let y = random.random_range(-760.0..760.0) / x.abs().ln();
            [x, if x < 0.0 { y.round() } else { y }]
        }
        _ => [x, x * y.signum() * random.random_range(-64.0..64.0f64).exp2()],
    };
    legal(operation, input)
}

/// The exponent of `powi` is an i32.
pub fn legal(operation: Operation, [x, y]: Arguments) -> Arguments {
    [x, if operation == Operation::Powi { (y.round() as i32).into() } else { y }]
}

/// The bits that a graph takes.
pub fn codes(operation: Operation, [x, y]: Arguments) -> [u64; 2] {
    [x.to_bits(), if operation == Operation::Powi { (y as i32 as u32).into() } else { y.to_bits() }]
}

/// `x` and its nearest neighbours, with both signs.
fn around(x: f64) -> impl Iterator<Item = f64> {
    let near = (-3..=3).map(move |step| f64::from_bits(x.to_bits().wrapping_add_signed(step)));
    near.flat_map(|x| [x, -x])
}

/// Short numbers and their neighbours. Pieces, tables and binades change there, and exact results
/// are among them.
fn short_numbers() -> impl Iterator<Item = f64> {
    let fractions =
        (-14..=6).flat_map(|e| (1..128).step_by(2).map(move |m| f64::from(m) * 2f64.powi(e)));
    let powers = (-1074..=1024).map(|e| f64::from(e).exp2());
    let tens = (0..=308).map(|e| 10f64.powi(e));
    fractions.chain(powers).chain(tens).chain((0..1100).map(f64::from)).flat_map(around)
}

/// The floats below 2^20 that are closest to multiples of π/2, for their size.
fn near_right_angles() -> Vec<f64> {
    let quarter = Float::with_val(200, Constant::Pi) / 2u32;
    let miss = |k: u32| {
        let multiple = quarter.clone() * k;
        let x = multiple.to_f64();
        ((multiple - x).to_f64().abs() / x, x)
    };
    let mut all = Vec::from_iter((1..667_000).map(miss));
    all[64..].sort_by(|a, b| a.0.total_cmp(&b.0));
    // The last is the closest of all floats.
    all[..1024].iter().map(|(_, x)| *x).chain([6381956970095103.0 * 2f64.powi(797)]).collect()
}

/// In each greater binade, the floats closest to a multiple of π/2. Their significands are the last
/// denominators of a continued fraction.
fn far_right_angles() -> impl Iterator<Item = f64> {
    let per_quarter = 2u32 / Float::with_val(1300, Constant::Pi);
    (-32..=971).flat_map(move |exponent: i32| {
        let (mut rest, mut denominators) = (per_quarter.clone() << exponent, [0.0, 1.0]);
        loop {
            rest = rest.fract().recip();
            let next = rest.to_f64().floor().mul_add(denominators[1], denominators[0]);
            if next >= power_of_two(53) {
                break denominators.map(|significand| significand * power_of_two(exponent));
            }
            denominators = [denominators[1], next];
        }
    })
}

/// Where an error peaks too narrowly for a sample: next to the shortest numbers, at the zeros of the
/// periodic functions, and at the borders of the thousands of steps of the error functions.
pub fn weak_points(operation: Operation) -> Vec<Arguments> {
    static RIGHT_ANGLES: LazyLock<Vec<f64>> = LazyLock::new(near_right_angles);
    let shortest = (-12..5).flat_map(|e| [1.0, 3.0, 5.0, 7.0].map(|m| m * power_of_two(e)));
    let beside = shortest.flat_map(|x| [x.next_down(), x.next_up()]).flat_map(|x| [x, -x]);
    let borders = (1..26 * 256).step_by(2).map(|n| f64::from(n) / 256.0);
    let own = match operation {
        Operation::Sin | Operation::Cos | Operation::Tan => RIGHT_ANGLES.clone(),
        Operation::Erf | Operation::Erfc => borders.flat_map(|x| [x - 1e-9, x + 1e-9]).collect(),
        _ => Vec::new(),
    };
    beside.chain(own).map(|x| [x, (operation.arity() - 1) as f64]).collect()
}

/// How many inputs come from where MPFR must give each answer, so that a stretch holds few.
const FAR_OUT: usize = 1 << 17;

/// Subnormals, the least and the greatest normal numbers, and any huge ones.
fn far_out(random: &mut SmallRng) -> Vec<f64> {
    let draw = |at: usize| {
        let exponents = [-1074.0..-1022.0, -1022.0..-880.0, 880.0..1024.0, 19.0..1024.0];
        let magnitude = random.random_range::<f64, _>(exponents[at % 4].clone());
        magnitude.exp2().copysign(random.random_range(-1.0..1.0))
    };
    (0..FAR_OUT).map(draw).collect()
}

/// The first arguments at which the result becomes infinite, subnormal or zero, given the second.
fn frontiers(operation: Operation, y: f64) -> Vec<f64> {
    let class = |bits: u64| Case::of(operation, [f64::from_bits(bits), y]).nearest.classify();
    let ends = [5e-324, 1e-200, 0.999, 1.001, 1e200, f64::MAX];
    let mut open = Vec::new();
    for sign in if operation.arity() == 1 { &[1.0, -1.0][..] } else { &[1.0] } {
        open.extend(ends.windows(2).map(|two| [two[0], two[1]].map(|end| (sign * end).to_bits())));
    }
    let mut found = Vec::new();
    while let Some([low, high]) = open.pop() {
        match high - low {
            _ if class(low) == class(high) => {}
            1 => found.extend(around(f64::from_bits(low))),
            width => open.extend([[low, low + width / 2], [low + width / 2, high]]),
        }
    }
    found
}

/// Special values, exact points, and the places where a kernel changes its way. `ends` are those of
/// the cores, or of a domain.
pub fn edge_cases(operation: Operation, ends: &[f64], random: &mut SmallRng) -> Vec<Arguments> {
    if operation.arity() == 1 {
        let weak = weak_points(operation).into_iter().map(|[x, _]| x);
        let others = ends.iter().copied().flat_map(around).chain(weak);
        let frontiers = frontiers(operation, 0.0);
        let mut all = Vec::from_iter(short_numbers().chain(others).chain(far_out(random)));
        if matches!(operation, Operation::Sin | Operation::Cos | Operation::Tan) {
            all.extend(far_right_angles());
        }
        // Subnormal results, and those near overflow, lie just inside.
        let inside = frontiers.iter().cycle().take(FAR_OUT / 8);
        all.extend(inside.map(|x| x * random.random_range(0.94..1.0)).chain(frontiers.clone()));
        return all.into_iter().map(|x| [x, 0.0]).collect();
    }
    let exponents =
        [-1074, -1022, -900, -450, -400, -1, 0, 1, 31, 52, 53, 70, 400, 480, 1023, 1024];
    let powers = exponents.into_iter().map(|e| f64::from(e).exp2());
    let marks = Vec::from_iter(powers.chain([0.0, 3.0]).flat_map(around));
    let mut pairs = Vec::from_iter(marks.iter().flat_map(|&x| marks.iter().map(move |&y| [x, y])));
    for _ in 0..4096 {
        // Exact and halfway powers, some of them subnormal.
        let (root, n) = (random.random_range(0..4), random.random_range(1..36u32));
        let base =
            f64::from(random.random_range(1..2f64.powf(55.0 / f64::from(n)).min(1e8) as u32) | 1);
        let base = base * f64::from(random.random_range(-1100..1000) / n as i32).exp2();
        pairs.push([base.powi(1 << root), f64::from(n) / f64::from(1 << root)]);
        pairs.push([-f64::from(random.random_range(-1074..1024)).exp2(), f64::from(n) - 18.0]);
    }
    for x in far_out(random) {
        // Two tiny sides, a subnormal ratio, or a power that is subnormal or overflows.
        let y = match (operation, random.random()) {
            (Operation::Pow | Operation::Powi, left) => {
                random.random_range(706.0..746.0) / x.abs().ln() * if left { -1.0 } else { 0.96 }
            }
            (_, true) => x * random.random_range(-4.0..4.0),
            (_, false) => x * power_of_two(1000) * random.random_range(20.0..76.0f64).exp2(),
        };
        pairs.push([x, y]);
    }
    for _ in 0..4096 {
        // A right triangle whose long side has up to 54 bits, and a ratio that is a subnormal tie.
        let [m, n] = [(); 2]
            .map(|()| f64::from(random.random_range(1..1 << 27) >> random.random_range(0..2)));
        let scale = f64::from([-1074, -60, 968][random.random_range(0..3)]).exp2();
        pairs.push([(m - n) * (m + n) * scale, 2.0 * m * n * scale]);
        pairs.push([(2.0 * m + 1.0) * power_of_two(-1000), power_of_two(75)]);
    }
    for _ in 0..64 {
        let y = match operation {
            Operation::Pow | Operation::Powi => random.random_range(-300.0..300.0),
            _ => f64::MAX * random.random::<f64>(),
        };
        let y = legal(operation, [0.0, y])[1];
        pairs.extend(frontiers(operation, y).into_iter().map(|x| [x, y]));
    }
    pairs.into_iter().map(|input| legal(operation, input)).collect()
}
