//! Reading a JSON file whose object gives its format's version in the field `version`.

use anyhow::{Result, ensure};
use serde::{Deserialize, de::DeserializeOwned};

/// What every version of such a file has.
#[derive(Deserialize)]
struct VersionField {
    version: u32,
}

/// Parses `text` as a `T`. Fails if it is damaged, or if its version is above `latest_version`.
/// The version is checked first, since a later one may have other fields.
pub fn parse<T: DeserializeOwned>(text: &str, latest_version: u32) -> Result<T> {
    let VersionField { version } = serde_json::from_str(text)?;
    ensure!(
        version <= latest_version,
        "its version is {version}, which needs a newer bot2048"
    );
    Ok(serde_json::from_str(text)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Deserialize)]
    struct Contents {
        moves: u32,
    }

    #[test]
    fn a_later_version_is_named_as_the_cause_whatever_its_other_fields() {
        let current: Contents = parse(r#"{"version": 1, "moves": 7}"#, 1).unwrap();
        assert_eq!(current.moves, 7);
        let error = |text| parse::<Contents>(text, 1).unwrap_err().to_string();
        assert_eq!(
            error(r#"{"version": 2, "moves": []}"#),
            "its version is 2, which needs a newer bot2048"
        );
        assert!(error(r#"{"version": 1}"#).contains("moves"));
        assert!(error(r#"{"moves": 7}"#).contains("version"));
    }
}
