# Each target installs the Debian packages that it lacks. INSTALL=no skips that, and INSTALL=conda takes
# LLVM from conda-forge even where Debian has it.

# The benchmark's CORE-MATH crate binds its C through libclang.
BENCH_PACKAGES := libclang-22-dev
TEST_PACKAGES := $(BENCH_PACKAGES) llvm-22-tools mlir-22-tools clang-tidy-22 \
	gcc python3 flake8 mypy shellcheck qemu-user libc6-dev-arm64-cross libgcc-12-dev-arm64-cross

SHELL := bash
PREFIX ?= /usr/local
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
ULPC := $(TARGET_DIR)/release/ulpc
LLVM_CONFIG ?= llvm-config-22

.PHONY: build tools install install-built demo test lint fuzz certify docs bench peers gpu-tools gpu-check

build: tools
	cargo build --locked --release --package ulpc --package ulpc-plugin

tools:
	@scripts/install.sh g++ libmpfr-dev
	@scripts/install-llvm.sh

install: build
	@$(MAKE) --no-print-directory install-built

# It runs no cargo, so it suits sudo.
install-built: ROOT = $(DESTDIR)$(PREFIX)
install-built:
	install -D $(ULPC) "$(ROOT)/bin/ulpc"
	install -D -m 644 $(dir $(ULPC))libulpc_plugin.so "$(ROOT)/lib/libulpc_plugin.so"
	install -D -m 644 crates/ulpc/include/ulpc.h "$(ROOT)/include/ulpc/ulpc.h"
	install -D -m 644 crates/ulpc/include/gpu/math.h "$(ROOT)/include/ulpc/gpu/math.h"
	install -d "$(ROOT)"/share/{man/man1,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
	$(ULPC) man "$(ROOT)/share/man/man1"
	$(ULPC) completions bash > "$(ROOT)/share/bash-completion/completions/ulpc"
	$(ULPC) completions zsh > "$(ROOT)/share/zsh/site-functions/_ulpc"
	$(ULPC) completions fish > "$(ROOT)/share/fish/vendor_completions.d/ulpc.fish"

demo: build
	@examples/demo/run.sh $(ULPC) $(TARGET_DIR)/demo

# No test links the plugin, so `cargo test` would not build it.
test: lint gpu-tools peers
	cargo build --locked --workspace
	cargo test --locked --workspace

lint: tools
	@scripts/install.sh $(TEST_PACKAGES)
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --all-features -- --deny warnings
	RUSTDOCFLAGS="--deny warnings" cargo doc --locked --workspace --no-deps
	shellcheck .ci/run scripts/*.sh examples/*/*.sh
	flake8 examples/*/*.py
	mypy --strict --cache-dir $(TARGET_DIR)/mypy examples/*/*.py
	rustfmt --check --edition 2024 examples/rust/src/main.rs
	clang-tidy-22 --quiet examples/demo/*.c crates/*/tests/programs/*.c -- -Wall -Wextra
	clang-tidy-22 --quiet crates/*/src/ffi/*.cpp crates/*/src/*.cpp -- -DULPC_VERSION=\"\" -Wall -Wextra -std=c++17 \
		-isystem "$$($(LLVM_CONFIG) --includedir)"

# As in: make fuzz PARSER=table. A finding belongs in that parser's seeds, which the tests run.
COVERAGE := -Cpasses=sancov-module -Cdebug-assertions $(addprefix -Cllvm-args=-sanitizer-coverage-,\
	level=4 inline-8bit-counters pc-table trace-compares)
fuzz: HOST = $(shell rustc --print host-tuple)
fuzz: tools
	RUSTFLAGS="$(COVERAGE)" cargo build --locked --release --package ulpc-fuzz --all-features --target $(HOST)
	mkdir -p $(TARGET_DIR)/corpus/$(PARSER)
	$(TARGET_DIR)/$(HOST)/release/ulpc-fuzz -max_total_time=600 -timeout=5 -artifact_prefix=$(TARGET_DIR)/corpus/ \
		$(ARGS) $(TARGET_DIR)/corpus/$(PARSER) crates/ulpc-fuzz/seeds/$(PARSER)

# ARGS go to the program, as in: make certify ARGS="exp --trial"
certify: tools
	cargo run --locked --release --bin ulpc-certify -- $(ARGS)

# The page is made from the catalogue that the program was built with, so it follows `certify`.
docs: tools
	cargo run --locked --release --bin ulpc-certify -- --page docs/functions.md

# PyTorch is large, and only the conversions need it.
bench: TIMES_CONVERSIONS = $(if $(findstring --sections,$(ARGS)),$(findstring conversions,$(ARGS)),yes)
bench: build gpu-tools peers
	@scripts/install.sh $(BENCH_PACKAGES)
	@$(if $(TIMES_CONVERSIONS),scripts/install-converters.sh $(TARGET_DIR)/peers/python)
	cargo run --locked --release --package ulpc-bench -- \
		--peers $(TARGET_DIR)/peers --ulpc $(ULPC) $(ARGS)

peers:
	@scripts/install-peers.sh $(TARGET_DIR)/peers

gpu-tools:
	@scripts/install-gpu-tools.sh

# A folder that needs only an NVIDIA driver. ARGS=--quick leaves out the digests of every f32.
gpu-check: tools gpu-tools
	cargo build --locked --release --bin ulpc-gpu-prepare --bin ulpc-gpu-check
	$(TARGET_DIR)/release/ulpc-gpu-prepare $(TARGET_DIR)/gpu-check $(ARGS)
	cp $(TARGET_DIR)/release/ulpc-gpu-check $(TARGET_DIR)/gpu-check
