//! Compiles the C++ shim, and links MLIR: its C API statically, and the rest as a shared library.

use std::env;
use std::path::Path;

fn main() {
    let libraries = env::var("DEP_LLVM_22_LIBDIR").expect("llvm-sys found LLVM");
    let headers = Path::new(&libraries).with_file_name("include");
    assert!(
        headers.join("mlir-c").exists(),
        "MLIR 22 is not installed; on Debian, install libmlir-22-dev"
    );
    println!("cargo::rerun-if-changed=src/ffi/shim.cpp");
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(0)
        .debug(false)
        .flag("-fno-rtti")
        .flag(format!("-isystem{}", headers.display()))
        .file("src/ffi/shim.cpp")
        .compile("ulpc_mlir_shim");
    println!("cargo::rustc-link-search=native={libraries}");
    for part in ["RegisterEverything", "Target", "IR"] {
        println!("cargo::rustc-link-lib=static=MLIRCAPI{part}");
    }
    println!("cargo::rustc-link-lib=dylib=MLIR");
    // The loader does not know this folder. A program's own build script must pass it on.
    println!("cargo::rustc-link-arg=-Wl,-rpath,{libraries}");
    println!("cargo::metadata=libdir={libraries}");
}
