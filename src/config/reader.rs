//! Typed access to a TOML file laid over the defaults, with errors that point at a line.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    ops::RangeInclusive,
};

use strum::VariantArray;
use toml_edit::{Document, Item, TableLike, Value};

use crate::util::error::{collapse_whitespace, excerpt};

/// Added to the similarity of a key in the section where the unknown one was written. It is small,
/// so that it decides near-ties but a much closer key in another section still wins.
const SAME_SECTION_BONUS: f64 = 0.05;

/// What is wrong with a config file, and where.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ConfigParseError {
    line: usize,
    message: String,
}

/// Dotted keys, each with its value as TOML.
pub type RawConfigValues = BTreeMap<String, String>;

/// Looks up values by dotted key, in the file and then in the defaults. It records the keys, so
/// that any other key in the file can be rejected.
pub struct ConfigReader<'a> {
    file: Document<&'a str>,
    defaults: Document<&'a str>,
    /// The keys asked for so far. These are the valid ones, so there is no second list to keep.
    requested_keys: RefCell<BTreeSet<String>>,
}

/// A TOML value, with its name and source text for error messages.
#[derive(Clone)]
pub struct ConfigValue<'a> {
    name: String,
    node: TomlNode<'a>,
    source: &'a str,
}

/// `toml_edit` has one type for the entries of a table, and another for the elements of an array.
#[derive(Clone, Copy)]
enum TomlNode<'a> {
    Item(&'a Item),
    Element(&'a Value),
}

/// The number, from 1, of the line that holds the byte at `offset`.
fn line_at(source: &str, offset: usize) -> usize {
    1 + source
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}

fn parse(text: &str) -> Result<Document<&str>, ConfigParseError> {
    Document::parse(text).map_err(|error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        let written = text.lines().nth(line - 1).unwrap_or("");
        let message = if written.contains('\0') {
            "the file is not UTF-8 text; save it as UTF-8".to_owned()
        } else {
            format!(
                "`{}` is not valid TOML ({}); \
                 write each key once, as in `empty = 2.5` or `keys = \"wasd\"`",
                excerpt(written),
                error.message().trim()
            )
        };
        ConfigParseError { line, message }
    })
}

fn find_item<'a>(document: &'a Document<&str>, dotted_key: &str) -> Option<&'a Item> {
    dotted_key
        .split('.')
        .try_fold(document.as_item(), |table, part| table.get(part))
}

impl<'a> ConfigReader<'a> {
    /// Fails only if either text is not valid TOML.
    pub fn new(text: &'a str, defaults: &'a str) -> Result<Self, ConfigParseError> {
        Ok(Self {
            file: parse(text)?,
            defaults: parse(defaults)?,
            requested_keys: RefCell::default(),
        })
    }

    /// The value of a dotted key. Panics unless the key has a default.
    pub fn get(&self, key: &str) -> ConfigValue<'_> {
        self.optional(key)
            .expect("assets/defaults.toml gives a default")
    }

    /// The value of a dotted key. `None` if neither the file nor the defaults set it.
    pub fn optional(&self, key: &str) -> Option<ConfigValue<'_>> {
        self.requested_keys.borrow_mut().insert(key.to_owned());
        [&self.file, &self.defaults]
            .into_iter()
            .find_map(|document| {
                let item = find_item(document, key)?;
                Some(ConfigValue {
                    name: key.to_owned(),
                    node: TomlNode::Item(item),
                    source: document.raw(),
                })
            })
    }

    /// Converts the value of an [optional](Self::optional) key with `read`, if it is set.
    pub fn read_optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&ConfigValue) -> Result<T, ConfigParseError>,
    ) -> Result<Option<T>, ConfigParseError> {
        self.optional(key).as_ref().map(read).transpose()
    }

    /// Whether the file itself sets this dotted key.
    pub fn is_in_file(&self, key: &str) -> bool {
        find_item(&self.file, key).is_some()
    }

    /// The value, as TOML, of each key asked for so far that the file or the defaults set.
    pub fn values(&self) -> RawConfigValues {
        let value = |key: &String| {
            let item = find_item(&self.file, key).or(find_item(&self.defaults, key))?;
            Some((key.clone(), collapse_whitespace(&item.to_string())))
        };
        self.requested_keys
            .borrow()
            .iter()
            .filter_map(value)
            .collect()
    }

    /// Fails at the first key in the file that was never asked for. Call it after all the reads.
    pub fn reject_unknown_keys(&self) -> Result<(), ConfigParseError> {
        self.check_keys(self.file.as_table(), "")
    }

    /// Checks `table` and the tables in it. `prefix` is its dotted name with a final dot, or empty.
    fn check_keys(&self, table: &dyn TableLike, prefix: &str) -> Result<(), ConfigParseError> {
        let valid_keys = self.requested_keys.borrow();
        for (name, item) in table.iter() {
            let path = format!("{prefix}{name}");
            // A quoted name with a dot in it only looks like a dotted key.
            if valid_keys.contains(path.as_str()) && !name.contains('.') {
                continue;
            }
            let inner_prefix = format!("{path}.");
            let is_section_name = valid_keys.iter().any(|key| key.starts_with(&inner_prefix));
            let message = match item.as_table_like() {
                Some(section) if is_section_name => {
                    self.check_keys(section, &inner_prefix)?;
                    continue;
                }
                None if is_section_name => {
                    format!("`{path}` is a section; write [{path}] on a line of its own")
                }
                section => format!(
                    "unknown key `{}`; the nearest valid one is {}",
                    excerpt(&path),
                    suggest_key(&valid_keys, prefix, &excerpt(name), section.is_some())
                ),
            };
            let offset = table
                .key(name)
                .and_then(|key| key.span())
                .map_or(0, |span| span.start);
            return Err(ConfigParseError {
                line: line_at(self.file.raw(), offset),
                message,
            });
        }
        Ok(())
    }
}

/// Names the valid key that is most like `name`, for an error message. It searches all sections,
/// since a right key in the wrong one is as common as a typo. For a table it may name a section.
fn suggest_key(valid: &BTreeSet<String>, prefix: &str, name: &str, is_table: bool) -> String {
    let name = name.to_lowercase();
    let mut candidates = Vec::new();
    for path in valid {
        let (section, key) = path.split_once('.').unwrap_or(("", path));
        let suggestion = if section.is_empty() {
            format!("`{key}`")
        } else {
            format!("`{key}` under [{section}]")
        };
        let bonus = if section == prefix.trim_end_matches('.') {
            SAME_SECTION_BONUS
        } else {
            0.0
        };
        candidates.push((strsim::jaro_winkler(key, &name) + bonus, suggestion));
        if is_table {
            candidates.push((strsim::jaro_winkler(section, &name), format!("[{section}]")));
        }
    }
    candidates
        .into_iter()
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, suggestion)| suggestion)
        .unwrap_or_default()
}

impl<'a> ConfigValue<'a> {
    /// `None` for a table under a `[header]`, which TOML does not count as a value.
    fn value(&self) -> Option<&'a Value> {
        match self.node {
            TomlNode::Item(item) => item.as_value(),
            TomlNode::Element(value) => Some(value),
        }
    }

    /// An error that quotes the value, followed by `remedy`, which tells the user what to write.
    pub fn error(&self, remedy: impl Display) -> ConfigParseError {
        let span = match self.node {
            TomlNode::Item(item) => item.span(),
            TomlNode::Element(value) => value.span(),
        }
        .unwrap_or_default();
        let written = self
            .value()
            .map_or("a table", |_| &self.source[span.clone()]);
        let message = format!(
            "`{}` is {}; {remedy}",
            excerpt(&self.name),
            excerpt(written)
        );
        ConfigParseError {
            line: line_at(self.source, span.start),
            message,
        }
    }

    fn as_f64(&self) -> Option<f64> {
        match self.value()? {
            Value::Float(float) => Some(*float.value()),
            Value::Integer(integer) => Some(*integer.value() as f64),
            _ => None,
        }
    }

    /// An integer or a float within `range`.
    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64, ConfigParseError> {
        match self.as_f64() {
            Some(number) if range.contains(&number) => Ok(number),
            _ => Err(self.error(format!(
                "use a number from {} to {}",
                range.start(),
                range.end()
            ))),
        }
    }

    /// A whole number within `range`. It may be written as a float, such as `3.0`.
    pub fn integer<T: TryFrom<i64> + PartialOrd + Display>(
        &self,
        range: RangeInclusive<T>,
    ) -> Result<T, ConfigParseError> {
        let integer = self
            .as_f64()
            .filter(|number| number.fract() == 0.0)
            .and_then(|whole| T::try_from(whole as i64).ok());
        match integer {
            Some(integer) if range.contains(&integer) => Ok(integer),
            _ => Err(self.error(format!(
                "use a whole number from {} to {}",
                range.start(),
                range.end()
            ))),
        }
    }

    pub fn boolean(&self) -> Result<bool, ConfigParseError> {
        self.value()
            .and_then(Value::as_bool)
            .ok_or_else(|| self.error("use true or false, without quotes"))
    }

    /// A string, converted by `parse`. `expected` describes the valid strings, for the error.
    pub fn parse_str<T>(
        &self,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<T, ConfigParseError> {
        self.value()
            .and_then(Value::as_str)
            .and_then(parse)
            .ok_or_else(|| self.error(format!("use {expected}")))
    }

    /// A variant of `T`, by its name on the command line, in any letter case and with `_` for `-`.
    pub fn choice<T: VariantArray + Copy + Into<&'static str>>(
        &self,
    ) -> Result<T, ConfigParseError> {
        let names: Vec<String> = T::VARIANTS
            .iter()
            .map(|&variant| format!("{:?}", variant.into()))
            .collect();
        let expected = format!("one of {}", names.join(", "));
        self.parse_str(&expected, |text| {
            let name = text.trim().replace('_', "-");
            T::VARIANTS
                .iter()
                .copied()
                .find(|&variant| name.eq_ignore_ascii_case(variant.into()))
        })
    }

    /// A list of exactly `N` values, each converted by `read`.
    pub fn list<T, const N: usize>(
        &self,
        read: impl Fn(Self) -> Result<T, ConfigParseError>,
    ) -> Result<[T; N], ConfigParseError> {
        let error = || self.error(format!("use a list of {N} values in brackets"));
        let values = self.value().and_then(Value::as_array).ok_or_else(error)?;
        let read_element = |(index, value)| {
            read(Self {
                name: format!("{}[{index}]", self.name),
                node: TomlNode::Element(value),
                source: self.source,
            })
        };
        values
            .iter()
            .enumerate()
            .map(read_element)
            .collect::<Result<Vec<T>, _>>()?
            .try_into()
            .map_err(|_| error())
    }

    /// The entries of a table whose keys are data, such as tiles. They are not checked by
    /// [`ConfigReader::reject_unknown_keys`]. `example` shows such a table, for the error.
    pub fn entries(&self, example: &str) -> Result<Vec<(&'a str, Self)>, ConfigParseError> {
        let table = match self.node {
            TomlNode::Item(item) => item.as_table_like(),
            TomlNode::Element(_) => None,
        }
        .ok_or_else(|| self.error(format!("use a table such as {example}")))?;
        let entry = |(key, item)| {
            (
                key,
                Self {
                    name: format!("{}.{key}", self.name),
                    node: TomlNode::Item(item),
                    source: self.source,
                },
            )
        };
        Ok(table.iter().map(entry).collect())
    }
}
