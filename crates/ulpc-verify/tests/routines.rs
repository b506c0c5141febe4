//! The routines for arithmetic and conversions: their record, and a sample of each kind.

use indicatif::ProgressBar;
use ulpc_llvm::Target;
use ulpc_verify::routines::{Effort, groups};

#[test]
fn every_routine_is_in_the_record_of_certification() {
    let record = include_str!("../../ulpc-math/catalogue/routines.txt");
    for group in groups() {
        assert!(
            group.recorded_in(record).is_some(),
            "{} has changed; run `make certify`",
            group.name
        );
    }
}

#[test]
fn a_sample_agrees_with_the_cpu_and_with_mpfr() {
    for (target, step) in [("native", 7), ("x86-64", 11)] {
        let target = Target::named(target).unwrap();
        for group in groups().iter().filter(|_| target.runs_here()) {
            group.certify(&target, Effort::OneIn(step), &ProgressBar::hidden()).unwrap();
        }
    }
}
