//! The right answers for blocks of f32 inputs.
//!
//! MPFR alone would take hours for 2^32 inputs. Another library's f64 function is within a few ULP
//! of f64, which decides all but the near-ties. MPFR settles those, and audits one input a block.

use ulpc_math::recipes::Symmetry;
use ulpc_math::reference::in_f64;
use ulpc_math::{Format, Operation, power_of_two};

use crate::exact;

/// The relative error that is allowed for in the f64 function: 16 to 32 ULP of f64.
const DOUBT: f64 = power_of_two(-48);

/// Columns with an entry for each input.
#[derive(Clone, Default)]
pub struct Reference {
    pub inputs: Vec<f32>,
    /// The correctly rounded result.
    pub rounded: Vec<f32>,
    pub exact: Vec<f64>,
    /// The reciprocal of the ULP at `exact`. At the edge of a binade it is the larger one.
    pub per_ulp: Vec<f64>,
    /// Whether every kernel must give `rounded`: a special value, an overflow or an exact point.
    pub pinned: Vec<bool>,
}

impl Reference {
    pub fn new(operation: Operation, inputs: Vec<f32>) -> Self {
        let function = in_f64(operation);
        let exact: Vec<f64> = inputs.iter().map(|&x| function(x.into())).collect();
        if let (Some(&x), Some(&claimed)) = (inputs.last(), exact.last()) {
            let audited = exact::of_f32(operation, x).to_f64();
            let disagree = (claimed - audited).abs() > DOUBT * audited.abs().max(f64::MIN_POSITIVE);
            assert!(
                !disagree && claimed.is_nan() == audited.is_nan(),
                "the f64 {operation}({x:e}) is {claimed:e}, and MPFR's is {audited:e}"
            );
        }

        let (mut rounded, per_ulp, mut pinned, unsettled) = round_all(&inputs, &exact);
        for index in (0..inputs.len()).filter(|&index| unsettled[index]) {
            let precise = exact::of_f32(operation, inputs[index]);
            rounded[index] = exact::nearest_f32(&precise);
            pinned[index] = !rounded[index].is_finite() || precise == rounded[index];
        }
        Self { inputs, rounded, exact, per_ulp, pinned }
    }

    /// The reference for the same inputs with the other sign.
    pub fn mirrored(&self, operation: Operation, symmetry: Symmetry) -> Self {
        let inputs = self.inputs.iter().map(|x| -x).collect();
        if symmetry == Symmetry::None {
            return Self::new(operation, inputs);
        }
        let mut mirrored = Self { inputs, ..self.clone() };
        if symmetry == Symmetry::Odd {
            mirrored.rounded.iter_mut().for_each(|y| *y = -*y);
            mirrored.exact.iter_mut().for_each(|y| *y = -*y);
        }
        mirrored
    }
}

/// The columns `rounded`, `per_ulp` and `pinned`, and which entries MPFR must decide.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn round_all(inputs: &[f32], exact: &[f64]) -> (Vec<f32>, Vec<f64>, Vec<bool>, Vec<bool>) {
    let rounded: Vec<f32> = exact.iter().map(|&y| y as f32).collect();
    let per_ulp = exact.iter().map(|y| 1.0 / Format::F32.ulp(y * (1.0 - DOUBT))).collect();
    let pinned = rounded.iter().map(|y| !y.is_finite()).collect();
    let unsettled = inputs.iter().zip(exact).map(|(&x, &y)| {
        let (below, above) = ((y * (1.0 - DOUBT)) as f32, (y * (1.0 + DOUBT)) as f32);
        let may_be_exact = (x == 0.0) | (x == 1.0) | x.is_infinite();
        (below < above) | (below > above) | may_be_exact
    });
    (rounded, per_ulp, pinned, unsettled.collect())
}
