//! Runs each file in `cases/`. Its `RUN:` lines are commands for [`shell`], in which `%s` is the file.

#[path = "support/shell.rs"]
mod shell;

use std::path::Path;

use libtest_mimic::{Arguments, Failed, Trial};

fn run(case: &Path) -> Result<(), Failed> {
    let text = std::fs::read_to_string(case)?;
    let commands: Vec<_> =
        text.lines().filter_map(|line| Some(line.split_once(" RUN: ")?.1)).collect();
    if commands.is_empty() {
        return Err("the file has no RUN line".into());
    }
    shell::run(&commands.join("\n").replace("%s", "\"$CASE\""), case)
}

fn main() -> std::io::Result<()> {
    let mut trials = Vec::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").read_dir()? {
        let entry = entry?;
        trials.push(Trial::test(entry.file_name().to_string_lossy(), move || run(&entry.path())));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}
