//! Kernels: the graphs that a recipe gives with a catalogue's constants, and their certificates.

use std::sync::OnceLock;

use crate::catalogue::{Catalogue, Certificate};
use crate::graph::{Builder, ConstantSource, Form, Graph};
use crate::recipes::{RECIPES, Recipe, Rung};
use crate::{Format, Interval, Operation};

#[derive(Debug)]
pub struct Kernel {
    pub name: String,
    /// The name of the rung that this is a form of.
    pub rung: String,
    pub operation: Operation,
    pub format: Format,
    /// The error in ULP that the recipe was written to stay within.
    pub goal: f64,
    /// `None` if the kernel takes every input.
    pub domain: Option<Interval>,
    pub graph: Graph,
    pub hash: String,
    /// `None` unless the catalogue certifies this very graph.
    pub certificate: Option<Certificate>,
}

impl Kernel {
    /// `None` if `constants` cannot answer one of the rung's requests.
    pub fn build(
        recipe: &Recipe,
        rung: &Rung,
        form: Form,
        constants: ConstantSource,
        catalogue: &Catalogue,
    ) -> Option<Self> {
        let (operation, format) = (recipe.operation, Format::F32);
        let rung_name = format!("{operation}.{format}.{}", rung.name());
        let exceptions = catalogue.exceptions_of(&rung_name);
        let builder = Builder::new(constants, rung.arithmetic, form, &exceptions);
        let graph = builder.finish((rung.build)(builder.argument(0))?);

        let (name, domain) = match form {
            Form::Guarded => (rung_name.clone(), None),
            Form::Core => (format!("{rung_name}.core"), Some(rung.core.rounded_outward(format))),
        };
        let hash = graph.hash(&match domain {
            Some(domain) => format!("{operation} on {domain}"),
            None => operation.to_string(),
        });
        let certificate = catalogue.certificates.get(&name).filter(|c| c.hash == hash).cloned();
        let goal = rung.goal;
        Some(Self {
            name,
            rung: rung_name,
            operation,
            format,
            goal,
            domain,
            graph,
            hash,
            certificate,
        })
    }

    /// Each form of every rung of `recipe` whose constants are in `catalogue`.
    pub fn ladder(recipe: &Recipe, catalogue: &Catalogue) -> Vec<Self> {
        let constants = |request: &_| catalogue.answer(request);
        let rungs = (recipe.rungs)();
        let forms = rungs.iter().flat_map(|rung| rung.forms.iter().map(move |&form| (rung, form)));
        forms
            .filter_map(|(rung, form)| Self::build(recipe, rung, form, &constants, catalogue))
            .collect()
    }

    /// The kernels that ulpc ships for `operation`. They are built on first use.
    pub fn built_in(operation: Operation) -> &'static [Self] {
        static LADDERS: [OnceLock<Vec<Kernel>>; RECIPES.len()] =
            [const { OnceLock::new() }; RECIPES.len()];
        let Some(index) = RECIPES.iter().position(|recipe| recipe.operation == operation) else {
            return &[];
        };
        LADDERS[index].get_or_init(|| {
            let recipe = RECIPES[index];
            let catalogue = Catalogue::parse(recipe.catalogue).expect("the tests parse it");
            Self::ladder(recipe, &catalogue)
        })
    }
}
