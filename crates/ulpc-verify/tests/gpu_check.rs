//! The GPU check's own logic, against a mock of the driver, and its PTX against ptxas.

use std::path::Path;
use std::process::Command;

use clap::Parser;
use ulpc_gpu_check::manifest::Manifest;
use ulpc_gpu_check::{Arguments, run};
use ulpc_llvm::{find_file, llvm_tool};
use ulpc_verify::gpu::Preparation;

fn check(folder: &Path, fault: u32, flags: &[&str]) -> anyhow::Result<(String, bool)> {
    let driver = folder.join(format!("driver{fault}.so"));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/mock_driver.c");
    let mut clang = Command::new(llvm_tool("clang"));
    clang.args(["-O2", "-shared", "-fPIC", "-lm", &format!("-DFAULT={fault}"), "-o"]);
    assert!(clang.args([&driver, &source]).status()?.success());
    let start = ["check", folder.to_str().unwrap(), "--driver", driver.to_str().unwrap()];
    run(&Arguments::parse_from(start.iter().chain(flags)))
}

#[test]
fn right_results_pass_and_wrong_ones_fail() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    Preparation { folder, only: "exp.correct", digests: false }.run()?;
    let (report, passed) = check(folder, 0, &["--quick", "--only", "exp.correct"])?;
    assert!(passed && report.contains("same bits"), "{report}");
    let (report, passed) = check(folder, 1, &["--quick", "--only", "exp.correct"])?;
    assert!(!passed && report.contains("FAILED"), "{report}");

    // Where the bits are the vendor's, only the bound is checked.
    Preparation { folder, only: "exp.libdevice", digests: false }.run()?;
    let values = folder.join("values.txt");
    std::fs::write(&values, "\u{feff}-1.5 0x1p-3\r\n")?;
    let flags = ["--only", "exp.libdevice", "--inputs", values.to_str().unwrap()];
    assert!(check(folder, 1, &flags)?.1);
    assert!(!check(folder, 4, &flags)?.1);
    Ok(())
}

#[test]
fn without_a_gpu_it_says_so() {
    let error = run(&Arguments::parse_from(["check", "--driver", "./absent.so"])).unwrap_err();
    assert!(error.to_string().contains("no NVIDIA GPU"));
}

#[test]
fn an_operation_is_prepared_both_native_and_emulated() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let only = "convert.f32.e2m3.nearest.sat";
    Preparation { folder: folder.path(), only, digests: false }.run()?;
    let mut native = Vec::new();
    for check in Manifest::read(folder.path())?.checks {
        let ptx = folder.path().join(format!("{}.ptx", check.name));
        native.push(std::fs::read_to_string(&ptx)?.contains("cvt.rn.satfinite.e2m3x2"));
        let gpu =
            format!("sm_{}{}", check.generation, ["", "a"][check.only_that_generation as usize]);
        let mut ptxas = Command::new(find_file("ptxas", &[]).unwrap());
        assert!(ptxas.args(["--gpu-name", &gpu]).arg(ptx).current_dir(&folder).status()?.success());
        assert!(check.has_results);
    }
    assert!(native.contains(&true) && native.contains(&false));
    Ok(())
}
