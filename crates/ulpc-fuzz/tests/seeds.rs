//! The seeds include each input that ever broke a parser.

use std::path::Path;

#[test]
fn every_seed_passes_its_check() {
    for (name, check) in ulpc_fuzz::PARSERS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(name);
        let seeds = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        assert!(!seeds.is_empty(), "{name} has no seeds");
        for seed in seeds {
            println!("{}", seed.display());
            check(&std::fs::read(seed).unwrap());
        }
    }
}
