//! Running bash in an empty folder, with ulpc, ptxas and LLVM's tools on the path.
//!
//! `$ROOT` is the repository, `$CASE` the file that the script came from, and `$SCRATCH` a folder that stays
//! between runs. `fails STATUS COMMAND…` runs a command that must exit with that status, and prints its errors.

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Failed;

const PRELUDE: &str = r#"set -euxo pipefail
fails() { local status=0; "${@:2}" 2>&1 || status=$?; [ "$status" = "$1" ]; }
"#;

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn run(script: &str, case: &Path) -> Result<(), Failed> {
    if script.contains("&&") {
        return Err("bash ignores a failure before `&&`; use `;`".into());
    }
    let folder = tempfile::tempdir()?;
    let path = [
        Path::new(env!("CARGO_BIN_EXE_ulpc")).with_file_name(""),
        ulpc_llvm::llvm_tool(""),
        ulpc_llvm::find_file("ptxas", &[])?.with_file_name(""),
        "/usr/bin".into(),
        "/bin".into(),
        Path::new(env!("CARGO")).with_file_name(""),
    ];
    let output = Command::new("bash")
        .args(["-c", &(PRELUDE.to_owned() + script)])
        .env("CASE", case)
        .env("CARGO", env!("CARGO"))
        .env("SCRATCH", env!("CARGO_TARGET_TMPDIR"))
        .env("ROOT", root())
        .env("PATH", std::env::join_paths(path)?)
        .current_dir(&folder)
        .output()?;
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}
