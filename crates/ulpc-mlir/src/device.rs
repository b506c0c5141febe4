//! Which part of a module is for the target.

use ulpc_llvm::{Options, OutputForm, Target};

use crate::ffi::Op;

pub fn is_device_code(op: Op) -> bool {
    ["gpu.module", "gpu.launch"].contains(&op.name().as_str())
}

/// The requested target, else the one that a `gpu.module` names, else this machine.
pub fn target(module: Op, options: &Options) -> Result<Target, String> {
    let device_code: Vec<_> = module.walk().into_iter().filter(|&op| is_device_code(op)).collect();
    let chip = device_code.iter().find_map(|op| {
        let targets = op.attribute("targets")?;
        Some(targets.split_once("chip = \"")?.1.split('"').next()?.to_owned())
    });
    let target = match (&options.target, chip) {
        (Some(target), _) => target.clone(),
        (None, chip) => {
            Target::named(chip.as_deref().unwrap_or("native")).map_err(|error| error.0)?
        }
    };
    if target.gpu().is_none() && !device_code.is_empty() && options.output != OutputForm::Mlir {
        return Err("it holds GPU code, and the target is a CPU; choose a GPU, as in --target sm_80 or --target gfx942".into());
    }
    Ok(target)
}
