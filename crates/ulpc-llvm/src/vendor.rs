//! Linking libraries that come as bitcode, with the control values that they read.

use std::fmt::Write;

use ulpc_math::graph::Vendor;

use crate::ffi::{Module, Value};
use crate::{Options, Target, denormals, toolkit};

/// Tells libdevice, whoever links it, the denormal mode and that square roots must be IEEE's.
pub fn set_reflect_flags(module: &Module) {
    let functions = module.definitions();
    let mut own = functions.iter().filter(|function| {
        !function.name().starts_with("__nv_") && !function.name().starts_with("ulpc.")
    });
    let flushes = own.clone().next().is_some() && own.all(|&function| denormals::flushes(function));
    module.set_flag("nvvm-reflect-ftz", flushes.into());
    module.set_flag("nvvm-reflect-prec-sqrt", 1);
}

fn is_wanted(function: &Value, prefix: &str) -> bool {
    function.is_declaration() && function.name().starts_with(prefix) && !function.users().is_empty()
}

pub fn link(module: &Module, target: &Target, options: &Options) -> Result<(), String> {
    let own =
        module.definitions().into_iter().filter(|function| !function.name().starts_with("ulpc."));
    let (flushing, others): (Vec<_>, Vec<_>) =
        own.partition(|&function| denormals::flushes(function));
    let names =
        [flushing, others].map(|functions| functions.first().map(|function| function.name()));
    let one_mode = |library: &str| match &names {
        [Some(flushing), Some(other)] => Err(format!(
            "{library} has one denormal mode for a whole module, but `{flushing}` flushes and `{other}` does not; \
             give them the same mode, or compile them apart"
        )),
        [flushing, _] => Ok(flushing.is_some()),
    };
    let wants = |prefix| module.functions().iter().any(|function| is_wanted(function, prefix));
    let link_file = |name: &str| {
        let path = toolkit::find_file(name, &options.search_path)?;
        let bitcode = std::fs::read(&path)
            .map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
        module.link_library(&bitcode, &path.display().to_string())
    };

    let file = options.library.as_ref().and_then(|library| library.file.as_deref());
    if let Some(file) =
        file.filter(|file| file.ends_with(".bc") && !["libdevice.10.bc", "ocml.bc"].contains(file))
    {
        link_file(file)?;
    }
    match target.gpu() {
        Some(Vendor::Nvidia) if wants("__nv_") => {
            one_mode("libdevice")?;
            link_file("libdevice.10.bc")
        }
        Some(Vendor::Amd) => {
            if wants("__ocml_") {
                link_file("ocml.bc")?;
            }
            let reads_mode =
                module.variables().iter().any(|variable| variable.name() == "__oclc_daz_opt");
            define_amd_runtime(module, target, reads_mode && one_mode("this version of OCML")?)
        }
        _ => Ok(()),
    }
}

/// Defines what the module reads of OCML's controls, and the two launch queries for which MLIR
/// calls ROCm's runtime library.
fn define_amd_runtime(module: &Module, target: &Target, flushes: bool) -> Result<(), String> {
    // gfx90a is 9.0.10, which OCML counts as 9010.
    let digits = target.cpu.trim_start_matches("gfx").split('-').next().unwrap_or_default();
    let (major, rest) =
        digits.split_at(if digits.len() > 2 { digits.len() - 2 } else { digits.len() });
    let rest = u32::from_str_radix(rest, 16).unwrap_or(0);
    let version = major.parse().unwrap_or(0) * 1000 + rest / 16 * 100 + rest % 16;
    let controls = [
        ("__oclc_ISA_version", "i32", version),
        ("__oclc_daz_opt", "i8", flushes.into()),
        ("__oclc_finite_only_opt", "i8", 0),
        ("__oclc_unsafe_math_opt", "i8", 0),
        ("__oclc_correctly_rounded_sqrt32", "i8", 1),
    ];
    let (mut text, mut defined) = (String::new(), Vec::new());
    for (name, ty, value) in controls {
        if module
            .variables()
            .iter()
            .any(|variable| variable.is_declaration() && variable.name() == name)
        {
            let _ = writeln!(text, "@{name} = addrspace(4) constant {ty} {value}");
            defined.push(name);
        }
    }
    // The hidden kernel arguments start with three i32 counts of groups and three i16 sizes.
    for (name, ty, first) in
        [("__ockl_get_num_groups", "i32", 0), ("__ockl_get_local_size", "i16", 6)]
    {
        if module.function(name).is_some_and(Value::is_declaration) {
            let _ = writeln!(
                text,
                "define i64 @{name}(i32 %axis) alwaysinline nounwind {{
                   %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
                   %index = add i32 %axis, {first}
                   %place = getelementptr {ty}, ptr addrspace(4) %hidden, i32 %index
                   %narrow = load {ty}, ptr addrspace(4) %place, !invariant.load !{{}}
                   %count = zext {ty} %narrow to i64
                   ret i64 %count
                 }}"
            );
            defined.push(name);
        }
    }
    module.link(text.as_bytes())?;
    let globals = module.functions().into_iter().chain(module.variables());
    globals
        .filter(|global| defined.contains(&global.name().as_str()))
        .for_each(Value::make_internal);
    Ok(())
}
