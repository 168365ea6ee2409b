//! Listing and changing a method's settings by name.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use crate::cost::Size;
use crate::error::choose;
use crate::{Error, Method};

/// One setting of a method.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// The key that [`Method::set`] takes.
    pub key: String,
    /// The current value, as [`Method::set`] takes it.
    pub value: String,
    /// What it does.
    pub help: &'static str,
}

/// Stands for a value that is chosen from the data.
const AUTO: &str = "auto";

impl Method {
    /// The name for commands and files.
    pub fn name(&self) -> &'static str {
        self.info().name
    }

    /// Checks that every setting is in range.
    ///
    /// # Errors
    /// [`Error::Setting`] names the first that is not.
    pub fn validate(&self) -> Result<(), Error> {
        self.learner().validate()
    }

    /// The settings, with their current values.
    pub fn settings(&self) -> Vec<Setting> {
        let json = self.to_json();
        let describe = |&(field, help): &(&str, _)| Setting {
            key: field.replace('_', "-"),
            value: plain_text(&json["settings"][field]),
            help,
        };
        self.learner().help().iter().map(describe).collect()
    }

    /// Changes one setting. A list is written `300,120`, and `auto` leaves a choice to the data.
    ///
    /// # Errors
    /// If there is no such setting, or it cannot take that value. The method is then unchanged.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        let (settings, key) = (self.settings(), key.trim().to_lowercase().replace('_', "-"));
        let Some(current) = settings.iter().find(|setting| setting.key == key) else {
            let keys: Vec<&str> = settings.iter().map(|setting| setting.key.as_str()).collect();
            return Err(Error::unknown_name("setting", &key, &keys));
        };
        let mut json = self.to_json();
        let changed = readings(value.trim()).find_map(|reading| {
            json["settings"][key.replace('-', "_")] = reading;
            serde_json::from_value::<Self>(json.clone()).ok()
        });
        let changed = changed.ok_or_else(|| Error::Setting {
            name: key,
            got: format!("`{value}`"),
            want: format!("a value like `{}` ({})", current.value, current.help),
        })?;
        changed.validate()?;
        *self = changed;
        Ok(())
    }

    /// Goes by way of text, where an `f32` has its shortest form.
    fn to_json(&self) -> Value {
        serde_json::to_string(self).and_then(|text| text.parse()).expect("settings are plain data")
    }
}

/// What a typed value may mean: a number, a word or a list.
fn readings(text: &str) -> impl Iterator<Item = Value> {
    let auto = text.eq_ignore_ascii_case(AUTO).then_some(Value::Null);
    let decimal = text.parse().ok().and_then(serde_json::Number::from_f64).map(Value::Number);
    let list = format!("[{text}]").parse().ok();
    [auto, text.parse().ok(), decimal, Some(text.to_lowercase().into()), list].into_iter().flatten()
}

fn plain_text(value: &Value) -> String {
    match value {
        Value::Null => AUTO.to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

impl Default for Method {
    fn default() -> Self {
        Self::all().swap_remove(0)
    }
}

impl FromStr for Method {
    type Err = Error;

    /// The method of that name, with its default settings.
    fn from_str(name: &str) -> Result<Self, Error> {
        choose("method", name, &Self::all(), Self::name)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An error that names the methods which would do, if `method` would pass a limit.
pub(crate) fn check_cost(method: &Method, size: &Size) -> Result<(), Error> {
    let excess = |method: &Method| method.learner().cost(size).excess();
    let Some(need) = excess(method) else { return Ok(()) };
    let able = Method::all().into_iter().filter(|method| excess(method).is_none());
    let advice = match able.map(|method| method.name()).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => "use fewer rows or labels".to_owned(),
        names => format!("these methods can take it with their default settings: {names}"),
    };
    Err(Error::TooLarge { method: method.name(), need, shape: size.to_string(), advice })
}
