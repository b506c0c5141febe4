//! Where an instruction or a function is in the user's file.
//!
//! Debug information says so if there is any. LLVM keeps no positions in a `.ll` file, so those
//! come from a scan of its text.

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use crate::ffi::{Opcode, Value};

const MNEMONICS: [(Opcode, &str); 9] = [
    (Opcode::LLVMAtomicRMW, "atomicrmw"),
    (Opcode::LLVMFAdd, "fadd"),
    (Opcode::LLVMFSub, "fsub"),
    (Opcode::LLVMFMul, "fmul"),
    (Opcode::LLVMFDiv, "fdiv"),
    (Opcode::LLVMFRem, "frem"),
    (Opcode::LLVMFPTrunc, "fptrunc"),
    (Opcode::LLVMSIToFP, "sitofp"),
    (Opcode::LLVMUIToFP, "uitofp"),
];

pub struct Locator<'a> {
    file: &'a str,
    /// The line on which each function or variable is declared or defined.
    globals: HashMap<&'a str, usize>,
    /// By function, then by callee or mnemonic: the lines not yet asked for, in order.
    instructions: HashMap<&'a str, HashMap<&'a str, VecDeque<usize>>>,
}

/// The first `@name` or `@"name"` in `line`, and what follows it.
fn first_global(line: &str) -> Option<(&str, &str)> {
    let (_, rest) = line.split_once('@')?;
    match rest.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"'),
        None => Some(rest.split_at(rest.find(['(', ' ', '\t', '=', ',']).unwrap_or(rest.len()))),
    }
}

/// LLVM's parser may add a type suffix to an intrinsic's name, so only its first word counts.
fn family(callee: &str) -> &str {
    if callee.starts_with("llvm.") {
        callee.match_indices('.').nth(1).map_or(callee, |(end, _)| &callee[..end])
    } else {
        callee
    }
}

impl<'a> Locator<'a> {
    /// `text` is empty if the input is not IR text.
    pub fn new(file: &'a str, text: &'a str) -> Self {
        let mut locator = Self { file, globals: HashMap::new(), instructions: HashMap::new() };
        let mut function = "";
        for (line, number) in text.lines().zip(1..) {
            let mut line = line.split(';').next().unwrap_or(line).trim_start();
            if ["define", "declare", "@"].iter().any(|start| line.starts_with(start)) {
                let Some((name, rest)) = first_global(line) else { continue };
                locator.globals.insert(name, number);
                (function, line) = (name, rest);
            }
            let callee = first_global(line).filter(|(_, rest)| rest.trim_start().starts_with('('));
            let mnemonic = || line.split_once('=')?.1.split_whitespace().next();
            if let Some(key) = callee.map(|(name, _)| family(name)).or_else(mnemonic) {
                let in_function = locator.instructions.entry(function).or_default();
                in_function.entry(key).or_default().push_back(number);
            }
        }
        locator
    }

    fn at(&self, line: Option<usize>) -> String {
        line.map_or_else(|| self.file.to_owned(), |line| format!("{}:{line}", self.file))
    }

    pub fn of_global(&self, global: Value) -> String {
        let name = global.name();
        let debug_line = global.is_function().then(|| global.debug_line()).flatten();
        format!("{}: on `{name}`", self.at(self.globals.get(name.as_str()).copied().or(debug_line)))
    }

    /// Must be called once for each instruction of a function, in order. Empty for an
    /// instruction that cannot be an operation.
    pub fn of_instruction(&mut self, function: Value, instruction: Value) -> String {
        let opcode = instruction.opcode();
        let key = match MNEMONICS.iter().find(|(known, _)| *known == opcode) {
            Some((_, mnemonic)) => (*mnemonic).to_owned(),
            None if instruction.is_call() => {
                instruction.callee().map(Value::name).unwrap_or_default()
            }
            None => return String::new(),
        };
        let function = function.name();
        let lines =
            self.instructions.get_mut(function.as_str()).and_then(|f| f.get_mut(family(&key)));
        let line = lines.and_then(VecDeque::pop_front);
        match instruction.debug_location() {
            // MLIR records only the last part of a path.
            Some((file, line, column)) if Path::new(self.file).ends_with(&file) => {
                format!("{}:{line}:{column}", self.file)
            }
            Some((file, line, column)) => format!("{file}:{line}:{column}"),
            None => self.at(line.or_else(|| self.globals.get(function.as_str()).copied())),
        }
    }
}
