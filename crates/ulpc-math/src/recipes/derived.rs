//! The rungs that follow from a recipe's own: correct rounding, and the 16-bit formats.

use std::rc::Rc;

use super::{Build, EVERY_VALUE, Grade, LOW, Recipe, Rung, Symmetry, double};
use crate::Format;
use crate::contract::CORRECTLY_ROUNDED;
use crate::graph::{Arithmetic, Form, Value, Vendor};
use crate::parts::guard::outside;
use crate::parts::rounding::{Grid, in_doubt, near_overflow};

impl Recipe {
    /// Every rung for `format`.
    pub fn rungs(&self, format: Format) -> Vec<Rung> {
        if format == Format::F64 {
            return double::Method::of(self.operation).map_or(Vec::new(), double::Method::rungs);
        }
        let mut own = (self.ladder)(self.method);
        own.retain(|rung| rung.format == Format::F32 || format != Format::F32);
        let mut rungs = match format {
            Format::F32 => [self.correctly_rounded(), own].concat(),
            _ => [Arithmetic::Fused, Arithmetic::Unfused]
                .into_iter()
                .flat_map(|arithmetic| self.sixteen_bits(format, &own, arithmetic))
                .chain(Vendor::ALL.into_iter().filter_map(|vendor| {
                    let low = own.iter().find(|rung| rung.label == format!("low.{vendor}"))?;
                    Some(low.then(&format!("high.{vendor}"), format, 1.0, |y| y))
                }))
                .collect(),
        };
        // The pairs that a core serves are no box, so a domain could not tell that it has them.
        if self.operation.arity() == 2 || self.method.core == EVERY_VALUE {
            rungs = rungs.into_iter().map(Rung::guarded_only).collect();
        }
        rungs
    }

    fn correctly_rounded(&self) -> Vec<Rung> {
        let (method, symmetry) = (self.method, self.symmetry);
        let error = 1 << (Format::F64.precision() - 1 - method.good_bits);
        let correct = Rung::new("correct", CORRECTLY_ROUNDED, method.core, move |x| {
            let y = (method.wide)(x.to(), Grade::FirstPass)?;
            let doubted = in_doubt(y, Format::F32, Grid::Nearest, error);
            Some((method.guard)(x, x.graph.rare(doubted, y.to())))
        });
        let build = Build::Wide(Rc::new(move |x| {
            let y = (method.wide)(x.to(), Grade::FirstPass)?;
            let doubted = in_doubt(y, Format::F32, Grid::EveryDirection, error);
            let tested = if symmetry == Symmetry::None { x } else { x.abs() };
            Some(x.graph.rare(doubted | outside(tested, method.core), y))
        }));
        let directed = Rung {
            directed: true,
            forms: &[Form::Guarded],
            ..Rung::of("directed", CORRECTLY_ROUNDED, method.core, build)
        };
        [Rung::both_ways([correct]), vec![directed.without_fma()]].concat()
    }

    /// The `low` rung is within half an ULP of either format. A rung of a few ULP of f32 settles
    /// nearly every rounding.
    fn sixteen_bits(&self, format: Format, own: &[Rung], arithmetic: Arithmetic) -> [Rung; 3] {
        // A target with FMA can run a rung without.
        let labelled = |labels: &[&str]| {
            let has = |label: &&str| {
                let found =
                    |wanted| own.iter().find(|r| r.label == *label && r.arithmetic == wanted);
                found(arithmetic).or_else(|| found(Arithmetic::Unfused))
            };
            let rung = labels.iter().find_map(has).expect("every recipe has a rung of a few ULP");
            Rung { arithmetic, ..rung.clone() }
        };
        let low = labelled(&["low", "medium"]);
        let close = labelled(&["medium", "rational", "high"]);
        let error = close.goal.ceil() as u32 + 1;
        let tested = |label, grid| {
            let rung = close.then(label, format, CORRECTLY_ROUNDED, move |y| {
                y.graph.rare(in_doubt(y, format, grid, error), y)
            });
            Rung { directed: grid == Grid::EveryDirection, ..rung.guarded_only() }
        };
        // Among 2^32 pairs, some have a result that the error would carry across f16's overflow.
        let may_cross = format == Format::F16 && self.operation.arity() == 2;
        let high = low.then("high", format, 1.0, move |y| match may_cross {
            true => y.graph.rare(near_overflow(y, format, LOW as u32), y),
            false => y,
        });
        [high, tested("correct", Grid::Nearest), tested("directed", Grid::EveryDirection)]
    }
}

impl Rung {
    /// A rung for `format` that takes this one's result a step further.
    fn then(
        &self,
        label: &str,
        format: Format,
        goal: f64,
        step: impl for<'g> Fn(Value<'g, f32>) -> Value<'g, f32> + 'static,
    ) -> Self {
        let Build::Narrow(build) = self.build.clone() else {
            unreachable!("a recipe's own rungs give f32")
        };
        let Self { arithmetic, forms, core, .. } = *self;
        Self {
            format,
            arithmetic,
            forms,
            ..Self::new(label, goal, core, move |x| build(x).map(&step))
        }
    }
}
