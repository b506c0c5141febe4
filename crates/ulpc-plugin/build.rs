//! Compiles the passes that LLVM calls.

fn main() {
    let headers = std::env::var("DEP_ULPC_LLVM_INCLUDEDIR").expect("ulpc-llvm found LLVM");
    println!("cargo::rerun-if-changed=src/passes.cpp");
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .flag("-fno-rtti")
        .flag(format!("-isystem{headers}"))
        .define("ULPC_VERSION", &*format!("\"{}\"", env!("CARGO_PKG_VERSION")))
        .file("src/passes.cpp")
        .compile("ulpc_passes");
}
