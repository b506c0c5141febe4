//! The text of scalar and vector types.

use std::fmt;

use ulpc_math::Format;

const FORMATS: [(&str, Format); 13] = [
    ("f16", Format::F16),
    ("bf16", Format::Bf16),
    ("f32", Format::F32),
    ("f64", Format::F64),
    ("tf32", Format::Tf32),
    ("f8E4M3FN", Format::E4m3),
    ("f8E5M2", Format::E5m2),
    ("f8E4M3FNUZ", Format::E4m3Fnuz),
    ("f8E5M2FNUZ", Format::E5m2Fnuz),
    ("f6E2M3FN", Format::E2m3),
    ("f6E3M2FN", Format::E3m2),
    ("f4E2M1FN", Format::E2m1),
    ("f8E8M0FNU", Format::E8m0),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    /// `None` for a scalar.
    pub dimensions: Option<Vec<usize>>,
    pub element: String,
}

impl Type {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.starts_with("tensor<") {
            return Err(format!(
                "`{text}` is a tensor; put the operation in a linalg.generic, or bufferize first"
            ));
        }
        let Some(mut rest) = text.strip_prefix("vector<").and_then(|rest| rest.strip_suffix('>'))
        else {
            return Ok(Self { dimensions: None, element: text.into() });
        };
        if rest.contains('[') {
            return Err(format!(
                "`{text}` is scalable, which is not supported; use a fixed length"
            ));
        }
        let mut dimensions = Vec::new();
        while let Some((Ok(length), after)) =
            rest.split_once('x').map(|(length, after)| (length.parse(), after))
        {
            dimensions.push(length);
            rest = after;
        }
        Ok(Self { dimensions: Some(dimensions), element: rest.into() })
    }

    pub fn format(&self) -> Option<Format> {
        FORMATS.iter().find(|(name, _)| *name == self.element).map(|(_, format)| *format)
    }

    /// Whether LLVM has the element type as a float.
    /// For an operand or a result of the operation `name`.
    pub fn require_llvm_float(&self, name: &str) -> Result<(), String> {
        let refusal = || {
            format!(
                "`{name}` on {} is not supported; convert it to f16, bf16, f32 or f64 first",
                self.element
            )
        };
        self.is_llvm_float().then_some(()).ok_or_else(refusal)
    }

    pub fn is_llvm_float(&self) -> bool {
        FORMATS[..4].iter().any(|(name, _)| *name == self.element)
    }

    pub fn with_format(&self, format: Format) -> Self {
        let name = FORMATS.iter().find(|(_, known)| *known == format).map_or("", |(name, _)| name);
        Self { element: name.into(), ..self.clone() }
    }

    /// With one dimension, if it is a vector.
    pub fn flat(&self) -> Self {
        Self {
            dimensions: self.dimensions.as_ref().map(|all| vec![all.iter().product()]),
            ..self.clone()
        }
    }

    /// With integer codes in place of floats that LLVM lacks.
    pub fn coded(&self) -> Self {
        match self.format().filter(|_| !self.is_llvm_float()) {
            Some(format) => Self { element: format!("i{}", format.bits()), ..self.clone() },
            None => self.clone(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.dimensions {
            None => f.write_str(&self.element),
            Some(all) => write!(
                f,
                "vector<{}{}>",
                String::from_iter(all.iter().map(|length| format!("{length}x"))),
                self.element
            ),
        }
    }
}
