//! Running clang: to turn C into IR, and to link shared libraries.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::target::Architecture;
use crate::{Input, Target};

/// The path of one of the programs that came with the LLVM that ulpc is linked to.
pub fn llvm_tool(name: &str) -> PathBuf {
    Path::new(env!("LLVM_BINDIR")).join(name)
}

fn clang(target: &Target) -> Command {
    let mut command = Command::new(llvm_tool("clang"));
    command.arg(format!("--target={}", target.triple));
    command
}

/// Runs `command` for its standard output. Its diagnostics go to the user as they are.
fn output_of(command: &mut Command, failure: &str) -> Result<Vec<u8>, String> {
    let output = command.stderr(Stdio::inherit()).output().map_err(|cause| {
        let program = command.get_program().display();
        format!("cannot run {program}: {cause}; install the packages clang-22 and lld-22")
    })?;
    if output.status.success() { Ok(output.stdout) } else { Err(failure.to_owned()) }
}

/// Whether the user's own arguments for clang ask for debug information.
pub fn wants_debug_info(arguments: &[OsString]) -> bool {
    let mut texts = arguments.iter().filter_map(|argument| argument.to_str());
    texts.rfind(|text| text.starts_with("-g")).is_some_and(|last| last != "-g0")
}

/// Bitcode on which no pass has run, with line tables for the report.
pub fn to_bitcode(
    input: &Input,
    target: &Target,
    level: u8,
    arguments: &[OsString],
) -> Result<Vec<u8>, String> {
    let mut command = clang(target);
    let cpu =
        if Target::native().is_ok_and(|host| host == *target) { "native" } else { &target.cpu };
    command.arg(match target.architecture {
        Architecture::X86 => format!("-march={cpu}"),
        Architecture::Arm => format!("-mcpu={cpu}"),
    });
    command.args([&format!("-O{level}"), "-fPIC", "-fno-semantic-interposition"]).args(arguments);
    if !wants_debug_info(arguments) {
        command.arg("-gline-tables-only");
    }
    command.args(["-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o", "-", "-x", "c"]);
    match &input.path {
        // Clang would read a leading dash as an option, and a leading @ as a response file.
        Some(path) if input.name.starts_with(['-', '@']) => command.arg(Path::new(".").join(path)),
        Some(path) => command.arg(path),
        None => command.arg("-").stdin(spooled(&input.bytes).map_err(|cause| cause.to_string())?),
    };
    output_of(&mut command, "clang could not compile it")
}

fn spooled(bytes: &[u8]) -> std::io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

pub fn link_shared(object: &[u8], target: &Target) -> Result<Vec<u8>, String> {
    let describe = |cause: std::io::Error| format!("cannot use a temporary file: {cause}");
    let folder = tempfile::tempdir().map_err(describe)?;
    std::fs::write(folder.path().join("ulpc.o"), object).map_err(describe)?;
    let mut command = clang(target);
    command.current_dir(folder.path()).args(["-shared", "-fuse-ld=lld", "ulpc.o", "-o", "ulpc.so"]);
    // Another architecture's C library may not be installed. The loader finds its symbols anyway.
    match Target::native().is_ok_and(|host| host.architecture == target.architecture) {
        true => command.args(["-Wl,--as-needed", "-lm"]),
        false => command.arg("-nostdlib"),
    };
    output_of(&mut command, "lld could not link it")?;
    std::fs::read(folder.path().join("ulpc.so")).map_err(describe)
}
