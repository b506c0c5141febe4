//! Compiles the C++ shim, and records where LLVM's programs are.

use std::env;
use std::process::Command;

fn llvm_config(option: &str) -> String {
    let program = env::var("DEP_LLVM_22_CONFIG_PATH").expect("LLVM 22 is not installed, or its llvm-config is not on PATH; on Debian, install llvm-22-dev");
    let output = Command::new(program).arg(option).output().expect("llvm-config runs");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn main() {
    let sources = ["host", "shim", "source"].map(|name| format!("src/ffi/{name}.cpp"));
    sources.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
    println!("cargo::metadata=includedir={}", llvm_config("--includedir"));
    println!("cargo::rustc-env=LLVM_BINDIR={}", llvm_config("--bindir"));
    println!("cargo::rustc-env=LLVM_VERSION={}", llvm_config("--version"));
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .flag("-fno-rtti")
        .flag(format!("-isystem{}", llvm_config("--includedir")))
        .files(sources)
        .compile("ulpc_shim");
}
