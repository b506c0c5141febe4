//! Typed handles on nodes, so that a recipe reads like its formulas.

use std::marker::PhantomData;
use std::ops;

use super::{Arithmetic, Builder, NodeId, Op, Type};
use crate::Format;

pub trait Scalar: Copy {
    const TYPE: Type;
    fn raw_bits(self) -> u64;
}

pub trait Integer: Scalar {}

pub trait Float: Scalar {
    type Bits: Integer;
    const FORMAT: Format;
    fn nearest(value: f64) -> Self;
}

macro_rules! scalars {
    ($($rust:ty: $ty:ident, $bits:expr;)*) => {$(
        impl Scalar for $rust {
            const TYPE: Type = Type::$ty;
            fn raw_bits(self) -> u64 {
                $bits(self).into()
            }
        }
    )*};
}
scalars! {
    bool: Bool, u64::from;
    u32: I32, u64::from;
    u64: I64, u64::from;
    f32: F32, f32::to_bits;
    f64: F64, f64::to_bits;
}

impl Integer for u32 {}
impl Integer for u64 {}

impl Float for f32 {
    type Bits = u32;
    const FORMAT: Format = Format::F32;
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    type Bits = u64;
    const FORMAT: Format = Format::F64;
    fn nearest(value: f64) -> Self {
        value
    }
}

/// One lane's value of type `T`.
#[derive(Clone, Copy)]
pub struct Value<'g, T> {
    pub graph: &'g Builder<'g>,
    pub(super) id: NodeId,
    ty: PhantomData<T>,
}

/// A [`Value`], or a literal that stands for a constant of type `T`.
pub trait Operand<'g, T> {
    fn into_value(self, graph: &'g Builder<'g>) -> Value<'g, T>;
}

impl<'g, T> Operand<'g, T> for Value<'g, T> {
    fn into_value(self, _: &'g Builder<'g>) -> Self {
        self
    }
}

impl<'g, T: Float> Operand<'g, T> for f64 {
    fn into_value(self, graph: &'g Builder<'g>) -> Value<'g, T> {
        graph.float(self)
    }
}

impl<'g, T: Integer> Operand<'g, T> for u32 {
    fn into_value(self, graph: &'g Builder<'g>) -> Value<'g, T> {
        graph.integer(self)
    }
}

impl<'g, T: Scalar> Value<'g, T> {
    pub(super) fn new(graph: &'g Builder<'g>, id: NodeId) -> Self {
        Self { graph, id, ty: PhantomData }
    }

    pub(super) fn unary<R: Scalar>(self, op: Op) -> Value<'g, R> {
        self.graph.node(op, &[self.id])
    }

    fn binary<R: Scalar>(self, op: Op, right: impl Operand<'g, T>) -> Value<'g, R> {
        self.graph.node(op, &[self.id, right.into_value(self.graph).id])
    }

    /// See [`Op::Convert`]. Converting to the same type, or undoing a widening, adds no node.
    pub fn to<R: Scalar>(self) -> Value<'g, R> {
        match self.graph.widened_from(self.id).filter(|_| R::TYPE == Type::F32) {
            _ if R::TYPE == T::TYPE => Value::new(self.graph, self.id),
            Some(narrow) => Value::new(self.graph, narrow),
            None => self.unary(Op::Convert),
        }
    }

    pub fn at_most(self, limit: impl Operand<'g, T>) -> Self {
        self.binary(Op::AtMost, limit)
    }

    pub fn at_least(self, limit: impl Operand<'g, T>) -> Self {
        self.binary(Op::AtLeast, limit)
    }

    pub fn less(self, right: impl Operand<'g, T>) -> Value<'g, bool> {
        self.binary(Op::Less, right)
    }

    pub fn greater(self, right: impl Operand<'g, T>) -> Value<'g, bool> {
        right.into_value(self.graph).less(self)
    }

    pub fn equals(self, right: impl Operand<'g, T>) -> Value<'g, bool> {
        self.binary(Op::Equal, right)
    }
}

impl<'g, T: Integer> Value<'g, T> {
    pub fn less_unsigned(self, right: impl Operand<'g, T>) -> Value<'g, bool> {
        self.binary(Op::LessUnsigned, right)
    }

    pub fn greater_unsigned(self, right: impl Operand<'g, T>) -> Value<'g, bool> {
        right.into_value(self.graph).less_unsigned(self)
    }

    pub fn leading_zeros(self) -> Self {
        self.unary(Op::LeadingZeros)
    }

    /// All ones if the top bit is set, else zero.
    pub fn spread_sign(self) -> Self {
        self.unary(Op::ShiftRightSigned(T::TYPE.bits() - 1))
    }

    pub fn shift_left_by(self, count: Self) -> Self {
        self.binary(Op::ShiftLeftBy, count)
    }

    pub fn shift_right_by(self, count: Self) -> Self {
        self.binary(Op::ShiftRightBy, count)
    }

    /// The float with these bits.
    pub fn as_float<R: Float<Bits = T>>(self) -> Value<'g, R> {
        self.unary(Op::Bitcast)
    }
}

impl<'g> Value<'g, u32> {
    /// Whether the value is in `range`. The offset moves the range to the bottom of the signed
    /// integers, because x86 compares only those in one instruction.
    pub fn within(self, range: ops::RangeInclusive<u32>) -> Value<'g, bool> {
        let offset = (1u32 << 31).wrapping_sub(*range.start());
        (self + offset).less(range.end().wrapping_add(offset) + 1)
    }

    pub fn outside(self, range: ops::RangeInclusive<u32>) -> Value<'g, bool> {
        self.within(range.end().wrapping_add(1)..=range.start().wrapping_sub(1))
    }
}

impl<'g, T: Float> Value<'g, T> {
    pub fn bits(self) -> Value<'g, T::Bits> {
        self.unary(Op::Bitcast)
    }

    pub fn abs(self) -> Self {
        self.unary(Op::Abs)
    }

    pub fn sqrt(self) -> Self {
        self.unary(Op::Sqrt)
    }

    pub fn clamp_magnitude(self, limit: f64) -> Self {
        self.at_most(limit).at_least(-limit)
    }

    /// `self · factor + addend`, rounded once or twice as the builder's [`Arithmetic`] says.
    pub fn mul_add(self, factor: impl Operand<'g, T>, addend: impl Operand<'g, T>) -> Self {
        let (factor, addend) = (factor.into_value(self.graph), addend.into_value(self.graph));
        match self.graph.arithmetic {
            _ if self.is(1.0) => factor + addend,
            _ if factor.is(1.0) => self + addend,
            Arithmetic::Fused => self.graph.node(Op::Fma, &[self.id, factor.id, addend.id]),
            Arithmetic::Unfused => self * factor + addend,
        }
    }

    /// The sign bit alone.
    pub fn sign(self) -> Value<'g, T::Bits> {
        self.bits() & self.graph.integer(1u64 << (T::TYPE.bits() - 1))
    }

    /// For a result that has the sign of `x`, but may have lost it where it is zero.
    pub fn with_sign_of(self, x: Self) -> Self {
        (self.bits() | x.sign()).as_float()
    }

    /// Whether it is that constant.
    pub fn is(self, value: f64) -> bool {
        self.id == self.like(value).id
    }

    /// `value` where the sign bit is set, else +0.
    pub fn if_negative(self, value: f64) -> Self {
        (self.bits().spread_sign() & self.like(value).bits()).as_float()
    }

    pub fn is_fused(self) -> bool {
        self.graph.arithmetic == Arithmetic::Fused
    }

    pub fn is_nan(self) -> Value<'g, bool> {
        !self.equals(self)
    }

    /// `value`, rounded to the same type.
    pub fn like(self, value: f64) -> Self {
        self.graph.float(value)
    }

    /// Flips the sign where `sign` has its top bit set. Its other bits must be clear.
    pub fn flip_sign(self, sign: Value<'g, T::Bits>) -> Self {
        (self.bits() ^ sign).as_float()
    }
}

impl<'g> Value<'g, bool> {
    /// 1 or 0.
    pub fn count<T: Integer>(self) -> Value<'g, T> {
        self.unary(Op::Convert)
    }

    pub fn select<T: Scalar>(
        self,
        if_true: Value<'g, T>,
        if_false: impl Operand<'g, T>,
    ) -> Value<'g, T> {
        self.graph.node(Op::Select, &[self.id, if_true.id, if_false.into_value(self.graph).id])
    }
}

macro_rules! operators {
    ($($bound:ident: $name:ident $method:ident $op:ident;)*) => {$(
        impl<'g, T: $bound, Right: Operand<'g, T>> ops::$name<Right> for Value<'g, T> {
            type Output = Self;
            fn $method(self, right: Right) -> Self {
                self.binary(Op::$op, right)
            }
        }
    )*};
}
operators! {
    Scalar: Add add Add;
    Scalar: Sub sub Sub;
    Scalar: Mul mul Mul;
    Float: Div div Div;
    Scalar: BitAnd bitand And;
    Scalar: BitOr bitor Or;
    Scalar: BitXor bitxor Xor;
}

impl ops::Not for Value<'_, bool> {
    type Output = Self;
    fn not(self) -> Self {
        self ^ self.graph.constant(true)
    }
}

impl<T: Float> ops::Neg for Value<'_, T> {
    type Output = Self;
    fn neg(self) -> Self {
        self.unary(Op::Neg)
    }
}

impl<T: Integer> ops::Shl<u32> for Value<'_, T> {
    type Output = Self;
    fn shl(self, count: u32) -> Self {
        assert!(count < T::TYPE.bits());
        if count == 0 { self } else { self.unary(Op::ShiftLeft(count)) }
    }
}

impl<T: Integer> ops::Shr<u32> for Value<'_, T> {
    type Output = Self;
    fn shr(self, count: u32) -> Self {
        assert!(count < T::TYPE.bits());
        self.unary(Op::ShiftRight(count))
    }
}
