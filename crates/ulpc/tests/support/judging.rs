//! Arguments for tests, and comparing results with MPFR.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use ulpc_math::{Format, Operation};
use ulpc_verify::exact;
use ulpc_verify::judge::same;

/// A multiple of every vector length in the tests, and not of any whole unrolled loop's step.
const COUNT: usize = 3 * 5 * 7 * 16;

/// Edges, everyday values and any bit pattern, shuffled so that each has all kinds of neighbour.
pub fn inputs(seed: u64) -> Vec<f32> {
    let edges = [
        0.0,
        1.0,
        f32::INFINITY,
        f32::NAN,
        f32::MAX,
        f32::MIN_POSITIVE,
        1e-45,
        1e-40,
        88.72283,
        88.72284,
        87.5,
        103.9,
        104.0,
        9.424778,
        252.89821,
        4096.0,
        4.0,
        9.5,
    ];
    let mut random = SmallRng::seed_from_u64(seed);
    let draw = |_| {
        let magnitude = match random.random_range(0..8) {
            0 => edges[random.random_range(0..edges.len())],
            1 => f32::from_bits(random.random()),
            2..5 => random.random_range(0.0..4.0),
            _ => random.random_range(0.0..110.0),
        };
        if random.random() { magnitude } else { -magnitude }
    };
    (0..COUNT).map(draw).collect()
}

#[track_caller]
pub fn assert_meets(operation: Operation, bound: f64, input: f32, result: f32, context: &str) {
    let exact = exact::of_f32(operation, input);
    let (right, ulp) = (exact::nearest_f32(&exact), Format::F32.ulp(exact.to_f64()));
    let close = bound > 0.5 && right.is_finite() && (exact - result).abs() <= bound * ulp;
    assert!(
        same(result, right) || (close && result.is_sign_negative() == right.is_sign_negative()),
        "{context}: {operation}({input:e}) at {bound} ULP gave {result:e}, and should be near {right:e}"
    );
}
