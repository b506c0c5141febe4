//! The one denormal setting, and the attribute through which LLVM's back ends learn of it.

use std::collections::{HashMap, HashSet};

use ulpc_math::contract::Denormals;

use crate::ffi::Value;

pub const DENORMALS_F32: &str = "denormal-fp-math-f32";
/// LLVM's attributes for the mode, the one that wins first.
pub const ATTRIBUTES: [&str; 2] = [DENORMALS_F32, "denormal-fp-math"];
pub const FLUSH: &str = "preserve-sign,preserve-sign";
/// The key and the value that make an LLVM function flush f32 subnormals.
pub const FLUSH_ATTRIBUTE: [&str; 2] = [DENORMALS_F32, FLUSH];

/// The mode that a function's attributes state. LLVM's value is `results,arguments`, or one word
/// for both. Only a mode that surely flushes both counts as `flush`.
pub fn stated(function: Value) -> Result<Option<Denormals>, String> {
    let Some(value) = ATTRIBUTES.iter().find_map(|key| function.attribute(key)) else {
        return Ok(None);
    };
    let words: Vec<_> = value.split(',').map(|word| word.trim().to_lowercase()).collect();
    let known = ["preserve-sign", "ieee", "dynamic", "positive-zero", ""];
    if let Some(word) = words.iter().find(|word| !known.contains(&word.as_str())) {
        return Err(format!("unknown denormal mode `{word}`; use `ieee` or `preserve-sign`"));
    }
    let all = |wanted: &str| words.iter().all(|word| word == wanted);
    Ok((!all("dynamic")).then_some(if all("preserve-sign") {
        Denormals::Flush
    } else {
        Denormals::Ieee
    }))
}

pub fn flushes(function: Value) -> bool {
    stated(function) == Ok(Some(Denormals::Flush))
}

/// Tells LLVM the function's mode. `None` is whatever its caller's is.
pub fn write(function: Value, mode: Option<Denormals>) {
    match mode {
        Some(Denormals::Flush) => function.set_attribute(DENORMALS_F32, FLUSH),
        Some(Denormals::Ieee) if flushes(function) => {
            function.set_attribute(DENORMALS_F32, "ieee,ieee")
        }
        Some(Denormals::Ieee) => {}
        None => function.set_attribute(DENORMALS_F32, "dynamic,dynamic"),
    }
}

/// Two functions of one call tree that ask for different modes.
pub struct Conflict<'m> {
    pub root: (Value<'m>, Denormals),
    pub callee: (Value<'m>, Denormals),
}

/// Gives each GPU function that states no mode that of the kernels that reach it, or `None` if
/// they differ. A GPU sets the mode once, when a kernel starts.
pub fn inherit<'m>(
    stated: &[(Value<'m>, Option<Denormals>)],
) -> Result<HashMap<Value<'m>, Option<Denormals>>, Conflict<'m>> {
    let own: HashMap<_, _> = stated.iter().copied().collect();
    let callees = |function: Value<'m>| {
        let called = function.instructions().into_iter().filter_map(Value::callee);
        called.filter(|callee| own.contains_key(callee) && *callee != function).collect::<Vec<_>>()
    };
    let calls: HashMap<_, _> = own.keys().map(|&function| (function, callees(function))).collect();
    let called: HashSet<_> = calls.values().flatten().collect();

    let (mut modes, mut seen) = (HashMap::new(), HashSet::new());
    // Functions that only call each other have no root, so each is then its own.
    let (roots, inner): (Vec<_>, Vec<_>) =
        stated.iter().partition(|(function, _)| !called.contains(function));
    for &(root, mode) in roots.into_iter().chain(inner) {
        let (mode, mut pending) = (
            mode.unwrap_or_default(),
            Vec::from_iter((!modes.contains_key(&root)).then_some(root)),
        );
        while let Some(function) = pending.pop() {
            if let Some(other) = own[&function].filter(|&other| other != mode) {
                return Err(Conflict { root: (root, mode), callee: (function, other) });
            }
            if seen.insert((function, mode == Denormals::Flush)) {
                modes.entry(function).and_modify(|earlier| *earlier = None).or_insert(Some(mode));
                pending.extend(&calls[&function]);
            }
        }
    }
    Ok(modes)
}
