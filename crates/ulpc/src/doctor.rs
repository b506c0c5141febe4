//! `ulpc doctor`.

use std::path::PathBuf;

use anyhow::Result;
use ulpc_llvm::{Target, find_file, llvm_tool};

use crate::{installed, table};

const FROM_SOURCE: &str = "`make install` in ulpc's source";
const CUDA: &str = "CUDA, or `make gpu-tools`";

pub fn run() -> Result<()> {
    let tool = |name: &str| Some(llvm_tool(name)).filter(|path| path.is_file());
    let file = |name: &str| find_file(name, &[]).ok();
    let parts: [(&str, Option<PathBuf>, &str, &str); 12] = [
        ("clang", tool("clang"), "C input, `ulpc cc` and shared libraries", "clang 22"),
        ("clang++", tool("clang++"), "`ulpc c++`", "clang 22"),
        ("lld", tool("ld.lld"), ".so and .hsaco output", "lld 22"),
        ("llvm-ar", tool("llvm-ar"), ".a output", "LLVM 22"),
        (
            "the plugin",
            installed::plugin().ok(),
            "`ulpc cc`, and use in clang and opt",
            FROM_SOURCE,
        ),
        ("ulpc.h", installed::header(), "contracts in C source", FROM_SOURCE),
        ("ptxas", file("ptxas"), ".cubin output", CUDA),
        ("libdevice", file("libdevice.10.bc"), "--math-lib libdevice", CUDA),
        ("OCML", file("ocml.bc"), "--math-lib ocml", "ROCm, or `make gpu-tools`"),
        ("libmvec", file("libmvec.so.1"), "--math-lib libmvec", "glibc"),
        ("SLEEF", file("libsleef.so"), "--math-lib sleef", "SLEEF's development package"),
        ("SVML", file("libsvml.so"), "--math-lib svml", "Intel's compiler runtime"),
    ];
    let rows = parts.map(|(name, path, enables, source)| {
        let place = path.map_or_else(
            || format!("MISSING: it comes with {source}"),
            |path| path.display().to_string(),
        );
        [name.into(), enables.into(), place]
    });
    let host = Target::native()?;
    table::print(&format!(
        "ulpc {} on LLVM and MLIR {}. The target `native` is {}, with vectors of {} bits.\n\
         Compiling LLVM IR and MLIR to objects or PTX, `verify`, `eval` and `convert` need nothing below.\n\n{}",
        env!("CARGO_PKG_VERSION"),
        ulpc_llvm::LLVM_VERSION,
        host.name(),
        host.vector_bits(),
        table::render(["part", "enables", "found"], rows)
    ))
}
