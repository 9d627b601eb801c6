//! The inputs of one run, by their names in the source.

use serde::{Deserialize, Serialize};

/// The inputs of a run that raises an exception or meets an objective.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Witness {
    /// The entry of the last call.
    pub function: String,
    /// Its non-pointer parameters, in order.
    pub inputs: Vec<Assignment>,
    /// Pointees, globals and results of stubs, by C access path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<Assignment>,
    /// The calls before the last one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<EarlierCall>,
    /// The same for people, with short decimals that read back exactly.
    #[serde(default)]
    pub text: String,
}

/// A name and its exact value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignment {
    /// A parameter or a C access path.
    pub name: String,
    /// A hexadecimal float or a decimal integer.
    pub value: String,
}

/// A call that sets up state for a later one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EarlierCall {
    /// The entry.
    pub function: String,
    /// Its non-pointer parameters, in order.
    pub inputs: Vec<Assignment>,
    /// What its pointer parameters point to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<Assignment>,
    /// How many times in a row it is made.
    pub repeat: usize,
}
