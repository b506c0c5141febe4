//! Runs the code blocks of each page, in order, in a folder that has the examples.
//!
//! | Block | Check |
//! |---|---|
//! | `sh` | Each line must succeed. `make test`, which is this, is only planned |
//! | `console` | Each `$` line must print what follows it |
//! | `c`, `mlir`, `toml` | ulpc must take it |
//! | `rust` | It must be in ulpc-rs's doc test |
//! | `text` | None: it is a synopsis or a drawing |

#[path = "support/shell.rs"]
mod shell;

use std::path::Path;

use libtest_mimic::{Arguments, Failed, Trial};

/// Make works in the scratch folder, and takes the programs that are already built for cargo's.
const PRELUDE: &str = r#"cp -r "$ROOT/examples" "$ROOT/crates/ulpc-math/catalogue" .
ln -s "$ROOT"/{Makefile,crates,scripts} .; mkdir docs target
built=$(dirname "$(which ulpc)"); ln -s "$built" target/release; ln -s "$built/../peers" target
export XDG_DATA_HOME=${XDG_DATA_HOME:-$HOME/.local/share} HOME=$PWD INSTALL=no; unset CARGO_TARGET_DIR
cargo() { case $1,${7-} in build,*) ;; *,--page | *,--peers) "$5" "${@:7}" ;; *) "$5" --catalogue catalogue "${@:7}" ;; esac; }
export -f cargo
make() { case $1 in test) command make --dry-run "$@" ;; *) command make "$@" ;; esac; }
"#;

fn script(language: &str, block: &str) -> Result<String, Failed> {
    let saved = |name: &str, text: &str| format!("cat > {name} <<'END'\n{text}END\n");
    Ok(match language {
        "sh" => block.into(),
        "console" => {
            let text = format!("\n{}", block.trim_end());
            let exchange = |text: &str| {
                let (command, output) = text.split_once('\n').unwrap_or((text, ""));
                saved("expected", &format!("{output}\n"))
                    + &format!("(set +x; {command} 2>&1 || true) | diff expected - >&2\n")
            };
            text.split("\n$ ").skip(1).map(exchange).collect()
        }
        "c" | "mlir" => {
            saved(&format!("block.{language}"), block)
                + &format!("ulpc compile block.{language} -o block.o\n")
        }
        "toml" => {
            saved("block.toml", block)
                + "ulpc compile examples/wave.c -o block.o --math-lib block.toml\n"
        }
        "rust" => {
            saved("block", block)
                + "sed 's|^//! ||' \"$ROOT/crates/ulpc-rs/src/lib.rs\" > tested; not grep -vxFf tested block\n"
        }
        "text" => String::new(),
        other => return Err(format!("a block of `{other}` would go unchecked").into()),
    })
}

fn run(page: &Path) -> Result<(), Failed> {
    let text = std::fs::read_to_string(page)?;
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let scripts = blocks.map(|(language, block)| script(language, block));
    shell::run(&(PRELUDE.to_owned() + &scripts.collect::<Result<String, _>>()?), page)
}

fn main() -> std::io::Result<()> {
    let pages = shell::root().join("docs").read_dir()?.map(|entry| entry.map(|entry| entry.path()));
    let mut pages = pages.collect::<Result<Vec<_>, _>>()?;
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(shell::root().join("README.md"));
    let trial = |page: std::path::PathBuf| {
        Trial::test(page.file_name().unwrap_or_default().display().to_string(), move || run(&page))
    };
    libtest_mimic::run(&Arguments::from_args(), pages.into_iter().map(trial).collect()).exit()
}
