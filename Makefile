# Each target installs the Debian packages that it lacks. INSTALL=no skips that.

BUILD_PACKAGES := g++ llvm-22-dev libmlir-22-dev clang-22 lld-22 libpolly-22-dev libzstd-dev libmpfr-dev
# The benchmark's CORE-MATH crate binds its C through libclang.
BENCH_PACKAGES := $(BUILD_PACKAGES) libclang-22-dev
TEST_PACKAGES := $(BENCH_PACKAGES) llvm-22-tools mlir-22-tools clang-tidy-22 \
	gcc python3 flake8 mypy shellcheck qemu-user libc6-dev-arm64-cross libgcc-12-dev-arm64-cross

TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
ULPC := $(TARGET_DIR)/release/ulpc
LLVM_CONFIG ?= llvm-config-22

.PHONY: build demo test lint certify docs bench gpu-tools gpu-check

build:
	@scripts/install.sh $(BUILD_PACKAGES)
	cargo build --locked --release --package ulpc --package ulpc-plugin

demo: build
	@examples/demo/run.sh $(ULPC) "$$($(LLVM_CONFIG) --bindir)/clang" $(TARGET_DIR)/demo

# No test links the plugin, so `cargo test` would not build it.
test: lint gpu-tools
	cargo build --locked --workspace
	cargo test --locked --workspace

lint:
	@scripts/install.sh $(sort $(TEST_PACKAGES))
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings
	shellcheck .ci/run scripts/*.sh examples/*/*.sh
	flake8 examples/*/*.py
	mypy --strict --cache-dir $(TARGET_DIR)/mypy examples/*/*.py
	rustfmt --check --edition 2024 examples/rust/src/main.rs
	clang-tidy-22 --quiet examples/demo/*.c crates/*/tests/programs/*.c -- -Wall -Wextra
	clang-tidy-22 --quiet crates/*/src/ffi/*.cpp crates/*/src/*.cpp -- -DULPC_VERSION=\"\" -Wall -Wextra -std=c++17 \
		-isystem "$$($(LLVM_CONFIG) --includedir)"

# ARGS go to the program, as in: make certify ARGS="exp --trial"
certify:
	@scripts/install.sh $(BUILD_PACKAGES)
	cargo run --locked --release --bin ulpc-certify -- $(ARGS)

# The page is made from the catalogue that the program was built with, so it follows `certify`.
docs:
	@scripts/install.sh $(BUILD_PACKAGES)
	cargo run --locked --release --bin ulpc-certify -- --page docs/functions.md

bench: build gpu-tools
	@scripts/install.sh $(BENCH_PACKAGES)
	@scripts/install-peers.sh $(TARGET_DIR)/peers
	@scripts/install-converters.sh $(TARGET_DIR)/peers/python
	cargo run --locked --release --package ulpc-bench -- \
		--peers $(TARGET_DIR)/peers --ulpc $(ULPC) $(ARGS)

gpu-tools:
	@scripts/install-gpu-tools.sh

# A folder that needs only an NVIDIA driver. ARGS=--quick leaves out the digests of every f32.
gpu-check: gpu-tools
	@scripts/install.sh $(BUILD_PACKAGES)
	cargo build --locked --release --bin ulpc-gpu-prepare --bin ulpc-gpu-check
	$(TARGET_DIR)/release/ulpc-gpu-prepare $(TARGET_DIR)/gpu-check $(ARGS)
	cp $(TARGET_DIR)/release/ulpc-gpu-check $(TARGET_DIR)/gpu-check
