//! Rounding real coefficients to a format while losing as little accuracy as possible.
//!
//! Rounding each by itself can cost more than the fit's whole error. So they are rounded one at a
//! time, with the rest moved to make up for it (Babai's nearest plane), trying both neighbours of
//! each. A beam of the best candidates goes on to the next coefficient.

use rug::Float;
use rug::float::Round;
use ulpc_math::Format;

use super::linear::{normal_equations, solve};
use super::problem::{Problem, largest};
use crate::exact::{PRECISION, number};

const BEAM_WIDTH: usize = 12;

pub fn round(problem: &Problem, real: &[Float], format: Format) -> Vec<Float> {
    let count = problem.coefficients;
    let factors = problem.points.iter().step_by(3).map(|point| problem.linearised(point, real).0);
    let gram = normal_equations(factors, count);

    let mut beam = vec![real.to_vec()];
    for index in 0..count {
        // How the later fitted coefficients best follow a change of 1 in this one.
        let first_free = (index + 1).max(problem.given.len());
        let balance = |row: &Vec<Float>| [&row[first_free..count], &[-row[index].clone()]].concat();
        let response = solve(gram[first_free..].iter().map(balance).collect());

        let directions: &[Round] = match index < problem.given.len() {
            true => &[Round::Nearest],
            false => &[Round::Down, Round::Up],
        };
        let mut candidates = Vec::new();
        for (parent, &direction) in
            beam.iter().flat_map(|parent| directions.iter().map(move |d| (parent, d)))
        {
            let rounded = Float::with_val_round(format.precision(), &parent[index], direction).0;
            let change = number(0.0) + &rounded - &parent[index];
            let mut child = parent.clone();
            child[index] = Float::with_val(PRECISION, rounded);
            child[first_free..]
                .iter_mut()
                .zip(&response)
                .for_each(|(c, rate)| *c += rate * &change);
            candidates.push((largest(&problem.errors(&child)), child));
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        beam = candidates.into_iter().take(BEAM_WIDTH).map(|(_, child)| child).collect();
    }
    beam.swap_remove(0)
}
