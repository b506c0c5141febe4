//! An output's forms, and the programs that finish some of them.

use std::path::Path;
use std::process::Command;

use strum::{Display, EnumString, VariantNames};
use ulpc_math::graph::Vendor;

use crate::clang::{clang, llvm_tool, output_of};
use crate::ffi::{Module, TargetMachine};
use crate::{Options, Target, toolkit};

/// Named by its file extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum OutputForm {
    Ll,
    Bc,
    S,
    O,
    So,
    Ptx,
    Cubin,
    Hsaco,
    /// Only `ulpc-mlir` writes it.
    Mlir,
}

impl OutputForm {
    pub(crate) fn is_machine_code(self) -> bool {
        !matches!(self, Self::Ll | Self::Bc | Self::Mlir)
    }

    pub(crate) fn check(self, target: &Target) -> Result<(), String> {
        let remedy = match (self, target.gpu()) {
            (Self::Mlir, _) => return Err("MLIR output needs MLIR input and --lower-only".into()),
            (Self::Ptx | Self::Cubin, None | Some(Vendor::Amd)) => {
                "use an NVIDIA target, as in --target sm_80"
            }
            (Self::Hsaco, None | Some(Vendor::Nvidia)) => {
                "use an AMD target, as in --target gfx942"
            }
            (Self::O | Self::So, Some(Vendor::Nvidia)) => "write .ptx or .cubin",
            (Self::So, Some(Vendor::Amd)) => "write .hsaco",
            _ => return Ok(()),
        };
        Err(format!("there is no .{self} output for {}; {remedy}", target.cpu))
    }
}

pub fn write(
    module: &Module,
    machine: &TargetMachine,
    target: &Target,
    options: &Options,
) -> Result<Vec<u8>, String> {
    match options.output {
        OutputForm::Ll | OutputForm::Mlir => Ok(module.to_text().into_bytes()),
        OutputForm::Bc => Ok(module.to_bitcode()),
        OutputForm::S | OutputForm::Ptx => machine.assembly(module),
        OutputForm::O => machine.object(module),
        OutputForm::So => finish(
            &machine.object(module)?,
            shared_linker(module, target, options)?,
            "lld could not link it",
        ),
        OutputForm::Hsaco => {
            let mut lld = Command::new(llvm_tool("ld.lld"));
            lld.args(["-shared", "--no-undefined"]);
            finish(&machine.object(module)?, lld, "lld could not link it")
        }
        OutputForm::Cubin => {
            let mut ptxas =
                Command::new(absolute(&toolkit::find_file("ptxas", &options.search_path)?)?);
            ptxas.args([format!("--gpu-name={}", target.cpu), format!("-O{}", options.level)]);
            finish(&machine.assembly(module)?, ptxas, "ptxas could not assemble it")
        }
    }
}

fn absolute(path: &Path) -> Result<std::path::PathBuf, String> {
    std::path::absolute(path).map_err(|cause| format!("{}: {cause}", path.display()))
}

fn shared_linker(module: &Module, target: &Target, options: &Options) -> Result<Command, String> {
    let mut command = clang(target);
    command.args(["-shared", "-fuse-ld=lld", "-Wl,--as-needed"]);
    // Another architecture's libraries may not be installed. The loader finds their symbols anyway.
    if options.is_freestanding
        || !Target::native().is_ok_and(|host| host.architecture == target.architecture)
    {
        command.arg("-nostdlib");
        return Ok(command);
    }
    command.arg("-lm");
    let calls_out =
        module.functions().iter().any(|f| f.is_declaration() && !f.name().starts_with("llvm."));
    let file = options.library.as_ref().and_then(|library| library.file.as_deref());
    if let Some(file) = file.filter(|file| calls_out && !file.ends_with(".bc")) {
        let path = absolute(&toolkit::find_file(file, &options.search_path)?)?;
        // The older kind of search path also serves the library's own dependencies.
        command
            .args(["-Wl,--disable-new-dtags", "-Xlinker", "-rpath", "-Xlinker"])
            .args(path.parent())
            .arg(path.clone());
    }
    Ok(command)
}

/// What `command` makes of `input`, given its name and `-o`.
fn finish(input: &[u8], mut command: Command, failure: &str) -> Result<Vec<u8>, String> {
    let describe = |cause: std::io::Error| format!("cannot use a temporary file: {cause}");
    let folder = tempfile::tempdir().map_err(describe)?;
    let name = if input.starts_with(b"\x7fELF") { "ulpc.o" } else { "ulpc.ptx" };
    std::fs::write(folder.path().join(name), input).map_err(describe)?;
    output_of(command.current_dir(folder.path()).args([name, "-o", "output"]), failure)?;
    std::fs::read(folder.path().join("output")).map_err(describe)
}
