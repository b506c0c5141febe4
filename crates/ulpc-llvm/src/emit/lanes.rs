//! Moving values between vector widths.

use std::fmt::Display;

use super::{Body, Ports, shaped};
use crate::ffi::Shape;

/// Applies `work`, which takes and gives values of `width` lanes, to `arguments` of `shape`.
/// Spare lanes repeat the last real one, so they raise no case of their own.
pub fn in_chunks(
    body: &mut Body,
    ports: &Ports,
    (shape, width): (Shape, usize),
    arguments: &[String],
    mut work: impl FnMut(&mut Body, Vec<String>) -> String,
) -> String {
    let (lanes, chunk_shape) = (shape.lanes(), Shape::of_lanes(width));
    if shape == chunk_shape {
        return work(body, arguments.to_vec());
    }
    let (whole, chunk) = (shaped(&ports.result, shape), shaped(&ports.result, chunk_shape));
    (0..lanes).step_by(width).fold("poison".to_owned(), |result, first| {
        let own = first..first + width;
        let take = |(element, argument): (&String, &String)| match (shape, width) {
            (Shape::Scalar, _) => broadcast(body, element, argument, width),
            (_, 1) => body.value(format_args!(
                "extractelement {} {argument}, i32 {first}",
                shaped(element, shape)
            )),
            _ => shuffle(
                body,
                &shaped(element, shape),
                [argument; 2],
                own.clone().map(|at| at.min(lanes - 1)),
            ),
        };
        let taken = ports.parameters.iter().zip(arguments).map(take).collect();
        let found = work(body, taken);
        match (shape, width) {
            (Shape::Scalar, _) => body.value(format_args!("extractelement {chunk} {found}, i32 0")),
            (_, 1) => body.value(format_args!(
                "insertelement {whole} {result}, {chunk} {found}, i32 {first}"
            )),
            _ => {
                let spread = shuffle(body, &chunk, [&found; 2], (0..lanes).map(|at| at % width));
                let merged = (0..lanes).map(|at| if own.contains(&at) { lanes + at } else { at });
                shuffle(body, &whole, [&result, &spread], merged)
            }
        }
    })
}

pub fn broadcast(body: &mut Body, element: &str, scalar: &str, lanes: usize) -> String {
    let ty = format!("<{lanes} x {element}>");
    let first = body.value(format_args!("insertelement {ty} poison, {element} {scalar}, i32 0"));
    shuffle(body, &ty, [&first; 2], (0..lanes).map(|_| 0))
}

pub fn shuffle(
    body: &mut Body,
    ty: &str,
    [a, b]: [&String; 2],
    picks: impl ExactSizeIterator<Item = usize>,
) -> String {
    let count = picks.len();
    body.value(format_args!("shufflevector {ty} {a}, {ty} {b}, <{count} x i32> {}", vector(picks)))
}

/// A constant vector of i32.
pub fn vector(words: impl Iterator<Item = impl Display>) -> String {
    format!("<{}>", words.map(|word| format!("i32 {word}")).collect::<Vec<_>>().join(", "))
}

/// Narrows four AVX2 vectors of codes below 256 to bytes. Together that takes four instructions,
/// and LLVM spends as many on each alone.
pub fn pack_bytes(body: &mut Body, [a, b, c, d]: &[String; 4]) -> Vec<String> {
    let halves = [[a, b], [c, d]].map(|pair| {
        let pair = pair.map(String::clone);
        body.call("<16 x i16>", "llvm.x86.avx2.packusdw", &["<8 x i32>"; 2], &pair)
    });
    let bytes = body.call("<32 x i8>", "llvm.x86.avx2.packuswb", &["<16 x i16>"; 2], &halves);
    // Each instruction works within the two halves of a register.
    let words = body.value(format_args!("bitcast <32 x i8> {bytes} to <8 x i32>"));
    let order = vector([0, 4, 1, 5, 2, 6, 3, 7].into_iter());
    let words = body.call("<8 x i32>", "llvm.x86.avx2.permd", &["<8 x i32>"; 2], &[words, order]);
    let bytes = body.value(format_args!("bitcast <8 x i32> {words} to <32 x i8>"));
    (0..4).map(|part| shuffle(body, "<32 x i8>", [&bytes; 2], 8 * part..8 * part + 8)).collect()
}

/// The low words of eight i64, in the order in which one AVX2 shuffle gives them.
pub fn low_words(body: &mut Body, wide: &str) -> String {
    let words = body.value(format_args!("bitcast <8 x i64> {wide} to <16 x i32>"));
    shuffle(body, "<16 x i32>", [&words; 2], [0, 2, 8, 10, 4, 6, 12, 14].into_iter())
}
