//! Reads each section of config.toml into its settings type. Every key is named here, beside its
//! valid range, except those of `[calibration]`.

use std::{collections::BTreeMap, num::NonZeroUsize, ops::RangeInclusive, time::Duration};

use super::{
    KeySet, PlaySettings,
    reader::{ConfigParseError, ConfigReader, ConfigValue},
};
use crate::{
    desktop::{FunctionKey, Key},
    engine::{
        eval::HeuristicWeights,
        search::{self, SearchEffort},
    },
    game::{SpawnOdds, Tile},
};

/// How far the spawn chances may miss 100 (or 1), as a fraction. It lets 33, 33 and 33 pass.
const SPAWN_TOTAL_TOLERANCE: f64 = 0.011;
/// Where a click may be, in board sizes from its top left corner: up to three beyond any side.
const CLICK_POSITION_RANGE: RangeInclusive<f64> = -3.0..=4.0;

fn from_millis(ms: f64) -> Duration {
    Duration::from_secs_f64(ms / 1e3)
}

fn read_weight(reader: &ConfigReader, key: &str) -> Result<f32, ConfigParseError> {
    Ok(reader
        .get(key)
        .number(0.0..=HeuristicWeights::MAX_MAGNITUDE)? as f32)
}

/// Reads `[search]`, `[rollout]` and `[weighted_random]`.
pub fn read_search(reader: &ConfigReader) -> Result<search::SearchSettings, ConfigParseError> {
    let move_time_ms = reader
        .get("search.move_time_ms")
        .number(search::SearchSettings::MOVE_TIME_RANGE_MS)?;
    let strategy: search::StrategyKind = reader.get("search.strategy").choice()?;
    Ok(search::SearchSettings {
        strategy,
        evaluator: reader.get("search.evaluator").choice()?,
        allowed_risk: reader.get("search.allowed_risk").number(0.0..=1.0)? as f32,
        model: reader.read_optional("search.model", |value| {
            value.parse_str("a path in quotes", |path| Some(path.into()))
        })?,
        tables: reader.get("search.tables").boolean()?,
        effort: match reader
            .get("search.depth")
            .integer(0..=strategy.max_depth())?
        {
            0 => SearchEffort::MeanTime(from_millis(move_time_ms)),
            depth => SearchEffort::Depth(depth),
        },
        threads: NonZeroUsize::new(
            reader
                .get("search.threads")
                .integer(search::SearchSettings::THREAD_RANGE)?,
        ),
        any_corner: reader.get("search.any_corner").boolean()?,
        prune_below: reader.get("search.prune_below").number(0.0..=1.0)?,
        prune_margin: reader.get("search.prune_margin").number(0.0..=1e30)? as f32,
        rollout: search::RolloutSettings {
            goal: reader.get("rollout.goal").choice()?,
            tries: reader.get("rollout.tries").integer(1..=100_000)?,
        },
        direction_weights: [
            read_weight(reader, "weighted_random.up")?,
            read_weight(reader, "weighted_random.right")?,
            read_weight(reader, "weighted_random.down")?,
            read_weight(reader, "weighted_random.left")?,
        ],
    })
}

/// Reads `[heuristic]`.
pub fn read_heuristic(reader: &ConfigReader) -> Result<HeuristicWeights, ConfigParseError> {
    const HOME: &str = "heuristic.home";
    const LIMIT: f64 = HeuristicWeights::MAX_MAGNITUDE;
    let grid = reader
        .get("heuristic.position_grid")
        .list(|row| row.list(|cell| Ok(cell.number(-LIMIT..=LIMIT)? as f32)))?;
    let home = reader.get(HOME).choice()?;
    // If the file names no home corner, its grid decides.
    let mut weights = HeuristicWeights::new(grid, reader.is_in_file(HOME).then_some(home));
    for (name, value) in weights.named_mut() {
        *value = read_weight(reader, &format!("heuristic.{name}"))?;
    }
    Ok(weights)
}

/// Reads `game.spawns`, whose chances are all percentages or all fractions.
pub fn read_spawns(reader: &ConfigReader) -> Result<SpawnOdds, ConfigParseError> {
    let spawns = reader.get("game.spawns");
    let mut weights = BTreeMap::new();
    for (key, chance) in spawns.entries("{ 2 = 90, 4 = 10 }")? {
        match key.parse::<Tile>() {
            Ok(tile) if tile <= SpawnOdds::MAX_TILE => {
                weights.insert(tile, chance.number(0.0..=100.0)?);
            }
            _ => {
                return Err(chance.error(format!(
                    "its key must be a power of two from 2 to {}",
                    SpawnOdds::MAX_TILE
                )));
            }
        }
    }
    let total: f64 = weights.values().sum();
    let adds_up = [1.0, 100.0]
        .iter()
        .any(|whole| (total / whole - 1.0).abs() < SPAWN_TOTAL_TOLERANCE);
    match SpawnOdds::from_weights(weights) {
        Some(odds) if adds_up => Ok(odds),
        _ => Err(spawns.error(format!(
            "the chances add up to {total:.2}, so change them to make 100 (or 1)"
        ))),
    }
}

/// Reads `[play]`, and all of `[game]` but the spawns.
pub fn read_play(reader: &ConfigReader) -> Result<PlaySettings, ConfigParseError> {
    let give_up_s = reader.read_optional("play.give_up_s", |value| value.number(1.0..=1e6))?;
    Ok(PlaySettings {
        learn_spawns: reader.get("game.learn_spawns").boolean()?,
        input: reader.get("game.input").choice()?,
        keys: read_key_set(&reader.get("game.keys"))?,
        restart_key: read_restart_key(&reader.get("game.restart_key"))?,
        animation: reader
            .read_optional("game.animation_ms", |value| value.number(0.0..=5000.0))?
            .map(from_millis),
        drops_keys: reader.read_optional("game.drops_keys", |value| value.boolean())?,
        continue_at: reader.read_optional("game.continue_at", read_click_position)?,
        restart_at: reader.read_optional("game.restart_at", read_click_position)?,
        pace: reader.get("play.pace").choice()?,
        turbo_risk: reader.get("play.turbo_risk").number(0.0..=1.0)?,
        delay: from_millis(
            reader
                .get("play.delay_ms")
                .number(PlaySettings::DELAY_RANGE_MS)?,
        ),
        patience: Duration::from_secs_f64(reader.get("play.patience_s").number(1.0..=3600.0)?),
        give_up_after: give_up_s.map(Duration::from_secs_f64),
        hotkey: read_hotkey(&reader.get("play.hotkey"))?,
    })
}

fn read_click_position(value: &ConfigValue) -> Result<[f32; 2], ConfigParseError> {
    value.list(|coordinate| Ok(coordinate.number(CLICK_POSITION_RANGE)? as f32))
}

/// `None` for "auto".
fn read_key_set(value: &ConfigValue) -> Result<Option<KeySet>, ConfigParseError> {
    value.parse_str(r#""auto", "arrows" or "wasd""#, |text| {
        match text.trim().to_lowercase().as_str() {
            "auto" => Some(None),
            "arrows" => Some(Some(KeySet::Arrows)),
            "wasd" => Some(Some(KeySet::Wasd)),
            _ => None,
        }
    })
}

/// `None` for the empty string.
fn read_restart_key(value: &ConfigValue) -> Result<Option<Key>, ConfigParseError> {
    const EXPECTED: &str = r#"one letter or digit, "space", "enter" or """#;
    value.parse_str(EXPECTED, |text| match text.to_lowercase().as_bytes() {
        b"" => Some(None),
        b"enter" => Some(Some(Key::Enter)),
        b"space" | b" " => Some(Some(Key::Character(' '))),
        &[letter] if letter.is_ascii_alphanumeric() => Some(Some(Key::Character(letter.into()))),
        _ => None,
    })
}

/// `None` for the empty string.
fn read_hotkey(value: &ConfigValue) -> Result<Option<FunctionKey>, ConfigParseError> {
    value.parse_str(r#"one of "F1" to "F12", or "" for none"#, |text| {
        if text.is_empty() {
            Some(None)
        } else {
            FunctionKey::from_name(text).map(Some)
        }
    })
}
