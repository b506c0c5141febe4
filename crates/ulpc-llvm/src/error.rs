//! Why a compilation failed.

/// A message that names the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

impl Error {
    pub fn at(place: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {cause}"))
    }

    /// For an error in generated text, which the user never saw.
    pub fn without_place(self) -> Self {
        Self(self.0.split_once("`: ").map_or(&*self.0, |(_, cause)| cause).to_owned())
    }
}
