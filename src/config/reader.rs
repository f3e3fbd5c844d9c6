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

/// What is wrong with a config file, and where.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ConfigParseError {
    line: usize,
    message: String,
}

/// Dotted keys, each with its value as TOML.
pub type RawConfigValues = BTreeMap<String, String>;

/// Gives values by key, and remembers the keys, so that any other can be refused.
pub struct ConfigReader<'a> {
    file: Document<&'a str>,
    defaults: Document<&'a str>,
    /// The keys asked for so far. These are the valid ones, so there is no second list to keep.
    requested_keys: RefCell<BTreeSet<String>>,
}

/// A value with what an error needs to say about it.
#[derive(Clone)]
pub struct ConfigValue<'a> {
    name: String,
    item: TomlNode<'a>,
    source: &'a str,
}

#[derive(Clone, Copy)]
enum TomlNode<'a> {
    Item(&'a Item),
    Element(&'a Value),
}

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
        let message = match written.contains('\0') {
            true => "the file is not UTF-8 text; save it as UTF-8".to_owned(),
            false => format!(
                "`{}` is not valid TOML ({}); write each key once, as in `empty = 2.5` or `keys = \"wasd\"`",
                excerpt(written),
                error.message().trim()
            ),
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
    pub fn new(text: &'a str, defaults: &'a str) -> Result<Self, ConfigParseError> {
        Ok(Self {
            file: parse(text)?,
            defaults: parse(defaults)?,
            requested_keys: RefCell::default(),
        })
    }

    /// A dotted key that has a default.
    pub fn get(&self, key: &str) -> ConfigValue<'_> {
        self.optional(key)
            .expect("assets/defaults.toml gives a default")
    }

    pub fn optional(&self, key: &str) -> Option<ConfigValue<'_>> {
        self.requested_keys.borrow_mut().insert(key.to_owned());
        [&self.file, &self.defaults]
            .into_iter()
            .find_map(|document| {
                let item = find_item(document, key)?;
                Some(ConfigValue {
                    name: key.to_owned(),
                    item: TomlNode::Item(item),
                    source: document.raw(),
                })
            })
    }

    /// Whether the file itself sets this dotted key, or any key in the section of this name.
    pub fn is_in_file(&self, key: &str) -> bool {
        find_item(&self.file, key).is_some_and(|item| {
            item.as_table_like()
                .is_none_or(|section| !section.is_empty())
        })
    }

    /// Of the keys asked for so far, those that the file or the defaults set.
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

    /// Refuses the first key that nobody asked for.
    pub fn reject_unknown_keys(&self) -> Result<(), ConfigParseError> {
        self.check_keys(self.file.as_table(), "")
    }

    fn check_keys(&self, table: &dyn TableLike, prefix: &str) -> Result<(), ConfigParseError> {
        let asked = self.requested_keys.borrow();
        for (name, item) in table.iter() {
            let path = format!("{prefix}{name}");
            if asked.contains(path.as_str()) && !name.contains('.') {
                continue;
            }
            let inner = format!("{path}.");
            let message = match (
                asked.iter().any(|key| key.starts_with(&inner)),
                item.as_table_like(),
            ) {
                (true, Some(section)) => {
                    self.check_keys(section, &inner)?;
                    continue;
                }
                (true, None) => {
                    format!("`{path}` is a section; write [{path}] on a line of its own")
                }
                (false, section) => {
                    let nearest = suggest_key(&asked, prefix, &excerpt(name), section.is_some());
                    format!(
                        "unknown key `{}`; the nearest valid one is {nearest}",
                        excerpt(&path)
                    )
                }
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

/// The valid key most like `name`, in any section, since a right key in the wrong one is as
/// common as a typo.
fn suggest_key(valid: &BTreeSet<String>, prefix: &str, name: &str, is_table: bool) -> String {
    let name = name.to_lowercase();
    let candidates = valid.iter().flat_map(|path| {
        let (section, key) = path.split_once('.').unwrap_or(("", path));
        let advice = if section.is_empty() {
            format!("`{key}`")
        } else {
            format!("`{key}` under [{section}]")
        };
        let home_bonus = if section == prefix.trim_end_matches('.') {
            0.05
        } else {
            0.0
        };
        let as_section =
            is_table.then(|| (strsim::jaro_winkler(section, &name), format!("[{section}]")));
        [(strsim::jaro_winkler(key, &name) + home_bonus, advice)]
            .into_iter()
            .chain(as_section)
    });
    candidates
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, advice)| advice)
        .unwrap_or_default()
}

impl<'a> ConfigValue<'a> {
    fn value(&self) -> Option<&'a Value> {
        match self.item {
            TomlNode::Item(item) => item.as_value(),
            TomlNode::Element(value) => Some(value),
        }
    }

    /// An error that quotes the value and says what would do instead.
    pub fn error(&self, remedy: impl Display) -> ConfigParseError {
        let span = match self.item {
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
        self.value().and_then(|value| {
            value
                .as_float()
                .or(value.as_integer().map(|whole| whole as f64))
        })
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64, ConfigParseError> {
        let remedy = || {
            self.error(format!(
                "use a number from {} to {}",
                range.start(),
                range.end()
            ))
        };
        self.as_f64()
            .filter(|number| range.contains(number))
            .ok_or_else(remedy)
    }

    pub fn integer<T: TryFrom<i64> + PartialOrd + Display>(
        &self,
        range: RangeInclusive<T>,
    ) -> Result<T, ConfigParseError> {
        let remedy = || {
            self.error(format!(
                "use a whole number from {} to {}",
                range.start(),
                range.end()
            ))
        };
        let whole = self.as_f64().filter(|number| number.fract() == 0.0);
        whole
            .and_then(|whole| T::try_from(whole as i64).ok())
            .filter(|whole| range.contains(whole))
            .ok_or_else(remedy)
    }

    pub fn boolean(&self) -> Result<bool, ConfigParseError> {
        self.value()
            .and_then(Value::as_bool)
            .ok_or_else(|| self.error("use true or false, without quotes"))
    }

    /// A string that `parse` accepts; `expected` describes such strings.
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

    /// A value by its name on the command line, in any letter case.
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

    /// A list of exactly `N` values.
    pub fn list<T, const N: usize>(
        &self,
        read: impl Fn(Self) -> Result<T, ConfigParseError>,
    ) -> Result<[T; N], ConfigParseError> {
        let remedy = || self.error(format!("use a list of {N} values in brackets"));
        let values = self.value().and_then(Value::as_array).ok_or_else(remedy)?;
        let element = |(index, value)| {
            read(Self {
                name: format!("{}[{index}]", self.name),
                item: TomlNode::Element(value),
                source: self.source,
            })
        };
        values
            .iter()
            .enumerate()
            .map(element)
            .collect::<Result<Vec<T>, _>>()?
            .try_into()
            .map_err(|_| remedy())
    }

    /// The entries of a table whose keys are data.
    pub fn entries(&self, example: &str) -> Result<Vec<(&'a str, Self)>, ConfigParseError> {
        let table = match self.item {
            TomlNode::Item(item) => item.as_table_like(),
            TomlNode::Element(_) => None,
        };
        let table = table.ok_or_else(|| self.error(format!("use a table such as {example}")))?;
        let entry = |(key, item)| {
            (
                key,
                Self {
                    name: format!("{}.{key}", self.name),
                    item: TomlNode::Item(item),
                    source: self.source,
                },
            )
        };
        Ok(table.iter().map(entry).collect())
    }
}
