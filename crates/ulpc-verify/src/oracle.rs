//! The right answers for blocks of inputs.
//!
//! MPFR alone would take hours for 2^32 inputs. Another library's f64 function decides all but the
//! results that lie near a point where rounding changes. MPFR tells on which side of the point
//! those are, and audits one input a block.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Ordering;

use ulpc_math::contract::Rounding;
use ulpc_math::recipes::Symmetry;
use ulpc_math::reference::{DOUBT, in_f64};
use ulpc_math::{Format, Operation, power_of_two};

use crate::case::Case;
use crate::exact;
use crate::grid::Grid;
use crate::inputs::{Arguments, Block};
use crate::judge::Summary;

/// Columns with an entry for each input.
#[derive(Clone)]
pub struct Reference {
    pub operation: Operation,
    pub grid: Grid,
    pub inputs: Block,
    /// Within [`DOUBT`] of the exact value, and rounds as that does in every direction.
    pub exact: Vec<f64>,
    /// The correctly rounded result: to nearest, but for [`Reference::toward`].
    pub rounded: Vec<f32>,
    /// Where every kernel must give `rounded`, although it may be finite: at an exact point, or for
    /// a special value of C's Annex F.
    pub pinned: Vec<usize>,
    cells: OnceCell<Vec<f64>>,
    /// What the judge makes of `rounded` itself.
    pub(crate) ideal: OnceCell<Summary>,
}

impl Reference {
    pub fn new(operation: Operation, format: Format, inputs: Block) -> Self {
        let (function, last) = (in_f64(operation), inputs.len() - 1);
        let at = |index: usize| {
            let [x, y] = inputs.arguments(index);
            function(x, y)
        };
        // Adjacent inputs of a function that is monotonic where it is flat or undefined.
        let is_flat = inputs.is_adjacent
            && !operation.is_periodic()
            && [last / 2, last].iter().all(|&index| at(index).to_bits() == at(0).to_bits());
        let exact = if is_flat { vec![at(0); last + 1] } else { (0..=last).map(at).collect() };
        audit(operation, inputs.arguments(last), exact[last]);

        let (grid, (rounded, pinned, cells, ideal)) = (Grid::new(format), Default::default());
        let mut reference = Self { operation, grid, inputs, exact, rounded, pinned, cells, ideal };
        reference.settle();
        reference.rounded = grid.nearest(&reference.exact);
        reference.pinned = reference.inputs.maybe_special();
        let mut pinned = std::mem::take(&mut reference.pinned);
        pinned.retain(|&index| reference.is_pinned(index));
        Self { pinned, ..reference }
    }

    /// The reference for the same inputs with the other sign of the first argument.
    pub fn mirrored(&self, symmetry: Symmetry) -> Self {
        let inputs = self.inputs.mirrored();
        if symmetry == Symmetry::None {
            return Self::new(self.operation, self.grid.format, inputs);
        }
        let mut mirrored = Self { inputs, cells: OnceCell::new(), ..self.clone() };
        if symmetry == Symmetry::Odd {
            mirrored.rounded.iter_mut().for_each(|y| *y = -*y);
            mirrored.exact.iter_mut().for_each(|y| *y = -*y);
        }
        mirrored
    }

    /// The same, with `rounded` in that direction.
    pub fn toward(&self, rounding: Rounding) -> Cow<'_, Self> {
        if rounding == Rounding::Nearest {
            return Cow::Borrowed(self);
        }
        let rounded = (0..self.exact.len())
            .map(|index| self.case(index).rounded(self.grid.format, rounding) as f32);
        Cow::Owned(Self { rounded: rounded.collect(), ideal: OnceCell::new(), ..self.clone() })
    }

    #[inline]
    pub fn case(&self, index: usize) -> Case {
        let (exact, nearest) = (self.exact[index], f64::from(self.rounded[index]));
        let [ulp, per_ulp] = self.grid.ulp(exact);
        let offset = ((exact - nearest) * per_ulp).clamp(-0.5, 0.5);
        Case {
            input: self.inputs.arguments(index),
            nearest,
            offset: if offset.is_nan() { 0.0 } else { offset },
            ulp,
        }
    }

    pub fn cases(&self) -> Vec<Case> {
        (0..self.exact.len()).map(|index| self.case(index)).collect()
    }

    /// See [`Grid::cells`].
    pub fn cells(&self) -> &[f64] {
        self.cells.get_or_init(|| self.grid.cells(&self.exact))
    }

    fn is_pinned(&self, index: usize) -> bool {
        let ([x, y], is_exact) =
            (self.inputs.arguments(index), self.exact[index] == f64::from(self.rounded[index]));
        match self.operation.arity() {
            1 => x.is_infinite() || is_exact && (x == 0.0 || x == 1.0),
            _ => {
                let is_power_of_one =
                    x == 1.0 && matches!(self.operation, Operation::Pow | Operation::Powi);
                [x, y].iter().any(|value| *value == 0.0 || !value.is_finite()) || is_power_of_one
            }
        }
    }

    /// Puts each value that is near a point of the grid on the right side of it.
    fn settle(&mut self) {
        let unsettled = self.grid.near_points(&self.exact, DOUBT);
        let (has_runs, mut first) = (self.inputs.is_adjacent, 0);
        if !unsettled.iter().fold(false, |any, near| any | near) {
            return;
        }
        for run in unsettled.chunk_by(|a, b| a == b && (has_runs || !a)) {
            let last = first + run.len() - 1;
            if run[0] {
                let side = self.side(first);
                self.settle_run(
                    (first, side),
                    (last, if last > first { self.side(last) } else { side }),
                );
            }
            first = last + 1;
        }
    }

    /// Adjacent inputs that are all in doubt hug a constant or a multiple of the argument, and
    /// cross a point at most once. Where two of them lie on one side, so do those between.
    fn settle_run(
        &mut self,
        (first, side): (usize, Ordering),
        (last, last_side): (usize, Ordering),
    ) {
        // A short run may be one where the function only grazes a line of points, and crosses twice.
        const LONG: usize = 64;
        if side == last_side && side != Ordering::Equal && last >= first + LONG || last <= first + 1
        {
            self.grid.place(&mut self.exact[first..last], side);
            self.grid.place(&mut self.exact[last..=last], last_side);
        } else {
            let middle = first.midpoint(last);
            let [before, after] = [middle, middle + 1].map(|index| (index, self.side(index)));
            self.settle_run((first, side), before);
            self.settle_run(after, (last, last_side));
        }
    }

    /// How the exact value's magnitude compares with the nearest point of the grid.
    fn side(&self, index: usize) -> Ordering {
        let (arguments, point) =
            (self.inputs.arguments(index), self.grid.point(self.exact[index]).abs());
        plain_side(self.operation, arguments, point).unwrap_or_else(|| {
            exact::of(self.operation, arguments)
                .abs()
                .partial_cmp(&point)
                .unwrap_or(Ordering::Equal)
        })
    }
}

/// The side where it is plain, as it is for a large share of some functions' inputs.
fn plain_side(operation: Operation, [x, y]: Arguments, point: f64) -> Option<Ordering> {
    const TINY: f64 = power_of_two(-15);
    if matches!(operation, Operation::Sinpi | Operation::Cospi) && (2.0 * x).fract() == 0.0 {
        return Some(Ordering::Equal);
    }
    if ![x, y].iter().all(|value| value.is_normal()) {
        return None;
    }
    let (x, y_magnitude) = (x.abs(), y.abs());
    match operation {
        Operation::Pow | Operation::Powi if point == 0.0 => Some(Ordering::Greater),
        Operation::Pow | Operation::Powi if point.is_infinite() => Some(Ordering::Less),
        Operation::Pow | Operation::Powi if point == 1.0 => ((x - 1.0) * y).partial_cmp(&0.0),
        Operation::Hypot if point == x.max(y_magnitude) => Some(Ordering::Greater),
        // Here `x` is the ordinate. The product is exact, and an arctangent is below its argument.
        Operation::Atan2 if point < TINY && point * y >= x => Some(Ordering::Less),
        _ => None,
    }
}

fn audit(operation: Operation, arguments: Arguments, claimed: f64) {
    // Far below every f32, the f64 functions may lose precision too.
    const FLOOR: f64 = power_of_two(-200);
    let audited = exact::of(operation, arguments).to_f64();
    let disagree = (claimed - audited).abs() > DOUBT / 2.0 * audited.abs().max(FLOOR);
    assert!(
        !disagree && claimed.is_nan() == audited.is_nan(),
        "the f64 {operation} of {arguments:?} is {claimed:e}, and MPFR's is {audited:e}"
    );
}
