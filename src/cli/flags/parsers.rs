//! Parsers for flags that take a number in a range, or the name of an enum's variant.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::{EnumMessage, VariantArray};

pub const MINUTES_RANGE: RangeInclusive<f64> = 0.001..=100_000.0;
pub const GAMES_RANGE: RangeInclusive<u32> = 1..=1_000_000;

/// A parser for a number within `range`. It refuses NaN too.
pub fn range_parser<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Clone,
{
    move |text| {
        let number = text
            .trim()
            .parse()
            .ok()
            .filter(|number| range.contains(number));
        number.ok_or_else(|| format!("use a number from {} to {}", range.start(), range.end()))
    }
}

/// An enum whose variants have names.
pub trait Choice: VariantArray + Copy + Into<&'static str> + Send + Sync {}

impl<T: VariantArray + Copy + Into<&'static str> + Send + Sync> Choice for T {}

/// Lists the names in `--help`.
pub fn choice_parser<T: Choice>() -> impl TypedValueParser<Value = T> {
    parser_with_help(|_| None)
}

/// Lists the names in `--help`, each with its variant's doc comment.
pub fn documented_choice_parser<T: Choice + EnumMessage>() -> impl TypedValueParser<Value = T> {
    parser_with_help(T::get_documentation)
}

fn parser_with_help<T: Choice>(
    help: fn(&T) -> Option<&'static str>,
) -> impl TypedValueParser<Value = T> {
    let possible_value = |variant: &T| PossibleValue::new((*variant).into()).help(help(variant));
    PossibleValuesParser::new(T::VARIANTS.iter().map(possible_value)).map(|name| {
        let named = T::VARIANTS
            .iter()
            .find(|&&variant| name.eq_ignore_ascii_case(variant.into()));
        *named.expect("clap has checked the name")
    })
}
