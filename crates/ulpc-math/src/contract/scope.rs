//! The places where settings sit, and the precedence between them.

use super::field::{Field, Setting};
use super::{CORRECTLY_ROUNDED, Contract, Denormals, Modifier, Rounding};
use crate::spelling::parse_name;
use crate::{Format, Operation};

const DEFAULT_ULPS: f64 = 1.0;

/// Where a setting sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// On a call of this operation, or on its declaration.
    Operation(Operation),
    /// On the enclosing function or module.
    Enclosing,
    CommandLine,
    /// LLVM's `!fpmath`, which counts only where no other bound reaches the operation.
    Metadata,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(String);

/// The settings made in one place.
#[derive(Clone, Debug)]
pub struct Scope {
    level: Level,
    clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
struct Clause {
    /// Empty if the setting names no operation.
    named: Vec<Operation>,
    setting: Setting,
}

impl Scope {
    pub fn new(level: Level) -> Self {
        Self { level, clauses: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.clauses.is_empty()
    }

    /// Whether any operation is given a direction other than nearest here.
    pub fn is_directed(&self) -> bool {
        let mut settings = self.clauses.iter().map(|clause| &clause.setting);
        settings
            .any(|setting| matches!(setting, Setting::Rounding(way) if *way != Rounding::Nearest))
    }

    /// The denormal mode, if it is set here.
    pub fn denormals(&self) -> Option<Denormals> {
        self.find(Operation::Add, |setting| match setting {
            Setting::Denormals(mode) => Some(*mode),
            _ => None,
        })
    }

    /// Adds a field's text: `VALUE` or `sin,cos=VALUE`, or several of them between semicolons.
    pub fn set(&mut self, field: Field, text: &str) -> Result<(), SettingError> {
        for clause in text.trim().trim_end_matches(';').split(';') {
            let clause = self.parse_clause(field, clause).map_err(SettingError)?;
            self.clauses.push(clause);
        }
        Ok(())
    }

    /// Like [`Self::set`], for text that is known to be valid.
    pub fn with(mut self, field: Field, text: &str) -> Self {
        self.set(field, text).expect("the text is ulpc's own");
        self
    }

    fn parse_clause(&self, field: Field, text: &str) -> Result<Clause, String> {
        let (named, value) = match text.split_once('=') {
            Some((names, value)) => {
                let named = names.split(',').map(|name| parse_name(name, "operation"));
                (named.collect::<Result<Vec<Operation>, _>>()?, value)
            }
            None => (Vec::new(), text),
        };
        let clause = Clause { named, setting: field.parse(value)? };
        self.check_placement(&clause, value.trim())?;
        Ok(clause)
    }

    fn check_placement(&self, clause: &Clause, value: &str) -> Result<(), String> {
        let bound_operations = match self.level {
            Level::Operation(own) if clause.named.is_empty() => vec![own],
            _ => clause.named.clone(),
        };
        match &clause.setting {
            Setting::Domain(_) if bound_operations.is_empty() => {
                Err(format!("a domain here must name its function, as in `sin={value}`"))
            }
            Setting::Domain(intervals) => {
                match bound_operations.iter().find(|named| named.arity() != intervals.len()) {
                    Some(operation) => Err(format!(
                        "{operation} needs {} interval(s), one per argument, and `{value}` has {}",
                        operation.arity(),
                        intervals.len()
                    )),
                    None => Ok(()),
                }
            }
            Setting::Modifier(modifier, _) if !matches!(self.level, Level::Operation(_)) => {
                Err(format!("`{modifier}` can only sit on an operation"))
            }
            Setting::Denormals(_) if !clause.named.is_empty() => {
                Err("the denormal mode is one setting for all operations; drop the names".into())
            }
            _ => Ok(()),
        }
    }

    /// The setting that `pick` recognises: one that names the operation, else a general one.
    /// Among equals the last wins.
    fn find<T>(&self, operation: Operation, pick: impl Fn(&Setting) -> Option<T>) -> Option<T> {
        let reaches = |clause: &Clause| {
            let loosens = matches!(
                clause.setting,
                Setting::MaxError(_) | Setting::Preset(_) | Setting::MaxAbsError(_)
            );
            let sits_on_it = matches!(self.level, Level::Operation(_) | Level::Metadata);
            clause.named.is_empty() && (sits_on_it || !(loosens && operation.is_arithmetic()))
        };
        let latest_first = self.clauses.iter().rev();
        let named = latest_first.clone().filter(|clause| clause.named.contains(&operation));
        named.chain(latest_first.filter(|clause| reaches(clause))).find_map(|c| pick(&c.setting))
    }

    /// This scope's ULP and absolute bounds, if it sets either: they are inherited as a pair.
    fn bounds(&self, operation: Operation, format: Format) -> Option<(Option<f64>, Option<f64>)> {
        let ulps = self.find(operation, |setting| match setting {
            Setting::MaxError(ulps) => Some(*ulps),
            Setting::Preset(preset) => Some(preset.ulps(operation, format)),
            _ => None,
        });
        let absolute = self.find(operation, |setting| match setting {
            Setting::MaxAbsError(bound) => Some(*bound),
            _ => None,
        });
        (ulps.is_some() || absolute.is_some()).then_some((ulps, absolute))
    }
}

/// The contract of one operation. `scopes` are innermost first, with any `!fpmath` last.
pub fn resolve(scopes: &[&Scope], operation: Operation, format: Format) -> Contract {
    macro_rules! innermost {
        ($pattern:pat $(if $guard:expr)? => $value:expr) => {
            scopes.iter().find_map(|scope| {
                let pick = |setting: &Setting| match setting {
                    $pattern $(if $guard)? => Some($value),
                    _ => None,
                };
                Some((scope.find(operation, pick)?, scope.level))
            }).unzip()
        };
    }
    let reproducible = innermost!(Setting::Reproducible(on) => *on).0.unwrap_or_default();
    let (rounding, rounding_level) = innermost!(Setting::Rounding(direction) => *direction);
    let rounding = rounding.filter(|_| !operation.is_exact()).unwrap_or_default();
    let directed_at = rounding_level.filter(|_| rounding != Rounding::Nearest);

    let (bounds, bound_level) = scopes
        .iter()
        .filter(|scope| !(reproducible && scope.level == Level::Metadata))
        .find_map(|scope| Some((scope.bounds(operation, format)?, scope.level)))
        .unzip();
    let (ulps, absolute) = bounds.unwrap_or_default();
    let default_ulps = if operation.is_arithmetic() { CORRECTLY_ROUNDED } else { DEFAULT_ULPS };
    let max_error = match directed_at {
        Some(_) => CORRECTLY_ROUNDED,
        None => ulps.unwrap_or(default_ulps).max(CORRECTLY_ROUNDED),
    };

    let denormals = innermost!(Setting::Denormals(mode) => *mode).0;
    Contract {
        max_error,
        max_abs_error: absolute.filter(|_| max_error > CORRECTLY_ROUNDED),
        asked_at: [bound_level, directed_at]
            .into_iter()
            .flatten()
            .min_by_key(|&level| level == Level::CommandLine),
        rounding,
        domain: innermost!(Setting::Domain(intervals) => {
            intervals.iter().map(|interval| interval.rounded_outward(format)).collect()
        })
        .0,
        denormals: denormals.filter(|_| format == Format::F32).unwrap_or(Denormals::Ieee),
        flushes_f32: denormals == Some(Denormals::Flush),
        exceptions: innermost!(Setting::Exceptions(behaviour) => *behaviour).0.unwrap_or_default(),
        reproducible,
        modifiers: [Modifier::Saturate, Modifier::Ftz, Modifier::Relu]
            .into_iter()
            .filter(|wanted| {
                innermost!(Setting::Modifier(modifier, on) if modifier == wanted => *on).0
                    == Some(true)
            })
            .collect(),
    }
}

/// The contract that reaches f32 instructions which no setting can name, such as comparisons.
pub fn ambient<'s>(scopes: impl IntoIterator<Item = &'s Scope>) -> Contract {
    resolve(&Vec::from_iter(scopes), Operation::Add, Format::F32)
}
