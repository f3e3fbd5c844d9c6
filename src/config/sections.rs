//! The keys of each section, with their ranges.

use std::{collections::BTreeMap, num::NonZeroUsize, time::Duration};

use super::reader::{Mistake, Reader};
use crate::{
    bot::{self, KeySet},
    desktop::{FunctionKey, Key},
    eval::{self, HeuristicWeights},
    game::{SpawnOdds, Tile},
    search::{self, SearchEffort},
};

fn weight(reader: &Reader, key: &str) -> Result<f32, Mistake> {
    Ok(reader.get(key).number(0.0..=HeuristicWeights::MAX_MAGNITUDE)? as f32)
}

/// A file that sets a weight and names no evaluator is meant for the heuristic.
fn evaluator(reader: &Reader) -> Result<eval::EvaluatorChoice, Mistake> {
    const KEY: &str = "search.evaluator";
    let choice = reader.get(KEY).choice()?;
    let is_implied = reader.is_in_file("heuristic") && !reader.is_in_file(KEY);
    Ok(if is_implied { eval::EvaluatorChoice::Named(eval::HEURISTIC) } else { choice })
}

pub fn search(reader: &Reader) -> Result<search::SearchSettings, Mistake> {
    let move_time = reader.get("search.move_time_ms").number(search::SearchSettings::MOVE_TIME_RANGE_MS)?;
    let strategy: search::StrategyKind = reader.get("search.strategy").choice()?;
    let weight = |key| weight(reader, key);
    let model = reader.optional("search.model");
    Ok(search::SearchSettings {
        strategy,
        evaluator: evaluator(reader)?,
        model: model.map(|path| path.text("a path in quotes", |path| Some(path.into()))).transpose()?,
        tables: reader.get("search.tables").flag()?,
        effort: match reader.get("search.depth").whole(0..=strategy.max_depth())? {
            0 => SearchEffort::MeanTime(Duration::from_secs_f64(move_time / 1e3)),
            depth => SearchEffort::Depth(depth),
        },
        threads: NonZeroUsize::new(reader.get("search.threads").whole(search::SearchSettings::THREAD_RANGE)?),
        any_corner: reader.get("search.any_corner").flag()?,
        prune_below: reader.get("search.prune_below").number(0.0..=1.0)?,
        prune_margin: reader.get("search.prune_margin").number(0.0..=1e30)? as f32,
        rollout: search::RolloutSettings {
            goal: reader.get("rollout.goal").choice()?,
            tries: reader.get("rollout.tries").whole(1..=100_000)?,
        },
        direction_weights: [
            weight("weighted_random.up")?,
            weight("weighted_random.right")?,
            weight("weighted_random.down")?,
            weight("weighted_random.left")?,
        ],
    })
}

pub fn heuristic(reader: &Reader) -> Result<HeuristicWeights, Mistake> {
    const HOME: &str = "heuristic.home";
    let grid = reader.get("heuristic.position_grid");
    let grid = grid.list(|row| {
        row.list(|cell| Ok(cell.number(-HeuristicWeights::MAX_MAGNITUDE..=HeuristicWeights::MAX_MAGNITUDE)? as f32))
    })?;
    let home = reader.get(HOME).choice()?;
    // A file that names no home leaves the choice to its grid.
    let mut weights = HeuristicWeights::new(grid, reader.is_in_file(HOME).then_some(home));
    for (name, value) in weights.named_mut() {
        *value = weight(reader, &format!("heuristic.{name}"))?;
    }
    Ok(weights)
}

pub fn spawns(reader: &Reader) -> Result<SpawnOdds, Mistake> {
    let setting = reader.get("game.spawns");
    let mut weights = BTreeMap::new();
    for (key, chance) in setting.entries("{ 2 = 90, 4 = 10 }")? {
        let tile = key.parse::<Tile>().ok().filter(|&tile| tile <= SpawnOdds::MAX_TILE);
        let remedy = || chance.refuse(format!("its key must be a power of two from 2 to {}", SpawnOdds::MAX_TILE));
        weights.insert(tile.ok_or_else(remedy)?, chance.number(0.0..=100.0)?);
    }
    let total: f64 = weights.values().sum();
    let is_whole = [1.0, 100.0].iter().any(|whole| (total / whole - 1.0).abs() < 0.011);
    let remedy = || setting.refuse(format!("the chances add up to {total:.2}, so change them to make 100 (or 1)"));
    SpawnOdds::from_weights(weights).filter(|_| is_whole).ok_or_else(remedy)
}

pub fn play(reader: &Reader) -> Result<bot::Settings, Mistake> {
    let millis = |ms: f64| Duration::from_secs_f64(ms / 1e3);
    let place =
        |key| reader.optional(key).map(|place| place.list(|share| Ok(share.number(-3.0..=4.0)? as f32))).transpose();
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
    let hotkey = |text: &str| if text.is_empty() { Some(None) } else { FunctionKey::from_name(text).map(Some) };
    let give_up_s = reader.optional("play.give_up_s").map(|time| time.number(1.0..=1e6)).transpose()?;
    Ok(bot::Settings {
        learn_spawns: reader.get("game.learn_spawns").flag()?,
        input: reader.get("game.input").choice()?,
        keys: reader.get("game.keys").text(r#""auto", "arrows" or "wasd""#, keys)?,
        restart_key: reader.get("game.restart_key").text(r#"one letter or digit, "space", "enter" or """#, key)?,
        animation: reader.optional("game.animation_ms").map(|time| time.number(0.0..=5000.0)).transpose()?.map(millis),
        drops_keys: reader.optional("game.drops_keys").map(|drops| drops.flag()).transpose()?,
        continue_at: place("game.continue_at")?,
        restart_at: place("game.restart_at")?,
        pace: reader.get("play.pace").choice()?,
        turbo_risk: reader.get("play.turbo_risk").number(0.0..=1.0)?,
        delay: millis(reader.get("play.delay_ms").number(bot::Settings::DELAYS_MS)?),
        patience: Duration::from_secs_f64(reader.get("play.patience_s").number(1.0..=3600.0)?),
        give_up_after: give_up_s.map(Duration::from_secs_f64),
        hotkey: reader.get("play.hotkey").text(r#"one of "F1" to "F12", or "" for none"#, hotkey)?,
    })
}
