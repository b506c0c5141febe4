//! Values and types.

use std::marker::PhantomData;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMLinkage, LLVMTypeKind};
use ulpc_math::Format;

use super::{Block, Module, borrowed_text, owned_text};

/// Walks one of LLVM's linked lists.
pub(super) fn chain<T>(
    first: *mut T,
    next: unsafe extern "C" fn(*mut T) -> *mut T,
) -> impl Iterator<Item = *mut T> {
    let non_null = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(non_null(first), move |&item| non_null(llvm!(next(item))))
}

/// A function, a global, an instruction or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'m> {
    pub(super) raw: LLVMValueRef,
    module: PhantomData<&'m Module>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type<'m> {
    pub(super) raw: LLVMTypeRef,
    module: PhantomData<&'m Module>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Float(Format),
    /// Of this many bits.
    Integer(u32),
    Pointer,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector(usize),
    Scalable,
}

impl Shape {
    pub fn lanes(self) -> usize {
        if let Self::Vector(lanes) = self { lanes } else { 1 }
    }

    pub fn of_lanes(lanes: usize) -> Self {
        if lanes == 1 { Self::Scalar } else { Self::Vector(lanes) }
    }
}

impl<'m> Value<'m> {
    pub(super) fn new(raw: LLVMValueRef) -> Self {
        Self { raw, module: PhantomData }
    }

    pub(super) fn non_null(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then(|| Self::new(raw))
    }

    pub(super) fn context(self) -> LLVMContextRef {
        llvm!(LLVMGetValueContext(self.raw))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        borrowed_text(llvm!(LLVMGetValueName2(self.raw, &mut length)), length)
    }

    pub fn ty(self) -> Type<'m> {
        Type::new(llvm!(LLVMTypeOf(self.raw)))
    }

    pub fn is_function(self) -> bool {
        !llvm!(LLVMIsAFunction(self.raw)).is_null()
    }

    pub fn users(self) -> Vec<Self> {
        let uses = chain(llvm!(LLVMGetFirstUse(self.raw)), LLVMGetNextUse);
        uses.map(|one_use| Self::new(llvm!(LLVMGetUser(one_use)))).collect()
    }

    pub fn replace_uses(self, replacement: Self) {
        assert!(self.ty() == replacement.ty());
        llvm!(LLVMReplaceAllUsesWith(self.raw, replacement.raw));
    }

    /// The value of a scalar float constant.
    pub fn as_float_constant(self) -> Option<f64> {
        let constant = Self::non_null(llvm!(LLVMIsAConstantFP(self.raw)))?;
        let mut loses_information = 0;
        (self.ty().shape() == Shape::Scalar)
            .then(|| llvm!(LLVMConstRealGetDouble(constant.raw, &mut loses_information)))
    }

    /// This takes a function or a global variable.
    pub fn is_declaration(self) -> bool {
        assert!(!llvm!(LLVMIsAGlobalValue(self.raw)).is_null());
        llvm!(LLVMIsDeclaration(self.raw)) != 0
    }

    /// This takes a function or a global variable.
    pub fn make_internal(self) {
        assert!(!self.is_declaration());
        llvm!(LLVMSetLinkage(self.raw, LLVMLinkage::LLVMInternalLinkage));
    }

    // The methods below take a function.

    /// Whether the module holds the body that calls will run, not just a copy for inlining.
    pub fn is_defined_here(self) -> bool {
        !self.is_declaration()
            && llvm!(LLVMGetLinkage(self.raw)) != LLVMLinkage::LLVMAvailableExternallyLinkage
    }

    /// The line on which debug information says that the function starts.
    pub fn debug_line(self) -> Option<usize> {
        assert!(self.is_function());
        Some(llvm!(LLVMGetDebugLocLine(self.raw)) as usize).filter(|&line| line > 0)
    }

    pub fn blocks(self) -> Vec<Block<'m>> {
        assert!(self.is_function());
        let first = llvm!(LLVMGetFirstBasicBlock(self.raw));
        chain(first, LLVMGetNextBasicBlock).map(Block::new).collect()
    }

    pub fn instructions(self) -> Vec<Self> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    /// Deletes a declaration that no instruction or global refers to.
    pub fn delete_declaration(self) {
        assert!(self.is_declaration());
        llvm!(LLVMDeleteFunction(self.raw));
    }
}

impl<'m> Type<'m> {
    pub(super) fn new(raw: LLVMTypeRef) -> Self {
        Self { raw, module: PhantomData }
    }

    pub fn shape(self) -> Shape {
        match llvm!(LLVMGetTypeKind(self.raw)) {
            LLVMTypeKind::LLVMVectorTypeKind => {
                Shape::Vector(llvm!(LLVMGetVectorSize(self.raw)) as usize)
            }
            LLVMTypeKind::LLVMScalableVectorTypeKind => Shape::Scalable,
            _ => Shape::Scalar,
        }
    }

    /// A vector's element type, or the type itself.
    pub fn scalar(self) -> Self {
        match self.shape() {
            Shape::Scalar => self,
            _ => Self::new(llvm!(LLVMGetElementType(self.raw))),
        }
    }

    pub fn element(self) -> Element {
        match llvm!(LLVMGetTypeKind(self.scalar().raw)) {
            LLVMTypeKind::LLVMHalfTypeKind => Element::Float(Format::F16),
            LLVMTypeKind::LLVMBFloatTypeKind => Element::Float(Format::Bf16),
            LLVMTypeKind::LLVMFloatTypeKind => Element::Float(Format::F32),
            LLVMTypeKind::LLVMDoubleTypeKind => Element::Float(Format::F64),
            LLVMTypeKind::LLVMIntegerTypeKind => {
                Element::Integer(llvm!(LLVMGetIntTypeWidth(self.scalar().raw)))
            }
            LLVMTypeKind::LLVMPointerTypeKind => Element::Pointer,
            _ => Element::Other,
        }
    }

    pub fn format(self) -> Option<Format> {
        match self.element() {
            Element::Float(format) => Some(format),
            _ => None,
        }
    }

    pub fn is_void(self) -> bool {
        llvm!(LLVMGetTypeKind(self.raw)) == LLVMTypeKind::LLVMVoidTypeKind
    }

    pub fn vector(self, lanes: usize) -> Self {
        Self::new(llvm!(LLVMVectorType(self.raw, lanes as u32)))
    }

    /// The type of this shape whose elements are of `format`. Codes of the formats that LLVM lacks
    /// are integers of whole bytes.
    pub fn with_format(self, format: Format) -> Self {
        let element = match format {
            Format::F16 => LLVMHalfTypeInContext,
            Format::Bf16 => LLVMBFloatTypeInContext,
            Format::F32 => LLVMFloatTypeInContext,
            Format::F64 => LLVMDoubleTypeInContext,
            _ => return self.with_integers(format.bits().next_power_of_two().max(8)),
        };
        Self::new(llvm!(element(LLVMGetTypeContext(self.raw)))).with_shape(self.shape())
    }

    pub fn with_integers(self, bits: u32) -> Self {
        Self::new(llvm!(LLVMIntTypeInContext(LLVMGetTypeContext(self.raw), bits)))
            .with_shape(self.shape())
    }

    pub fn with_shape(self, shape: Shape) -> Self {
        if let Shape::Vector(lanes) = shape { self.scalar().vector(lanes) } else { self.scalar() }
    }

    /// A structure of `count` fields of this type.
    pub fn tuple(self, count: usize) -> Self {
        let (mut fields, context) = (vec![self.raw; count], llvm!(LLVMGetTypeContext(self.raw)));
        Self::new(llvm!(LLVMStructTypeInContext(context, fields.as_mut_ptr(), count as u32, 0)))
    }

    pub fn void(self) -> Self {
        Self::new(llvm!(LLVMVoidTypeInContext(LLVMGetTypeContext(self.raw))))
    }

    pub fn constant(self, value: f64) -> Value<'m> {
        assert!(self.format().is_some());
        Value::new(llvm!(LLVMConstReal(self.raw, value)))
    }
}

impl std::fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&owned_text(llvm!(LLVMPrintTypeToString(self.raw))))
    }
}
