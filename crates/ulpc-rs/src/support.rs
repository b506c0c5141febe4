//! What the macro's code calls. It is no part of the crate's interface.

/// Without the standard library an FMA is a call, so the kernels without one are quicker.
const HAS_FMA: bool =
    cfg!(all(feature = "std", any(target_feature = "fma", target_arch = "aarch64")));
/// The core runs on this many vectors at once, as one alone would wait on its own results.
const STREAMS: usize = 4;
/// The elements from one stream to the next: those of the widest vector.
const STRIDE: usize = 16;
/// The elements that share a guard.
const BLOCK: usize = STREAMS * STRIDE;

/// One graph, in three forms that agree. A function of one argument ignores the second.
pub trait Kernel {
    type Float: Copy;
    type Second: Copy;
    /// An integer as wide as the float.
    type Flag: Copy + Default + PartialEq + core::ops::BitOr<Output = Self::Flag>;
    /// A [`Row`], or `()`.
    type Row: Copy + Default;

    /// The row that the core will read. A load waits less for its address from memory than from a vector.
    fn row(x: [Self::Float; 1], y: [Self::Second; 1]) -> Self::Row;
    /// Right for every input, by branches.
    fn whole(x: Self::Float, y: Self::Second) -> Self::Float;
    /// The core, which has no branch, and 0 if all its results stand.
    fn common(
        x: [Self::Float; STREAMS],
        y: [Self::Second; STREAMS],
        rows: [Self::Row; STREAMS],
    ) -> ([Self::Float; STREAMS], Self::Flag);
    /// The same for the edge form.
    fn edges(x: [Self::Float; 1], y: [Self::Second; 1]) -> ([Self::Float; 1], Self::Flag);
}

/// Where a row starts, in a table of `ROWS` rows of `WIDTH` entries.
#[derive(Clone, Copy, Default)]
pub struct Row<const ROWS: usize, const WIDTH: usize>(usize);

impl<const ROWS: usize, const WIDTH: usize> Row<ROWS, WIDTH> {
    #[inline(always)]
    pub fn at(index: u64) -> Self {
        Self(index as usize % ROWS * WIDTH)
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn entry<const LENGTH: usize>(self, table: &[u64; LENGTH], column: usize) -> f64 {
        const { assert!(LENGTH > 0 && LENGTH == ROWS * WIDTH) };
        // SAFETY: a row starts at least `WIDTH` entries before the table's end.
        f64::from_bits(unsafe { *table.as_ptr().add(self.0 + column % WIDTH) })
    }
}

pub trait Exact {
    fn root(self) -> Self;
    fn fused(self, factor: Self, addend: Self) -> Self;
}

macro_rules! exact {
    ($($ty:ty),*) => {$(
        impl Exact for $ty {
            #[inline(always)]
            fn root(self) -> Self {
                #[cfg(feature = "std")]
                return self.sqrt();
                #[cfg(not(feature = "std"))]
                return libm::Libm::<$ty>::sqrt(self);
            }

            #[inline(always)]
            fn fused(self, factor: Self, addend: Self) -> Self {
                #[cfg(feature = "std")]
                return self.mul_add(factor, addend);
                #[cfg(not(feature = "std"))]
                return libm::Libm::<$ty>::fma(self, factor, addend);
            }
        }
    )*};
}
exact!(f32, f64);

#[inline(always)]
pub fn scalar<Plain: Kernel, Fused: Kernel<Float = Plain::Float, Second = Plain::Second>>(
    x: Plain::Float,
    y: Plain::Second,
) -> Plain::Float {
    if HAS_FMA { Fused::whole(x, y) } else { Plain::whole(x, y) }
}

#[track_caller]
pub fn slice<Plain: Kernel, Fused: Kernel<Float = Plain::Float, Second = Plain::Second>>(
    x: &[Plain::Float],
    y: &[Plain::Second],
    results: &mut [Plain::Float],
) {
    assert!(x.len() == results.len() && y.len() == results.len(), "the slices differ in length");
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    #[allow(unsafe_code)]
    {
        use std::is_x86_feature_detected as has;

        #[target_feature(enable = "avx512f,avx512dq,avx512vl,avx512bw")]
        fn with_avx512<K: Kernel>(x: &[K::Float], y: &[K::Second], results: &mut [K::Float]) {
            apply::<K>(
                x,
                y,
                results,
                #[inline(never)]
                |x, y, results| mend::<K>(x, y, results),
            );
        }
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<K: Kernel>(x: &[K::Float], y: &[K::Second], results: &mut [K::Float]) {
            apply::<K>(
                x,
                y,
                results,
                #[inline(never)]
                |x, y, results| mend::<K>(x, y, results),
            );
        }
        if has!("avx512f") && has!("avx512dq") && has!("avx512vl") && has!("avx512bw") {
            // SAFETY: the CPU has the features.
            return unsafe { with_avx512::<Fused>(x, y, results) };
        }
        if has!("avx2") && has!("fma") {
            // SAFETY: the CPU has the features.
            return unsafe { with_avx2::<Fused>(x, y, results) };
        }
    }
    if HAS_FMA {
        apply::<Fused>(x, y, results, mend::<Fused>)
    } else {
        apply::<Plain>(x, y, results, mend::<Plain>)
    }
}

// The loops below count by hand. The compiler vectorises a loop only once all of it is inlined, and in an
// incremental build iterators are inlined too late.

/// `mend` is a closure so that it has the caller's features, and yet stays out of this loop.
#[inline(always)]
fn apply<K: Kernel>(
    x: &[K::Float],
    y: &[K::Second],
    results: &mut [K::Float],
    mend: impl Fn(&[K::Float], &[K::Second], &mut [K::Float]),
) {
    // It aligns the frame, so that no spilled vector crosses a cache line.
    #[repr(align(64))]
    struct Aligned(#[expect(dead_code)] u8);
    core::hint::black_box(&mut Aligned(0));

    let ((x, last_x), (y, last_y), (results, last_results)) =
        (x.as_chunks(), y.as_chunks(), results.as_chunks_mut());
    let (x, y, mut at) = (&x[..results.len()], &y[..results.len()], 0);
    while at < results.len() {
        if !common::<K>(&x[at], &y[at], &mut results[at]) {
            mend(&x[at], &y[at], &mut results[at]);
        }
        at += 1;
    }
    if !last_results.is_empty() {
        mend(last_x, last_y, last_results);
    }
}

/// Whether the core served the whole block.
#[inline(always)]
fn common<K: Kernel>(
    x: &[K::Float; BLOCK],
    y: &[K::Second; BLOCK],
    results: &mut [K::Float; BLOCK],
) -> bool {
    let (mut rows, mut at) = ([K::Row::default(); BLOCK], 0);
    while at < BLOCK {
        rows[at] = K::row([x[at]], [y[at]]);
        at += 1;
    }
    let rows = rows.as_chunks::<STRIDE>().0;
    let (mut flags, mut at) = ([K::Flag::default(); STRIDE], 0);
    let (x, y, results) =
        (x.as_chunks::<STRIDE>().0, y.as_chunks::<STRIDE>().0, results.as_chunks_mut::<STRIDE>().0);
    while at < STRIDE {
        ([results[0][at], results[1][at], results[2][at], results[3][at]], flags[at]) = K::common(
            [x[0][at], x[1][at], x[2][at], x[3][at]],
            [y[0][at], y[1][at], y[2][at], y[3][at]],
            [rows[0][at], rows[1][at], rows[2][at], rows[3][at]],
        );
        at += 1;
    }
    are_clear::<K>(&flags)
}

#[inline(always)]
fn are_clear<K: Kernel>(flags: &[K::Flag]) -> bool {
    let (mut any, mut at) = (K::Flag::default(), 0);
    while at < flags.len() {
        (any, at) = (any | flags[at], at + 1);
    }
    any == K::Flag::default()
}

/// One block, which may be short and hold any input.
#[inline(always)]
fn mend<K: Kernel>(x: &[K::Float], y: &[K::Second], results: &mut [K::Float]) {
    let (clear, length) = (K::Flag::default(), results.len().min(BLOCK));
    let (x, y, mut flags, mut at) = (&x[..length], &y[..length], [clear; BLOCK], 0);
    while at < length {
        ([results[at]], flags[at]) = K::edges([x[at]], [y[at]]);
        at += 1;
    }
    if !are_clear::<K>(&flags) {
        for at in (0..length).filter(|&at| flags[at] != clear) {
            results[at] = K::whole(x[at], y[at]);
        }
    }
}
