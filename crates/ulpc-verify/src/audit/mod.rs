//! Checking what is claimed of any function, for `ulpc verify`.
//!
//! The work is cut into tasks that depend only on the plan, and their tallies merge in any order. So the
//! outcome does not depend on the cores, and a sweep's not on its shards.

mod axis;
mod batch;
mod claim;
mod report;
mod subject;
mod tally;
mod tasks;

use indicatif::ProgressBar;
use rayon::prelude::*;
use ulpc_math::catalogue::Evidence;

pub use axis::Axis;
pub use batch::cases_of;
pub use claim::Claim;
pub use report::{Finding, Report, Shard};
pub use subject::Subject;
pub use tally::{Tally, Ulps, Witness};
pub use tasks::Plan;
use tasks::Task;

/// Subjects of one function and type, which one pass of the oracle serves.
pub struct Audit {
    pub plan: Plan,
    pub subjects: Vec<Subject>,
}

impl Audit {
    fn tasks(&self, shard: Shard) -> Vec<Task<'_>> {
        self.plan.tasks().into_iter().skip(shard.index - 1).step_by(shard.count).collect()
    }

    fn tallies(&self, tasks: &[Task], progress: &ProgressBar) -> Vec<Tally> {
        let empty = || vec![Tally::default(); self.subjects.len()];
        let run = |task| {
            let mut tallies = empty();
            self.plan.for_each_batch(task, |batch| {
                self.subjects
                    .iter()
                    .zip(&mut tallies)
                    .for_each(|(subject, tally)| batch.judge(subject, tally));
            });
            progress.inc(1);
            tallies
        };
        tasks.par_iter().with_max_len(1).map(run).reduce(empty, merged)
    }

    fn findings(&self, shard: Shard, progress: &ProgressBar) -> Vec<Finding> {
        progress.set_message(format!("{} {}", self.plan.format, self.plan.operation));
        let mut tallies = self.tallies(&self.tasks(shard), progress);
        for round in 0..self.plan.rounds_of_search() {
            let worst = tallies.iter().filter_map(|tally| tally.worst.as_ref());
            let around = Vec::from_iter(worst.map(|worst| Task::Around(worst.arguments(), round)));
            tallies = merged(tallies, self.tallies(&around, &ProgressBar::hidden()));
        }
        let evidence =
            if self.plan.is_exhaustive() { Evidence::Exhaustive } else { Evidence::Sampled };
        let finding =
            |(subject, tally): (&Subject, _)| Finding::new(subject.claim.clone(), evidence, tally);
        self.subjects.iter().zip(tallies).map(finding).collect()
    }
}

fn merged(some: Vec<Tally>, others: Vec<Tally>) -> Vec<Tally> {
    some.into_iter().zip(others).map(|(one, other)| one.merge(other)).collect()
}

pub fn run(audits: &[Audit], shard: Shard, progress: &ProgressBar) -> Report {
    progress.set_length(audits.iter().map(|audit| audit.tasks(shard).len() as u64).sum());
    let findings = audits.iter().flat_map(|audit| audit.findings(shard, progress)).collect();
    Report::new(shard, audits.iter().map(|audit| audit.plan.summary()).collect(), findings)
}
