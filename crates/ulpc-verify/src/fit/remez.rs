//! The real coefficients with the least largest error, by Remez's exchange algorithm.

use rug::Float;

use super::linear::{normal_equations, solve};
use super::problem::{Point, Problem, largest};
use crate::exact::number;

const MOST_EXCHANGES: usize = 30;

pub fn minimax(problem: &Problem) -> Vec<Float> {
    let unknowns = problem.coefficients - problem.given.len();
    // A rational problem is solved as linear ones, each with the last one's denominator.
    let linear_steps = if problem.is_rational() { 5 } else { 1 };
    let complete = |solution: Vec<Float>| [&problem.given, &solution[..unknowns]].concat();

    // The least-squares error changes sign often enough to give the first reference.
    let mut current = vec![number(0.0); problem.coefficients];
    for _ in 0..linear_steps {
        let rows = problem.points.iter().step_by(3).map(|point| equation(problem, point, &current));
        current = complete(solve(normal_equations(rows, unknowns)));
    }

    let mut errors = problem.errors(&current);
    let mut best = (largest(&errors), current.clone());
    let mut previous = Vec::new();
    for _ in 0..MOST_EXCHANGES {
        let reference = alternating_extrema(problem, &errors, unknowns + 1);
        if reference.len() <= unknowns || reference == previous {
            break;
        }
        for _ in 0..linear_steps {
            // The further unknown is the level that the error takes, with its sign, at each point.
            let levelled = |&index: &usize| {
                let mut row = equation(problem, &problem.points[index], &current);
                row.insert(unknowns, number(-errors[index].signum()));
                row
            };
            current = complete(solve(reference.iter().map(levelled).collect()));
        }
        errors = problem.errors(&current);
        if largest(&errors) < best.0 {
            best = (largest(&errors), current.clone());
        }
        previous = reference;
    }
    best.1
}

/// "The error at `point` is 0", with the given coefficients moved to the right-hand side.
fn equation(problem: &Problem, point: &Point, near: &[Float]) -> Vec<Float> {
    let (mut factors, mut constant) = problem.linearised(point, near);
    for (factor, given) in factors.drain(..problem.given.len()).zip(&problem.given) {
        constant -= factor * given;
    }
    factors.push(constant);
    factors
}

/// Up to `count` of the largest extrema of the error that alternate in sign.
fn alternating_extrema(problem: &Problem, errors: &[f64], count: usize) -> Vec<usize> {
    // Given coefficients make z^given a factor of the error. Its change of sign does not count.
    let flips = problem.given.len() % 2 == 1;
    let is_positive =
        |index: usize| (errors[index] > 0.0) != (flips && problem.points[index].z < 0);
    let size = |index: usize| errors[index].abs();

    let mut extrema: Vec<usize> = Vec::new();
    for index in 0..errors.len() {
        match extrema.last_mut() {
            Some(last) if is_positive(*last) == is_positive(index) => {
                *last = if size(index) > size(*last) { index } else { *last };
            }
            _ => extrema.push(index),
        }
    }
    // Dropping an end, or two neighbours, keeps the rest alternating.
    while extrema.len() > count {
        let last = extrema.len() - 1;
        let smallest_of = |positions: &mut dyn Iterator<Item = usize>| {
            positions.min_by(|&a, &b| size(extrema[a]).total_cmp(&size(extrema[b]))).unwrap_or(0)
        };
        let smallest = smallest_of(&mut (0..=last));
        if last == count || smallest == 0 || smallest == last {
            extrema.remove(smallest_of(&mut [0, last].into_iter()));
        } else {
            let first = smallest.min(smallest_of(&mut [smallest - 1, smallest + 1].into_iter()));
            extrema.drain(first..first + 2);
        }
    }
    extrema
}
