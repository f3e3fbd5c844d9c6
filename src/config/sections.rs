//! The keys of each section, with their ranges.

use std::{collections::BTreeMap, num::NonZeroUsize, time::Duration};

use super::{
    KeySet, PlaySettings,
    reader::{ConfigParseError, ConfigReader},
};
use crate::{
    desktop::{FunctionKey, Key},
    engine::{
        eval::{self, HeuristicWeights},
        search::{self, SearchEffort},
    },
    game::{SpawnOdds, Tile},
};

fn read_weight(reader: &ConfigReader, key: &str) -> Result<f32, ConfigParseError> {
    Ok(reader
        .get(key)
        .number(0.0..=HeuristicWeights::MAX_MAGNITUDE)? as f32)
}

/// A file that sets a weight and names no evaluator is meant for the heuristic.
fn read_evaluator(reader: &ConfigReader) -> Result<eval::EvaluatorChoice, ConfigParseError> {
    const KEY: &str = "search.evaluator";
    let choice = reader.get(KEY).choice()?;
    let is_implied = reader.is_in_file("heuristic") && !reader.is_in_file(KEY);
    Ok(if is_implied {
        eval::EvaluatorChoice::Named(eval::HEURISTIC)
    } else {
        choice
    })
}

pub fn read_search(reader: &ConfigReader) -> Result<search::SearchSettings, ConfigParseError> {
    let move_time = reader
        .get("search.move_time_ms")
        .number(search::SearchSettings::MOVE_TIME_RANGE_MS)?;
    let strategy: search::StrategyKind = reader.get("search.strategy").choice()?;
    let weight = |key| read_weight(reader, key);
    let model = reader.optional("search.model");
    Ok(search::SearchSettings {
        strategy,
        evaluator: read_evaluator(reader)?,
        model: model
            .map(|path| path.parse_str("a path in quotes", |path| Some(path.into())))
            .transpose()?,
        tables: reader.get("search.tables").boolean()?,
        effort: match reader
            .get("search.depth")
            .integer(0..=strategy.max_depth())?
        {
            0 => SearchEffort::MeanTime(Duration::from_secs_f64(move_time / 1e3)),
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
            weight("weighted_random.up")?,
            weight("weighted_random.right")?,
            weight("weighted_random.down")?,
            weight("weighted_random.left")?,
        ],
    })
}

pub fn read_heuristic(reader: &ConfigReader) -> Result<HeuristicWeights, ConfigParseError> {
    const HOME: &str = "heuristic.home";
    let grid = reader.get("heuristic.position_grid");
    let grid = grid.list(|row| {
        row.list(|cell| {
            Ok(
                cell.number(-HeuristicWeights::MAX_MAGNITUDE..=HeuristicWeights::MAX_MAGNITUDE)?
                    as f32,
            )
        })
    })?;
    let home = reader.get(HOME).choice()?;
    // A file that names no home leaves the choice to its grid.
    let mut weights = HeuristicWeights::new(grid, reader.is_in_file(HOME).then_some(home));
    for (name, value) in weights.named_mut() {
        *value = read_weight(reader, &format!("heuristic.{name}"))?;
    }
    Ok(weights)
}

pub fn read_spawns(reader: &ConfigReader) -> Result<SpawnOdds, ConfigParseError> {
    let setting = reader.get("game.spawns");
    let mut weights = BTreeMap::new();
    for (key, chance) in setting.entries("{ 2 = 90, 4 = 10 }")? {
        let tile = key
            .parse::<Tile>()
            .ok()
            .filter(|&tile| tile <= SpawnOdds::MAX_TILE);
        let remedy = || {
            chance.error(format!(
                "its key must be a power of two from 2 to {}",
                SpawnOdds::MAX_TILE
            ))
        };
        weights.insert(tile.ok_or_else(remedy)?, chance.number(0.0..=100.0)?);
    }
    let total: f64 = weights.values().sum();
    let is_whole = [1.0, 100.0]
        .iter()
        .any(|whole| (total / whole - 1.0).abs() < 0.011);
    let remedy = || {
        setting.error(format!(
            "the chances add up to {total:.2}, so change them to make 100 (or 1)"
        ))
    };
    SpawnOdds::from_weights(weights)
        .filter(|_| is_whole)
        .ok_or_else(remedy)
}

pub fn read_play(reader: &ConfigReader) -> Result<PlaySettings, ConfigParseError> {
    let millis = |ms: f64| Duration::from_secs_f64(ms / 1e3);
    let place = |key| {
        reader
            .optional(key)
            .map(|place| place.list(|share| Ok(share.number(-3.0..=4.0)? as f32)))
            .transpose()
    };
    let keys = |text: &str| match text.trim().to_lowercase().as_str() {
        "auto" => Some(None),
        "arrows" => Some(Some(KeySet::Arrows)),
        "wasd" => Some(Some(KeySet::Wasd)),
        _ => None,
    };
    let key = |text: &str| match text.to_lowercase().as_bytes() {
        b"" => Some(None),
        b"enter" => Some(Some(Key::Enter)),
        b"space" | b" " => Some(Some(Key::Character(' '))),
        &[letter] if letter.is_ascii_alphanumeric() => Some(Some(Key::Character(letter.into()))),
        _ => None,
    };
    let hotkey = |text: &str| {
        if text.is_empty() {
            Some(None)
        } else {
            FunctionKey::from_name(text).map(Some)
        }
    };
    let give_up_s = reader
        .optional("play.give_up_s")
        .map(|time| time.number(1.0..=1e6))
        .transpose()?;
    Ok(PlaySettings {
        learn_spawns: reader.get("game.learn_spawns").boolean()?,
        input: reader.get("game.input").choice()?,
        keys: reader
            .get("game.keys")
            .parse_str(r#""auto", "arrows" or "wasd""#, keys)?,
        restart_key: reader
            .get("game.restart_key")
            .parse_str(r#"one letter or digit, "space", "enter" or """#, key)?,
        animation: reader
            .optional("game.animation_ms")
            .map(|time| time.number(0.0..=5000.0))
            .transpose()?
            .map(millis),
        drops_keys: reader
            .optional("game.drops_keys")
            .map(|drops| drops.boolean())
            .transpose()?,
        continue_at: place("game.continue_at")?,
        restart_at: place("game.restart_at")?,
        pace: reader.get("play.pace").choice()?,
        turbo_risk: reader.get("play.turbo_risk").number(0.0..=1.0)?,
        delay: millis(
            reader
                .get("play.delay_ms")
                .number(PlaySettings::DELAY_RANGE_MS)?,
        ),
        patience: Duration::from_secs_f64(reader.get("play.patience_s").number(1.0..=3600.0)?),
        give_up_after: give_up_s.map(Duration::from_secs_f64),
        hotkey: reader
            .get("play.hotkey")
            .parse_str(r#"one of "F1" to "F12", or "" for none"#, hotkey)?,
    })
}
