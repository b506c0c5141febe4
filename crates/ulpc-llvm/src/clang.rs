//! Running clang to turn C into IR.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::target::Architecture;
use crate::{Input, Options, Target};

/// The path of one of the programs that came with the LLVM that ulpc is linked to.
pub fn llvm_tool(name: &str) -> PathBuf {
    Path::new(env!("LLVM_BINDIR")).join(name)
}

pub fn clang(target: &Target) -> Command {
    let mut command = Command::new(llvm_tool("clang"));
    command.arg(format!("--target={}", target.triple));
    command
}

/// Runs `command` for its standard output. Its diagnostics go to the user as they are.
pub fn output_of(command: &mut Command, failure: &str) -> Result<Vec<u8>, String> {
    let output = command.stderr(Stdio::inherit()).output().map_err(|cause| {
        let program = command.get_program().display();
        format!("cannot run {program}: {cause}; are the packages clang-22 and lld-22 installed?")
    })?;
    if output.status.success() { Ok(output.stdout) } else { Err(failure.to_owned()) }
}

/// Bitcode on which no pass has run, with line tables for the report.
pub fn to_bitcode(input: &Input, target: &Target, options: &Options) -> Result<Vec<u8>, String> {
    let mut command = clang(target);
    let cpu =
        if Target::native().is_ok_and(|host| host == *target) { "native" } else { &target.cpu };
    match target.architecture {
        Architecture::X86 => {
            command.args([&format!("-march={cpu}"), "-fPIC", "-fno-semantic-interposition"])
        }
        Architecture::Arm => {
            command.args([&format!("-mcpu={cpu}"), "-fPIC", "-fno-semantic-interposition"])
        }
        // Without CUDA installed, clang assumes a version of PTX that knows no current GPU.
        Architecture::Nvidia => command.args([
            &format!("-march={cpu}"),
            &format!("--cuda-feature={}", target.features),
            "-nogpulib",
        ]),
        Architecture::Amd => command.args([&format!("-mcpu={cpu}"), "-nogpulib"]),
    };
    let debug_info = if options.debug_info { "-g" } else { "-gline-tables-only" };
    command.args([&format!("-O{}", options.level), debug_info]).args(&options.clang_arguments);
    // Otherwise clang would fold `1.0f / 3` to nearest.
    command.args(
        options
            .contract
            .is_directed()
            .then_some(["-Xclang", "-frounding-math"])
            .into_iter()
            .flatten(),
    );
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
