//! The macro of `ulpc-rs`, which selects a kernel and writes its graph as Rust.

mod code;
mod request;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ForeignItemFn;
use ulpc_math::Capabilities;
use ulpc_math::contract::{Rounding, bound_text};
use ulpc_math::graph::Graph;
use ulpc_math::routines::{Conversion, Routine};
use ulpc_math::select::{Implementation, Selector};

use request::Request;

/// Gives a function without a body the cheapest kernel that meets a contract, and adds
/// `NAME_slice`, which applies it to slices.
///
/// The first argument names the function. The others are `max_error`, `max_abs_error`, `rounding`,
/// `domain` and `reproducible`, with the values of ulpc's flags. The type is `f32` or `f64`.
///
/// The scalar function uses FMA if the build's target has it, and the slice function if the CPU
/// that it runs on has. Their bits may then differ, unless the contract is `reproducible` or asks for
/// correct rounding.
#[proc_macro_attribute]
pub fn kernel(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    expand(arguments.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// The graph, and what the docs say of it.
fn choose(request: &Request, fma: bool) -> syn::Result<(Graph, String)> {
    let Request { operation, format, contract, span } = request;
    let selector = Selector::new(Capabilities { fma, ..Capabilities::PORTABLE });
    let choice = selector
        .select(*operation, *format, contract)
        .map_err(|unmet| syn::Error::new(*span, unmet))?;
    let (Implementation::Kernel(kernel), Some(bound), Some(evidence)) =
        (choice.implementation, choice.bound, choice.evidence)
    else {
        unreachable!("without a library, a CPU's function is a certified kernel")
    };
    let graph = match contract.rounding {
        rounding @ (Rounding::Up | Rounding::Down | Rounding::Zero)
            if kernel.result_format() != *format =>
        {
            let conversion =
                Conversion { rounding, ..Conversion::nearest(kernel.result_format(), *format) };
            kernel.graph.then(&Routine::Conversion(conversion).graph())
        }
        _ => kernel.graph.clone(),
    };
    Ok((graph, format!("`{}` ({}, `{evidence}`)", kernel.name, bound_text(bound))))
}

fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let ForeignItemFn { attrs, vis, sig, .. } = syn::parse2(item).map_err(|error| {
        syn::Error::new(
            error.span(),
            "write a function without a body, as in `fn sine(x: f32) -> f32;`",
        )
    })?;
    let request = Request::parse(arguments, &sig)?;
    let [plain, fused] = [choose(&request, false)?, choose(&request, true)?];
    let (name, types) = (&sig.ident, request.types());
    let (module, slice) = (format_ident!("ulpc_kernel_{name}"), format_ident!("{name}_slice"));
    let (kernels, said) = match plain.0 == fused.0 {
        true => (
            code::kernel("Plain", &plain.0, types) + "pub type Fused = Plain;",
            format!("The kernel is {}.", plain.1),
        ),
        false => (
            code::kernel("Plain", &plain.0, types) + &code::kernel("Fused", &fused.0, types),
            format!("The kernel is {} with FMA, and else {}.", fused.1, plain.1),
        ),
    };
    let contract = format!("The contract is: {}.", request.contract);
    let kernels: TokenStream = kernels.parse()?;

    let names = &["x", "y"].map(|name| format_ident!("{name}"))[..request.operation.arity()];
    let (types, last) = (types.map(|ty| format_ident!("{ty}")), &names[names.len() - 1]);
    let (float, each) = (&types[0], &types[..names.len()]);
    let of_slice =
        format!("[`{name}`] of each element.\n\n# Panics\n\nIf the slices differ in length.");
    let conditions = attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    Ok(quote! {
        #(#attrs)*
        #[doc = ""]
        #[doc = #contract]
        #[doc = #said]
        #[inline]
        #[allow(dead_code)]
        #vis fn #name(#(#names: #each),*) -> #float {
            ::ulpc_rs::support::scalar::<#module::Plain, #module::Fused>(x, #last)
        }

        #(#conditions)*
        #[doc = #of_slice]
        #[track_caller]
        #[allow(dead_code)]
        #vis fn #slice(#(#names: &[#each],)* results: &mut [#float]) {
            ::ulpc_rs::support::slice::<#module::Plain, #module::Fused>(x, #last, results)
        }

        #[doc(hidden)]
        #[allow(unused, clippy::all, clippy::pedantic)]
        mod #module {
            #kernels
        }
    })
}
