//! Tells the loader where MLIR's shared library is.

fn main() {
    let libraries = std::env::var("DEP_ULPC_MLIR_LIBDIR").expect("ulpc-mlir found MLIR");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{libraries}");
}
