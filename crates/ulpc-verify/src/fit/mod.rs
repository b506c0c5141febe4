//! Answering a recipe's requests for constants.

mod linear;
mod pieces;
mod polynomials;
mod problem;
mod remez;
mod search;

use rug::Float;
use rug::float::Round;
use ulpc_math::Format;
use ulpc_math::catalogue::{Constants, HexRow};
use ulpc_math::real::Real;
use ulpc_math::request::{Approximation, PartRounding, Request, Rows};

use crate::double::budget::Budget;
use crate::exact;
use problem::Problem;

/// A wider rounding test costs next to nothing, and covers a peak that the search just missed.
const THRESHOLD_MARGIN: f64 = 1.25;

/// Constants, and the largest error that they leave.
struct Fitted {
    rows: Rows,
    error: f64,
}

impl FromIterator<Fitted> for Fitted {
    fn from_iter<Parts: IntoIterator<Item = Fitted>>(parts: Parts) -> Self {
        parts.into_iter().fold(Self { rows: Vec::new(), error: 0.0 }, |all, part| Self {
            rows: [all.rows, part.rows].concat(),
            error: all.error.max(part.error),
        })
    }
}

pub fn answer(request: &Request) -> Constants {
    let Fitted { rows, error } = match request {
        Request::Split { value, precisions, rounding } => split(value, precisions, *rounding),
        Request::Table { value, points } => {
            let entry = |&point: &f64| {
                split(&value.substitute(&point.into()), &[24, 53], PartRounding::Nearest)
            };
            points.iter().map(entry).collect()
        }
        Request::Approximation(approximation, format) => approximate(approximation, *format),
        Request::Pieces { value, ends, terms } => pieces::fit(value, ends, *terms),
        Request::Words { value, points, words } => {
            points.clone().map(|point| polynomials::words(value, point, *words)).collect()
        }
        Request::Polynomials { value, cut, words } => polynomials::fit(value, *cut, words),
        Request::Budget(pass) => {
            let budget = Budget::of_common_path(pass);
            // Eight bits, rounded up, so that another version of MPFR gives the same graph.
            let short = |share: f64| Float::with_val_round(8, share, Round::Up).0.to_f64();
            let shares = [THRESHOLD_MARGIN * budget.whole(), budget.approximation, budget.rounding]
                .map(short);
            Fitted { rows: vec![shares.into()], error: shares[0] }
        }
    };
    Constants {
        request: request.to_string(),
        error: format!("2^{:.1}", error.log2()),
        rows: rows.into_iter().map(HexRow).collect(),
    }
}

fn split(value: &Real, precisions: &[u32], rounding: PartRounding) -> Fitted {
    let round = match rounding {
        PartRounding::Nearest => Round::Nearest,
        PartRounding::TowardZero => Round::Zero,
    };
    let mut rest = exact::constant(value);
    let mut take = |&precision: &u32| {
        let part = Float::with_val_round(precision, &rest, round).0;
        rest -= &part;
        part.to_f64()
    };
    let parts = precisions.iter().map(&mut take).collect();
    Fitted { rows: vec![parts], error: (rest / exact::constant(&value.binade())).abs().to_f64() }
}

fn approximate(approximation: &Approximation, format: Format) -> Fitted {
    let problem = Problem::new(approximation);
    let rounded = search::round(&problem, &remez::minimax(&problem), format);
    let (numerator, denominator) = rounded.split_at(approximation.terms);
    let mut rows = vec![numerator.iter().map(Float::to_f64).collect()];
    if !denominator.is_empty() {
        rows.push([1.0].into_iter().chain(denominator.iter().map(Float::to_f64)).collect());
    }
    Fitted { rows, error: problem::largest(&problem.errors(&rounded)) }
}
