//! Runs each file in `cases/`. Its `RUN:` lines are bash commands, in which `%s` is the file
//! and `$ROOT` the repository. `$SCRATCH` is a folder that stays between runs.
//! They run in an empty folder, with ulpc, ptxas and LLVM's tools on the path.
//!
//! `fails STATUS COMMAND…` runs a command that must exit with that status, and prints its errors.

use std::path::Path;
use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};

const PRELUDE: &str = r#"set -euxo pipefail
fails() { local status=0; "${@:2}" 2>&1 || status=$?; [ "$status" = "$1" ]; }
"#;

fn run(case: &Path) -> Result<(), Failed> {
    let text = std::fs::read_to_string(case)?;
    let commands: Vec<_> =
        text.lines().filter_map(|line| Some(line.split_once(" RUN: ")?.1)).collect();
    if commands.is_empty() {
        return Err("the file has no RUN line".into());
    }
    if commands.iter().any(|command| command.contains("&&")) {
        return Err("bash ignores a failure before `&&`; use `;`".into());
    }
    let folder = tempfile::tempdir()?;
    let ours = Path::new(env!("CARGO_BIN_EXE_ulpc")).with_file_name("");
    let ptxas = ulpc_llvm::find_file("ptxas", &[])?;
    let path = [
        ours,
        ulpc_llvm::llvm_tool(""),
        ptxas.with_file_name(""),
        "/usr/bin".into(),
        "/bin".into(),
        Path::new(env!("CARGO")).with_file_name(""),
    ];
    let output = Command::new("bash")
        .args(["-c", &(PRELUDE.to_owned() + &commands.join("\n").replace("%s", "\"$CASE\""))])
        .env("CASE", case)
        .env("CARGO", env!("CARGO"))
        .env("SCRATCH", env!("CARGO_TARGET_TMPDIR"))
        .env("ROOT", Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))
        .env("PATH", std::env::join_paths(path)?)
        .current_dir(&folder)
        .output()?;
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}

fn main() -> std::io::Result<()> {
    let mut trials = Vec::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").read_dir()? {
        let entry = entry?;
        trials.push(Trial::test(entry.file_name().to_string_lossy(), move || run(&entry.path())));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}
