//! Timing contestants in turns on the same aligned arrays.

use std::time::{Duration, Instant};

use crate::contestant::Contestant;
use crate::element::Element;

const ALIGNMENT: usize = 4096;
/// Per contestant.
const TIME_SPENT: Duration = Duration::from_millis(25);
const FEWEST_ROUNDS: usize = 5;
const ELEMENTS_PER_ROUND: usize = 1 << 16;

/// A contestant, and the arguments that it gets.
pub type Entry<'a, T> = (&'a Contestant<T>, &'a [T]);

/// Each entry's least nanoseconds per element. All must have as many arguments.
pub fn in_turns<T: Element>(entries: &[Entry<T>]) -> Vec<f64> {
    let (arguments, length) = (entries[0].1.len(), entries[0].1.len() / entries[0].0.arity);
    let page = ALIGNMENT / size_of::<T>();
    let mut memory = vec![T::nearest(1.0); arguments + length + 3 * page];
    let start = memory.as_ptr().align_offset(ALIGNMENT);
    // Half a page apart, so that no load seems to depend on a recent store.
    let (inputs, outputs) =
        memory[start..].split_at_mut(arguments.next_multiple_of(page) + page / 2);
    let (inputs, outputs) = (&mut inputs[..arguments], &mut outputs[..length]);

    let repeats = ELEMENTS_PER_ROUND.div_ceil(length);
    let mut least = vec![Duration::MAX; entries.len()];
    let (begun, mut rounds) = (Instant::now(), 0);
    while rounds < FEWEST_ROUNDS || begun.elapsed() < TIME_SPENT * entries.len() as u32 {
        for ((contestant, arguments), least) in entries.iter().zip(&mut least) {
            inputs.copy_from_slice(arguments);
            let started = Instant::now();
            (0..repeats).for_each(|_| contestant.run(inputs, outputs));
            *least = started.elapsed().min(*least);
        }
        rounds += 1;
    }
    least.iter().map(|time| time.as_nanos() as f64 / (repeats * length) as f64).collect()
}
