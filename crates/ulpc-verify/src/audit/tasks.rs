//! Which inputs an audit tries.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use ulpc_math::recipes::{Recipe, Symmetry};
use ulpc_math::{Format, Interval, Operation, power_of_two};

use super::batch::{Batch, cases_of};
use crate::double::inputs::{edge_cases, legal};
use crate::double::stretch::{Stretch, random_cases};
use crate::inputs::{Arguments, BLOCK, Block, Inputs, in_format, pairs};
use crate::oracle::Reference;

const BLOCKS_PER_TASK: usize = 512;
/// About what a task of drawn inputs holds.
const DRAWN_PER_TASK: u64 = 1 << 16;
/// The search's half-widths, as powers of two times an argument's binade.
const WIDTHS: [i32; 5] = [-4, -9, -14, -20, -28];

pub struct Plan {
    pub operation: Operation,
    pub format: Format,
    /// Nothing outside it is wanted.
    pub domain: Option<Vec<Interval>>,
    /// About how many inputs to draw. `None` is every input, or [`Plan::SAMPLES`] if they are too many.
    pub samples: Option<u64>,
    /// Values of the format, which a sample also tries.
    pub listed: Vec<Arguments>,
}

pub enum Task<'a> {
    /// Of [`Inputs`].
    Blocks(Range<usize>),
    /// By its seed.
    Drawn(u64),
    Listed(&'a [Arguments]),
    Edges(Vec<Arguments>),
    /// With the round of the search.
    Around(Arguments, usize),
}

impl Plan {
    pub const SAMPLES: u64 = 100_000_000;

    pub fn is_exhaustive(&self) -> bool {
        self.operation.arity() == 1 && self.format != Format::F64 && self.samples.is_none()
    }

    pub(super) fn rounds_of_search(&self) -> usize {
        if self.is_exhaustive() || self.samples == Some(0) { 0 } else { WIDTHS.len() }
    }

    /// What shards must agree on, beside their claims.
    pub(super) fn summary(&self) -> String {
        let mut hasher = DefaultHasher::new();
        self.listed.iter().for_each(|input| input.map(f64::to_bits).hash(&mut hasher));
        match self.is_exhaustive() {
            true => "every input".into(),
            false => format!(
                "{} drawn, {} listed ({:x})",
                self.samples.unwrap_or(Self::SAMPLES),
                self.listed.len(),
                hasher.finish()
            ),
        }
    }

    fn every_input(&self) -> Inputs<'static> {
        Inputs { operation: self.operation, format: self.format, stride: 1, hard_cases: &[] }
    }

    pub(super) fn tasks(&self) -> Vec<Task<'_>> {
        if self.is_exhaustive() {
            let Range { start, end } = match (self.format, self.domain.as_deref()) {
                (Format::F32, Some(&[domain])) => {
                    let [low, high] = [domain.low, domain.high]
                        .map(|end| (end.abs() as f32).to_bits() as usize / BLOCK);
                    (if domain.contains(0.0) { 0 } else { low.min(high) })..low.max(high) + 1
                }
                _ => 0..self.every_input().blocks(),
            };
            return (start..end)
                .step_by(BLOCKS_PER_TASK)
                .map(|first| Task::Blocks(first..end.min(first + BLOCKS_PER_TASK)))
                .collect();
        }
        let drawn =
            (0..self.samples.unwrap_or(Self::SAMPLES).div_ceil(DRAWN_PER_TASK)).map(Task::Drawn);
        let ends = Vec::from_iter(
            self.domain.iter().flatten().flat_map(|domain| [domain.low, domain.high]),
        );
        let edges = (self.samples != Some(0))
            .then(|| edge_cases(self.operation, &ends, &mut SmallRng::seed_from_u64(1)));
        let edges = edges
            .iter()
            .flat_map(|edges| edges.chunks(BLOCK))
            .map(|chunk| Task::Edges(chunk.into()));
        self.listed.chunks(BLOCK).map(Task::Listed).chain(edges).chain(drawn).collect()
    }

    fn batch_of(&self, inputs: &[Arguments]) -> Batch {
        let mut inputs = in_format(self.operation, self.format, inputs);
        inputs.retain(|input| {
            self.domain.iter().flatten().zip(input).all(|(domain, &x)| domain.contains(x))
        });
        Batch::Any(cases_of(self.operation, self.format, &inputs))
    }

    pub(super) fn for_each_batch(&self, task: &Task, mut judge: impl FnMut(Batch)) {
        let Self { operation, format, .. } = *self;
        match task {
            Task::Blocks(numbers) => numbers.clone().for_each(|number| {
                let block = self.every_input().block(number);
                judge(match format {
                    Format::F32 => {
                        let symmetry =
                            Recipe::of(operation).map_or(Symmetry::None, |recipe| recipe.symmetry);
                        Batch::adjacent(Reference::new(operation, format, block), symmetry)
                    }
                    _ => self.batch_of(&in_both_signs(&block)),
                });
            }),
            Task::Listed(inputs) => judge(self.batch_of(inputs)),
            Task::Edges(inputs) => judge(self.batch_of(inputs)),
            &Task::Drawn(seed) => self.draw(seed, judge),
            &Task::Around(input, round) => {
                let mut random = SmallRng::seed_from_u64(input[0].to_bits() ^ round as u64);
                (0..DRAWN_PER_TASK / BLOCK as u64)
                    .for_each(|_| judge(self.around(input, WIDTHS[round], &mut random)));
            }
        }
    }

    /// With a domain, half of the tasks draw from it alone.
    fn draw(&self, seed: u64, mut judge: impl FnMut(Batch)) {
        let (Self { operation, format, .. }, mut random) = (self, SmallRng::seed_from_u64(seed));
        let (blocks, mut drawn) = (DRAWN_PER_TASK as usize / BLOCK, 0);
        let everywhere = [Interval::within(f64::INFINITY)];
        let domain = self.domain.as_deref().filter(|_| seed.is_multiple_of(2));
        while drawn < blocks {
            let (batch, size) = match (domain, *format, operation.arity()) {
                (Some(domain), Format::F64, _) => {
                    let input = within(domain, *format, &mut random);
                    let share = domain
                        .iter()
                        .zip(input)
                        .map(|(domain, x)| (domain.high - domain.low) / x.abs())
                        .fold(1.0, f64::min);
                    (
                        self.around(
                            legal(*operation, input),
                            (share.log2() as i32).clamp(-50, -7) - 2,
                            &mut random,
                        ),
                        1,
                    )
                }
                (None, Format::F64, _) => (Batch::Any(random_cases(*operation, &mut random)), 4),
                (None, _, 2) => {
                    let number = (seed as usize * blocks + drawn) / 2;
                    (
                        self.batch_of(&in_both_signs(&Block::of(
                            *operation,
                            pairs::draw(*operation, *format, number),
                        ))),
                        2,
                    )
                }
                _ => {
                    let inputs = (0..BLOCK)
                        .map(|_| within(domain.unwrap_or(&everywhere), *format, &mut random));
                    (self.batch_of(&Vec::from_iter(inputs)), 1)
                }
            };
            judge(batch);
            drawn += size;
        }
    }

    fn around(&self, input: Arguments, width: i32, random: &mut SmallRng) -> Batch {
        if self.format == Format::F64 {
            let mut cases = Vec::new();
            Stretch::through(self.operation, input, width, random)
                .sample(BLOCK, random, &mut cases);
            return Batch::Any(cases);
        }
        let reach = power_of_two(width.max(3 - self.format.precision() as i32));
        let near = |_| input.map(|x| x * (1.0 + random.random_range(-reach..reach)));
        self.batch_of(&Vec::from_iter((0..BLOCK).map(near)))
    }
}

fn in_both_signs(block: &Block) -> Vec<Arguments> {
    (0..block.len()).map(|at| block.arguments(at)).flat_map(|[x, y]| [[x, y], [-x, y]]).collect()
}

/// Each argument is uniform in its value or in its logarithm.
fn within(domain: &[Interval], format: Format, random: &mut SmallRng) -> Arguments {
    let (largest, least) = (format.largest(), format.ulp(0.0).to_bits() as i64 - 1);
    let mut input = [0.0; 2];
    for (x, interval) in input.iter_mut().zip(domain) {
        let [low, high] = [interval.low, interval.high].map(|end| end.clamp(-largest, largest));
        let [first, last] = [low, high]
            .map(|end| (end.abs().to_bits() as i64 - least).max(0) * end.signum() as i64);
        let (share, rank) =
            (random.random::<f64>(), random.random_range(first.min(last)..=last.max(first)));
        *x = match random.random() && high - low < largest {
            true => low + share * (high - low),
            false => f64::from_bits((rank.abs() + least) as u64).copysign(rank as f64),
        };
    }
    input
}
