//! libFuzzer on the parser that `PARSER` names. `make fuzz` builds it with coverage.

#![no_main]

use std::sync::LazyLock;

use ulpc_fuzz::{Check, PARSERS};

static CHECK: LazyLock<Check> = LazyLock::new(|| {
    let wanted = std::env::var("PARSER").unwrap_or_default();
    PARSERS.into_iter().find(|(name, _)| *name == wanted).expect("PARSER names a folder in seeds").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| CHECK(bytes));
