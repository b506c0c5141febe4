//! What the macro is asked for.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, FnArg, Lit, Meta, ReturnType, Signature, Token};
use ulpc_math::contract::{Contract, Field, Level, Scope, resolve};
use ulpc_math::spelling::{parse_name, suggestion};
use ulpc_math::{Format, Operation};

/// Rust has no mode that flushes, and no status flags.
const FIELDS: [Field; 5] =
    [Field::MaxError, Field::MaxAbsError, Field::Rounding, Field::Domain, Field::Reproducible];

pub struct Request {
    pub operation: Operation,
    pub format: Format,
    pub contract: Contract,
    pub span: Span,
}

fn text(tokens: impl ToTokens) -> String {
    tokens.into_token_stream().to_string()
}

fn set(scope: &mut Scope, setting: &Meta) -> Result<(), String> {
    let (name, names) = (
        text(setting.path()),
        FIELDS.map(|field| field.mlir_attribute().trim_start_matches("ulpc.")),
    );
    let unknown = || {
        format!(
            "unknown field `{name}`{}; the fields are {}",
            suggestion(&name, names),
            names.join(", ")
        )
    };
    let field = FIELDS[names.iter().position(|&known| known == name).ok_or_else(unknown)?];
    let value = match setting {
        Meta::NameValue(pair) => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(string), .. }) => string.value(),
            other => text(other).replace(['_', ' '], ""),
        },
        Meta::Path(_) if field == Field::Reproducible => "true".into(),
        _ => return Err(format!("write `{name} = VALUE`")),
    };
    scope.set(field, &value).map_err(|cause| cause.to_string())
}

impl Request {
    pub fn parse(arguments: TokenStream, signature: &Signature) -> syn::Result<Self> {
        let settings = Punctuated::<Meta, Token![,]>::parse_terminated.parse2(arguments)?;
        let Some(Meta::Path(function)) = settings.first() else {
            return Err(Error::new(
                settings.span(),
                "name the function first, as in `kernel(sin, max_error = 4)`",
            ));
        };
        let span = function.span();
        let operation: Operation =
            parse_name(&text(function), "function").map_err(|cause| Error::new(span, cause))?;
        if operation == Operation::Sincos {
            return Err(Error::new(span, "write one kernel for `sin` and one for `cos`"));
        }
        if operation.is_arithmetic() {
            return Err(Error::new(span, format!("{operation} is arithmetic, and has no kernel")));
        }
        let mut scope = Scope::new(Level::Operation(operation));
        for setting in settings.iter().skip(1) {
            set(&mut scope, setting).map_err(|cause| Error::new_spanned(setting, cause))?;
        }

        let result =
            if let ReturnType::Type(_, ty) = &signature.output { text(ty) } else { String::new() };
        let format = match &*result {
            "f32" => Format::F32,
            "f64" => Format::F64,
            _ => return Err(Error::new_spanned(signature, "a kernel returns `f32` or `f64`")),
        };
        let request =
            Self { operation, format, contract: resolve(&[&scope], operation, format), span };
        let written = signature.inputs.iter().map(|input| {
            if let FnArg::Typed(typed) = input { text(&typed.ty) } else { String::new() }
        });
        let wanted = &request.types()[..operation.arity()];
        let is_plain = signature.generics.params.is_empty()
            && signature.constness.is_none()
            && signature.asyncness.is_none()
            && signature.unsafety.is_none()
            && signature.abi.is_none();
        match is_plain && written.eq(wanted.iter().copied()) {
            true => Ok(request),
            false => Err(Error::new_spanned(
                signature,
                format!("{operation} is a plain `fn({}) -> {result}`", wanted.join(", ")),
            )),
        }
    }

    /// Of the two arguments. The first is also that of the result.
    pub fn types(&self) -> [&'static str; 2] {
        let float = if self.format == Format::F32 { "f32" } else { "f64" };
        [float, if self.operation == Operation::Powi { "i32" } else { float }]
    }
}
