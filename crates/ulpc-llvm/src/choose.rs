//! Asking selection about the operations of a module.

use std::collections::HashMap;
use std::rc::Rc;

use ulpc_math::contract::{Contract, Exceptions, Rounding};
use ulpc_math::library::Library;
use ulpc_math::routines::Conversion;
use ulpc_math::select::{Choice, Implementation, Selector};
use ulpc_math::{Format, Operation};

use crate::Target;
use crate::ffi::{Element, Shape};
use crate::find::nvvm::Packing;
use crate::find::{Site, Source, Spelling};

/// How one operation is compiled.
#[derive(Clone)]
pub enum Plan {
    /// The instruction stays, as the target has it.
    Native(Choice<'static>),
    One(Choice<'static>),
    /// A `sincos` by a sine and a cosine.
    Pair([Choice<'static>; 2]),
    /// An integer's conversion in a direction: its two halves are added in f64, and then narrowed.
    FromInteger([Choice<'static>; 2]),
}

impl Plan {
    /// Those that the report shows.
    pub fn choices(&self) -> &[Choice<'static>] {
        match self {
            Self::Native(choice) | Self::One(choice) | Self::FromInteger([_, choice]) => {
                std::slice::from_ref(choice)
            }
            Self::Pair(choices) => choices,
        }
    }
}

pub struct Chooser<'a> {
    library: Option<&'a Library>,
    /// A large program has many operations and few distinct contracts.
    known: HashMap<String, Rc<Plan>>,
}

impl<'a> Chooser<'a> {
    pub fn new(library: Option<&'a Library>) -> Self {
        Self { library, known: HashMap::new() }
    }

    /// `partner` is the contract of a cosine of the same value if `site` is a sine, or the reverse.
    pub fn plan(
        &mut self,
        site: &Site,
        partner: Option<&Contract>,
        target: &Target,
    ) -> Result<Rc<Plan>, String> {
        let Site { operation, format, source, spelling, packing, contract, types, .. } = site;
        let elements: Vec<_> =
            types.iter().map(|ty| (ty.element(), ty.shape() == Shape::Scalable)).collect();
        let (cpu, features) = (&target.cpu, &target.features);
        let key = format!(
            "{operation}{format}{source:?}{spelling:?}{packing:?}{elements:?}{contract:?}{partner:?}{cpu}{features}"
        );
        if !self.known.contains_key(&key) {
            let plan =
                decide(site, partner, Selector { library: self.library, ..target.selector() })?;
            self.known.insert(key.clone(), Rc::new(plan));
        }
        Ok(self.known[&key].clone())
    }
}

fn decide(
    site: &Site,
    partner: Option<&Contract>,
    selector: Selector<'_, 'static>,
) -> Result<Plan, String> {
    let Site { operation, format, ref contract, .. } = *site;
    let select =
        |operation| selector.select(operation, format, contract).map_err(|unmet| unmet.to_string());
    let stays = Plan::Native(Choice::exact(Implementation::Ieee, format));
    let is_plain = contract.rounding == Rounding::Nearest && contract.modifiers.is_empty();
    if site.types[0].shape() == Shape::Scalable
        || (site.source.is_some()
            && contract.exceptions == Exceptions::Strict
            && site.spelling != Spelling::FpBuiltin)
    {
        return match is_plain && selector.target.gpu.is_none() {
            true => Ok(stays),
            false => Err("this needs a fixed vector length, and no use of errno or the floating-point environment".into()),
        };
    }
    let plan = match (site.source, operation) {
        (Some(Source::Integer { .. }), _) if is_plain => stays,
        (Some(Source::Integer { .. }), _)
            if matches!(site.types[0].element(), Element::Integer(65..)) =>
        {
            return Err("integers of more than 64 bits convert only to nearest".into());
        }
        (Some(Source::Integer { .. }), _) => {
            let sum = selector
                .select(Operation::Add, Format::F64, contract)
                .map_err(|unmet| unmet.to_string())?;
            let narrowing =
                selector.conversion(&conversion(site, Format::F64), contract.reproducible);
            Plan::FromInteger([sum.clone(), if format == Format::F64 { sum } else { narrowing }])
        }
        (Some(Source::Float(from)), _) => convert(site, from, selector)?,
        // The user allows either rounding, unless a direction or a bound asks for one.
        _ if site.spelling == Spelling::Contractible && contract.asked_at.is_none() => stays,
        (None, Operation::Sincos) => match select(operation) {
            Ok(choice) if matches!(choice.implementation, Implementation::Symbols(_)) => {
                Plan::One(choice)
            }
            _ => Plan::Pair(match selector.sine_and_cosine(format, [contract; 2]) {
                Some(pair) => pair,
                None => [select(Operation::Sin)?, select(Operation::Cos)?],
            }),
        },
        _ => Plan::One(match partner.and_then(|partner| beside(site, partner, selector)) {
            Some(choice) => choice,
            None => select(operation)?,
        }),
    };
    let wide_exponent =
        operation == Operation::Powi && matches!(site.types[1].element(), Element::Integer(33..));
    let is_free = is_plain && contract.asked_at.is_none() && !contract.reproducible;
    match plan.choices()[0].implementation {
        _ if !wide_exponent => Ok(plan),
        // In f32, every greater exponent gives what the greatest i32 of its parity does.
        Implementation::Kernel(_) if format != Format::F64 => Ok(plan),
        Implementation::Kernel(_) if is_free && selector.target.gpu.is_none() => {
            Ok(Plan::One(Choice::c_library(format, "the exponent has more than 32 bits")))
        }
        Implementation::CLibrary => Ok(plan),
        _ => Err(format!(
            "this {format} powi takes an exponent of at most 32 bits; truncate it, or use pow"
        )),
    }
}

/// The site's half of the cheapest pair of a sine and a cosine.
fn beside(
    site: &Site,
    partner: &Contract,
    selector: Selector<'_, 'static>,
) -> Option<Choice<'static>> {
    let (own, mut contracts) = (usize::from(site.operation == Operation::Cos), [partner; 2]);
    contracts[own] = &site.contract;
    selector.sine_and_cosine(site.format, contracts)?.into_iter().nth(own)
}

fn conversion(site: &Site, from: Format) -> Conversion {
    let (rounding, modifiers) = (site.contract.rounding, site.contract.modifiers.clone());
    Conversion { rounding, modifiers, ..Conversion::nearest(from, site.format) }
}

fn convert(site: &Site, from: Format, selector: Selector<'_, 'static>) -> Result<Plan, String> {
    let mut conversion = conversion(site, from);
    let is_random = site.types.len() > 1
        && matches!(site.types[site.types.len() - 1].element(), Element::Integer(32));
    conversion.random_bits = is_random.then(|| conversion.most_random_bits());
    let has_random_rounding =
        selector.features.iter().any(|feature| feature == "stochastic-rounding");
    match site.packing {
        Some(_) if is_random && has_random_rounding && !site.contract.reproducible => {
            Ok(Plan::Native(Choice::exact(Implementation::Ieee, site.format)))
        }
        Some(Packing::Quad) => Err("NVIDIA does not specify how four lanes share their random bits, so only the instruction \
             itself can do this, on sm_100a or sm_103a and without `reproducible`; `llvm.fpbuiltin.convert` takes \
             random bits for each lane on any target"
            .into()),
        _ => Ok(Plan::One(selector.conversion(&conversion, site.contract.reproducible))),
    }
}
