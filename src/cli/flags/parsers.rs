//! Parsers for flags that take a number in a range, or the name of an enum's variant.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::{EnumMessage, VariantArray};

/// What --minutes accepts.
pub const MINUTES_RANGE: RangeInclusive<f64> = 0.001..=100_000.0;
/// What --games accepts.
pub const GAMES_RANGE: RangeInclusive<u32> = 1..=1_000_000;

/// A parser for a number within `range`. It refuses NaN too.
pub fn range_parser<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Clone,
{
    move |text| match text.trim().parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => Err(format!(
            "use a number from {} to {}",
            range.start(),
            range.end()
        )),
    }
}

/// An enum whose variants have names.
pub trait NamedVariants: VariantArray + Copy + Into<&'static str> + Send + Sync {}

impl<T: VariantArray + Copy + Into<&'static str> + Send + Sync> NamedVariants for T {}

/// A parser for the name of a variant. `--help` lists the names.
pub fn choice_parser<T: NamedVariants>() -> impl TypedValueParser<Value = T> {
    parser_with_help(|_| None)
}

/// Like [`choice_parser`], but `--help` also shows each variant's doc comment.
pub fn documented_choice_parser<T: NamedVariants + EnumMessage>() -> impl TypedValueParser<Value = T>
{
    parser_with_help(T::get_documentation)
}

fn parser_with_help<T: NamedVariants>(
    help: fn(&T) -> Option<&'static str>,
) -> impl TypedValueParser<Value = T> {
    let possible_value = |variant: &T| PossibleValue::new((*variant).into()).help(help(variant));
    PossibleValuesParser::new(T::VARIANTS.iter().map(possible_value)).map(|name| {
        let variant = T::VARIANTS
            .iter()
            .find(|&&variant| name.eq_ignore_ascii_case(variant.into()));
        *variant.expect("clap has checked the name")
    })
}
