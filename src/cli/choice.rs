//! Parsers for flags that take the name of an enum's variant.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::{EnumMessage, VariantArray};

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
