//! A variable: its name, its type and its levels.

use serde::{Deserialize, Serialize, Serializer};

/// A variable's name and type.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its type.
    #[serde(rename = "type", default)]
    pub kind: VariableKind,
    /// A discrete variable's values. Empty while they are unknown.
    #[serde(default)]
    pub levels: Vec<String>,
    /// For a number that was cut into bins, the increasing upper ends of all bins but the last.
    #[serde(default)]
    pub cuts: Vec<f64>,
}

/// Whether a variable is a number or a category.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VariableKind {
    /// A number, or a scale of which only the order is used.
    Continuous,
    /// A category.
    #[default]
    Discrete,
}

impl Variable {
    /// A discrete variable with these levels.
    pub fn new(name: impl Into<String>, levels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let levels = levels.into_iter().map(Into::into).collect();
        Self { name: name.into(), kind: VariableKind::Discrete, levels, cuts: Vec::new() }
    }

    /// A continuous variable.
    pub fn continuous(name: impl Into<String>) -> Self {
        Self { kind: VariableKind::Continuous, ..Self::new(name, [""; 0]) }
    }

    /// Whether it is a number.
    pub fn is_continuous(&self) -> bool {
        self.kind == VariableKind::Continuous
    }
}

impl AsRef<str> for Variable {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

/// A continuous variable lists no levels, while a discrete one lists them even if there are none yet.
impl Serialize for Variable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("name", &self.name)?;
        fields.serialize_entry("type", &self.kind)?;
        if !self.is_continuous() {
            fields.serialize_entry("levels", &self.levels)?;
        }
        if !self.cuts.is_empty() {
            fields.serialize_entry("cuts", &self.cuts)?;
        }
        fields.end()
    }
}
