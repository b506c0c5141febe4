//! Operations and their values.

use std::marker::PhantomData;
use std::ptr::null_mut;

use super::raw::*;
use super::{Context, borrowed, copied, place, printed};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Op<'c> {
    pub(super) raw: Handle,
    context: PhantomData<&'c Context>,
}

#[derive(Clone, Copy)]
pub struct Value<'c> {
    raw: Handle,
    context: PhantomData<&'c Context>,
}

/// Walks one of MLIR's linked lists.
fn chain(
    first: Handle,
    next: unsafe extern "C" fn(Handle) -> Handle,
) -> impl Iterator<Item = Handle> {
    let non_null = |item: Handle| (!item.is_null()).then_some(item);
    std::iter::successors(non_null(first), move |&item| non_null(mlir!(next(item))))
}

fn text_of(text: StringRef) -> String {
    String::from_utf8_lossy(&copied(text)).into_owned()
}

/// MLIR's parsers of types and attributes want a NUL after the text.
fn parsed(
    context: Handle,
    text: &str,
    parse: unsafe extern "C" fn(Handle, StringRef) -> Handle,
) -> Handle {
    let terminated = format!("{text}\0");
    let handle = mlir!(parse(context, borrowed(&terminated.as_bytes()[..text.len()])));
    assert!(!handle.is_null(), "MLIR cannot parse `{text}`");
    handle
}

impl Value<'_> {
    fn new(raw: Handle) -> Self {
        Self { raw, context: PhantomData }
    }

    pub fn ty(self) -> String {
        printed(|printer, buffer| mlir!(mlirTypePrint(mlirValueGetType(self.raw), printer, buffer)))
    }
}

impl<'c> Op<'c> {
    pub(super) fn non_null(raw: Handle) -> Option<Self> {
        (!raw.is_null()).then_some(Self { raw, context: PhantomData })
    }

    fn context(self) -> Handle {
        mlir!(mlirOperationGetContext(self.raw))
    }

    pub fn name(self) -> String {
        text_of(mlir!(mlirIdentifierStr(mlirOperationGetName(self.raw))))
    }

    /// `file:line:column`, if the location has one.
    pub fn place(self) -> Option<String> {
        place(mlir!(mlirOperationGetLocation(self.raw)))
    }

    pub fn copy_location(self, from: Self) {
        mlir!(mlirOperationSetLocation(self.raw, mlirOperationGetLocation(from.raw)));
    }

    /// This operation, its parent, and so on outward.
    pub fn ancestry(self) -> impl Iterator<Item = Self> {
        chain(self.raw, mlirOperationGetParentOperation).filter_map(Self::non_null)
    }

    fn blocks(self) -> impl Iterator<Item = Handle> {
        let regions =
            chain(mlir!(mlirOperationGetFirstRegion(self.raw)), mlirRegionGetNextInOperation);
        regions.flat_map(|region| {
            chain(mlir!(mlirRegionGetFirstBlock(region)), mlirBlockGetNextInRegion)
        })
    }

    pub fn has_body(self) -> bool {
        self.blocks().next().is_some()
    }

    pub fn has_region(self) -> bool {
        !mlir!(mlirOperationGetFirstRegion(self.raw)).is_null()
    }

    pub fn children(self) -> Vec<Self> {
        let operations = self.blocks().flat_map(|block| {
            chain(mlir!(mlirBlockGetFirstOperation(block)), mlirOperationGetNextInBlock)
        });
        operations.filter_map(Self::non_null).collect()
    }

    /// This operation and all within it, in the order of the text.
    pub fn walk(self) -> Vec<Self> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(op) = pending.pop() {
            pending.extend(op.children().into_iter().rev());
            found.push(op);
        }
        found
    }

    pub fn operands(self) -> Vec<Value<'c>> {
        let count = mlir!(mlirOperationGetNumOperands(self.raw));
        (0..count)
            .map(|index| Value::new(mlir!(mlirOperationGetOperand(self.raw, index))))
            .collect()
    }

    pub fn results(self) -> Vec<Value<'c>> {
        let count = mlir!(mlirOperationGetNumResults(self.raw));
        (0..count).map(|index| Value::new(mlir!(mlirOperationGetResult(self.raw, index)))).collect()
    }

    /// Each attribute's name and text. A string's text is its content.
    pub fn attributes(self) -> Vec<(String, String)> {
        let entry = |index| {
            let NamedAttribute { name, attribute } =
                mlir!(mlirOperationGetAttribute(self.raw, index));
            let text = match mlir!(mlirAttributeIsAString(attribute)) {
                true => text_of(mlir!(mlirStringAttrGetValue(attribute))),
                false => {
                    printed(|printer, buffer| mlir!(mlirAttributePrint(attribute, printer, buffer)))
                }
            };
            (text_of(mlir!(mlirIdentifierStr(name))), text)
        };
        // A constant's value may be megabytes of text.
        let is_bulk = |&index: &isize| {
            let name =
                text_of(mlir!(mlirIdentifierStr(mlirOperationGetAttribute(self.raw, index).name)));
            name == "value" || name == "initial_value"
        };
        (0..mlir!(mlirOperationGetNumAttributes(self.raw)))
            .filter(|index| !is_bulk(index))
            .map(entry)
            .collect()
    }

    pub fn attribute(self, name: &str) -> Option<String> {
        self.attributes().into_iter().find(|(own, _)| own == name).map(|(_, text)| text)
    }

    /// `text` is in MLIR's syntax.
    pub fn set_attribute(self, name: &str, text: &str) {
        let attribute = parsed(self.context(), text, mlirAttributeParseGet);
        mlir!(mlirOperationSetAttributeByName(self.raw, borrowed(name.as_bytes()), attribute));
    }

    pub fn remove_attribute(self, name: &str) {
        mlir!(mlirOperationRemoveAttributeByName(self.raw, borrowed(name.as_bytes())));
    }

    /// Adds an operation of one result just before this one, at its location.
    pub fn insert(
        self,
        name: &str,
        operands: &[Value<'c>],
        result: &str,
        attributes: &[(&str, &str)],
    ) -> Value<'c> {
        let context = self.context();
        let named = |&(name, text): &(&str, &str)| NamedAttribute {
            name: mlir!(mlirIdentifierGet(context, borrowed(name.as_bytes()))),
            attribute: parsed(context, text, mlirAttributeParseGet),
        };
        let (attributes, operands) = (
            Vec::from_iter(attributes.iter().map(named)),
            Vec::from_iter(operands.iter().map(|v| v.raw)),
        );
        Value::new(mlir!({
            let mut state = mlirOperationStateGet(
                borrowed(name.as_bytes()),
                mlirOperationGetLocation(self.raw),
            );
            mlirOperationStateAddResults(&mut state, 1, &parsed(context, result, mlirTypeParseGet));
            mlirOperationStateAddOperands(&mut state, operands.len() as isize, operands.as_ptr());
            mlirOperationStateAddAttributes(
                &mut state,
                attributes.len() as isize,
                attributes.as_ptr(),
            );
            let created = mlirOperationCreate(&mut state);
            mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(self.raw), self.raw, created);
            mlirOperationGetResult(created, 0)
        }))
    }

    /// Moves `child` from its parent to the end of this operation's first block.
    pub fn adopt(self, child: Self) {
        let block = self.blocks().next().expect("it has a body");
        mlir!({
            mlirOperationRemoveFromParent(child.raw);
            mlirBlockInsertOwnedOperationBefore(block, null_mut(), child.raw);
        });
    }

    /// Puts a copy of `original`, which takes this function's arguments in order, in place of the
    /// first operation of this function.
    pub fn start_with_copy(self, original: Self) {
        let (block, first) = (self.blocks().next().expect("it has a body"), self.children()[0]);
        let copy = Self { raw: mlir!(mlirOperationClone(original.raw)), context: PhantomData };
        for index in 0..original.operands().len() as isize {
            mlir!(mlirOperationSetOperand(copy.raw, index, mlirBlockGetArgument(block, index)));
        }
        mlir!(mlirBlockInsertOwnedOperationBefore(block, first.raw, copy.raw));
        first.replace_with(&copy.results());
    }

    /// Gives the results' uses to `values`, and erases the operation.
    pub fn replace_with(self, values: &[Value<'c>]) {
        assert_eq!(self.results().len(), values.len());
        for (old, new) in self.results().iter().zip(values) {
            mlir!(mlirValueReplaceAllUsesOfWith(old.raw, new.raw));
        }
        mlir!(mlirOperationDestroy(self.raw));
    }

    pub fn to_text(self) -> String {
        printed(|printer, buffer| mlir!(mlirOperationPrint(self.raw, printer, buffer)))
    }
}
