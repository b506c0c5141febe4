//! Choosing among a library's entries, or a GPU's approximate instructions.

use super::{Choice, Implementation, Need, Selector};
use crate::catalogue::Evidence;
use crate::contract::{CORRECTLY_ROUNDED, Contract};
use crate::library::{Entry, Library};
use crate::{Format, Operation};

impl<'k> Selector<'_, 'k> {
    /// The entries for the operation that the target can call, each as a choice.
    fn offers<'l>(
        &self,
        library: &'l Library,
        operation: Operation,
        format: Format,
    ) -> Vec<(&'l Entry, Choice<'k>)> {
        let offer = |entry: &'l Entry| {
            let symbols = library.symbols(entry, operation, self.features);
            let Entry { bound, absolute_bound, .. } = *entry;
            let evidence = bound.or(absolute_bound).map(|_| Evidence::Vendor);
            let implementation =
                (!symbols.is_empty()).then_some(Implementation::Symbols(symbols))?;
            Some((
                entry,
                Choice { implementation, format, bound, absolute_bound, evidence, reason: None },
            ))
        };
        let entries = library
            .entries
            .iter()
            .filter(|entry| entry.format == format && entry.functions.contains(&operation));
        entries.filter_map(offer).collect()
    }

    pub(super) fn instruction(
        &self,
        Need { operation, format, contract }: Need,
    ) -> Option<Choice<'k>> {
        let table = Library::instructions(self.target.gpu.filter(|_| !contract.reproducible)?);
        let meets =
            |entry: &Entry| entry.shortfall(contract).is_none() && entry.is_within(contract);
        self.offers(table, operation, format)
            .into_iter()
            .find(|(entry, _)| meets(entry))
            .map(|(_, choice)| choice)
    }

    pub(super) fn in_library(&self, library: &Library, need: Need) -> Result<Choice<'k>, String> {
        if need.contract.reproducible {
            return Err("its bits differ between targets".into());
        }
        let own = self.entry(library, need);
        let Some(contract) = widened(need).filter(|_| own.is_err()) else { return own };
        let wide = self.entry(library, Need { format: Format::F32, contract: &contract, ..need });
        wide.map(|choice| choice.narrowed(need.format)).or_else(|cause| {
            match self.offers(library, need.operation, need.format).is_empty() {
                true => Err(cause),
                false => own,
            }
        })
    }

    /// With a bound, the loosest entry within it, which is the fastest. Else the most accurate.
    fn entry(
        &self,
        library: &Library,
        Need { operation, format, contract }: Need,
    ) -> Result<Choice<'k>, String> {
        let mut offers = self.offers(library, operation, format);
        offers.sort_by(|a, b| {
            a.0.bound.unwrap_or(f64::INFINITY).total_cmp(&b.0.bound.unwrap_or(f64::INFINITY))
        });
        let objection = |entry: &Entry| {
            let too_loose = contract.asked_at.is_some() && !entry.is_within(contract);
            let bound = || {
                entry.bound.map_or("it states no bound in ULP".into(), |ulps| {
                    format!("its bound is {ulps} ULP")
                })
            };
            entry.shortfall(contract).or_else(|| too_loose.then(bound))
        };
        let cause = offers.first().and_then(|(most_accurate, _)| objection(most_accurate));
        let mut serving = offers.into_iter().filter(|(entry, _)| objection(entry).is_none());
        let chosen = if contract.asked_at.is_some() { serving.next_back() } else { serving.next() };
        // The report shows the default bound as the contract, so a looser one needs its reason.
        let explained = |(entry, choice): (&Entry, Choice<'k>)| {
            let reason = (!entry.is_within(contract)).then(|| "no bound was asked for".into());
            Choice { reason, ..choice }
        };
        chosen.map(explained).ok_or_else(|| {
            cause.unwrap_or(format!("it has no {format} {operation} for this target"))
        })
    }
}

impl Choice<'_> {
    /// The same choice, with its f32 result rounded to the 16-bit format `narrow`.
    fn narrowed(self, narrow: Format) -> Self {
        // With both bounds, a result need meet only the absolute one.
        let bound = self.bound.filter(|_| self.absolute_bound.is_none()).map(|ulps| {
            ((CORRECTLY_ROUNDED + ulps / spacing_ratio(narrow)) * 1000.0).ceil() / 1000.0
        });
        Self { bound, absolute_bound: None, evidence: bound.and(self.evidence), ..self }
    }
}

/// How many f32 ULP one ULP of a 16-bit format is.
fn spacing_ratio(narrow: Format) -> f64 {
    f64::from(1 << (Format::F32.precision() - narrow.precision()))
}

/// The f32 contract that meets a 16-bit one once the result is rounded to nearest.
fn widened(Need { format, contract, .. }: Need) -> Option<Contract> {
    // The reported bound is rounded up to thousandths, so only whole ones can be spent.
    let spare = ((contract.max_error - CORRECTLY_ROUNDED) * 1000.0 + 1e-9).floor() / 1000.0;
    let would_flush = format == Format::Bf16 && contract.flushes_f32;
    (format.bits() == 16 && spare > 0.0 && !would_flush).then(|| Contract {
        max_error: spare * spacing_ratio(format),
        max_abs_error: None,
        ..contract.clone()
    })
}
