use proptest::prelude::*;
use strum::VariantArray;

use super::*;
use crate::{
    engine::search::SearchEffort,
    game::Tile,
    vision::{Palette, Rect, TileAppearance},
};

fn parse_error(text: &str) -> String {
    Config::parse(text).unwrap_err().to_string()
}

#[test]
fn a_partial_file_changes_only_what_it_names() {
    let mut expected = Config::default();
    expected.heuristic["empty"] = 5.0;
    expected.search.effort = SearchEffort::Depth(3);
    for text in [
        "[heuristic]\nempty = 5\n[search]\ndepth = 3",
        "heuristic.empty = 5.0\r\nsearch = { depth = 3.0 }\r\n",
    ] {
        assert_eq!(Config::parse(text).unwrap(), expected);
    }
}

#[test]
fn only_the_strategy_and_the_evaluator_decide_whether_there_is_a_veto() {
    for (text, evaluator, has_veto) in [
        ("", "risk", true),
        ("heuristic.empty = 5", "risk", true),
        (
            "search.evaluator = 'risk'\nheuristic.empty = 5",
            "risk",
            false,
        ),
        ("search.evaluator = 'heuristic'", "heuristic", false),
        ("search.strategy = 'minimax'", "heuristic", false),
        (
            "search.evaluator = 'mlp'\nheuristic.empty = 5",
            "mlp",
            false,
        ),
    ] {
        let config = Config::parse(text).unwrap();
        assert_eq!(
            (config.evaluator().name, config.has_veto()),
            (evaluator, has_veto),
            "{text}"
        );
    }
}

#[test]
fn the_shipped_file_and_its_commented_keys_are_valid() {
    assert_eq!(Config::parse(DEFAULTS).unwrap(), Config::default());
    let uncommented = DEFAULTS.lines().map(|line| {
        if line.contains(" = ") {
            line.trim_start_matches("# ")
        } else {
            line
        }
    });
    assert_ne!(
        Config::parse(&uncommented.collect::<Vec<_>>().join("\n")).unwrap(),
        Config::default()
    );
}

#[test]
fn the_manual_lists_exactly_the_keys_of_the_defaults() {
    let manual = include_str!("../../docs/config.md");
    for (key, _) in DEFAULTS
        .lines()
        .filter_map(|line| line.trim_start_matches("# ").split_once(" = "))
    {
        assert!(
            manual.contains(&format!("`{key}`")),
            "docs/config.md lacks {key}"
        );
    }
    for (key, _) in manual
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split_once('`'))
    {
        assert!(
            DEFAULTS.contains(&format!("{key} = ")),
            "assets/defaults.toml lacks {key}"
        );
    }
}

#[test]
fn every_preset_loads_by_its_name_and_changes_something() {
    for (name, _) in presets::PRESETS {
        assert_ne!(
            Config::load(Path::new(&name.to_uppercase())).unwrap(),
            Config::default()
        );
        assert!(!Config::load(Path::new(name)).unwrap().has_veto(), "{name}");
    }
    assert_eq!(
        Config::load(Path::new("default")).unwrap(),
        Config::default()
    );
    assert!(
        Config::load(Path::new("conrer"))
            .unwrap_err()
            .to_string()
            .contains("corner")
    );
}

#[test]
fn home_mirrors_the_grid_and_a_file_without_it_takes_it_from_the_grid() {
    let weights = |text: &str| {
        Config::parse(&format!("[heuristic]\n{text}"))
            .unwrap()
            .heuristic
    };
    let top_left = "position_grid = [[9, 5, 0, 0], [3, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 1]]";
    let bottom_right = "position_grid = [[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 3], [0, 0, 5, 9]]";
    assert_eq!(
        weights(&format!("home = 'Bottom_Right'\n{top_left}")),
        weights(bottom_right)
    );
    assert_eq!(
        weights(&format!("home = 'top-left'\n{bottom_right}")),
        weights(top_left)
    );
    assert_ne!(weights(bottom_right), weights(top_left));
}

#[test]
fn spawns_are_percentages_or_fractions() {
    for text in [
        "game.spawns = { 2 = 80, 4 = 15, 32 = 5 }",
        "[game.spawns]\n2 = 0.8\n4 = 0.15\n32 = 0.05",
    ] {
        let chance = Config::parse(text)
            .unwrap()
            .spawns
            .chance(Tile::from_rank(5));
        assert!((chance - 0.05).abs() < 1e-9);
    }
}

#[test]
fn mistakes_are_refused_with_line_value_and_remedy() {
    for (text, expected) in [
        (
            "[heuristic]\n\nemtpy = 1",
            "line 3: unknown key `heuristic.emtpy`; \
             the nearest valid one is `empty` under [heuristic]",
        ),
        ("[search]\nsmoothness = 1", "`smoothness` under [heuristic]"),
        ("Corner = 1", "`corner` under [heuristic]"),
        (
            "\n[heuristics]\nempty = 1",
            "line 2: unknown key `heuristics`; the nearest valid one is [heuristic]",
        ),
        ("search = 3", "write [search]"),
        (
            "[heuristic]\nempty = nan",
            "line 2: `heuristic.empty` is nan; use a number from 0 to 1000000000",
        ),
        ("[heuristic]\nloss = -inf", "`heuristic.loss` is -inf"),
        ("[heuristic]\nempty = \"5\"", "is \"5\"; use a number"),
        (
            "[heuristic]\nempty = 2,5",
            "line 2: `empty = 2,5` is not valid TOML",
        ),
        ("[heuristic]\nempty = NaN", "line 2: `empty = NaN`"),
        (
            "[heuristic]\nposition_grid = [\n[1,2,3,4],\n[1,2,3]]",
            "line 4: `heuristic.position_grid[1]` is [1,2,3]; use a list of 4",
        ),
        ("[search]\ndepth = 13", "from 0 to 12"),
        ("[search]\ndepth = 2.5", "whole number"),
        ("[game]\nspawns = { 2 = 90, 3 = 10 }", "power of two"),
        ("[game]\nspawns = { 2 = 90, 4 = 20 }", "add up to 110"),
        ("[game]\nkeys = \"vim\"", "\"wasd\""),
        ("[game]\nrestart_key = \"F13\"", "one letter"),
        ("[calibration]\nregion = [1, 2, 3, 4]", "at least 64"),
        (
            "[calibration]\nregion = [1, 2, 300, 400]\n\
             palette.2 = { colour = \"#eee4da\", pattern = \"AA==\" }",
            "line 3",
        ),
        (
            "[calibration]\nregion = [1, 2, 300, 400]\ncolours.2 = \"beige\"",
            "use a colour such as",
        ),
        (
            "[calibration]\nregion = [1, 2, 300, 400]\ncolours.3 = \"#eee4da\"",
            "must be `empty` or a tile",
        ),
        ("[heuristic]\nhome = \"middle\"", "\"bottom-right\""),
        ("version = 2", "install a newer one"),
    ] {
        assert!(
            parse_error(text).contains(expected),
            "{}",
            parse_error(text)
        );
    }
}

fn calibration(shade: u8) -> Calibration {
    let entry = |rank: u8| {
        (
            Tile::from_rank(rank),
            TileAppearance {
                colour: [shade, rank, 7],
                pattern: std::array::from_fn(|index| [index as u8, rank, shade]),
            },
        )
    };
    Calibration {
        region: Rect::new(-900, 274, 500, 500),
        palette: [0, 1, 2, 17].map(entry).into_iter().collect(),
    }
}

fn calibration_section(shade: u8, palette: Palette) -> CalibrationSection {
    CalibrationSection {
        region: calibration(shade).region,
        colours: calibration(shade).palette.colours(),
        palette,
    }
}

#[test]
fn calibrating_with_no_config_writes_the_whole_commented_one_and_no_thumbnail() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config.toml");
    save_calibration(&path, &calibration(1)).unwrap();
    let text = std::fs::read_to_string(&path).unwrap();
    let added = text.strip_prefix(DEFAULTS).unwrap();
    assert!(
        added.contains("\n2 = \"#010107\"\n") && added.len() < 400,
        "{added}"
    );
}

#[test]
fn the_thumbnails_of_a_released_config_are_read_until_it_is_calibrated_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config.toml");
    let released = format!(
        "version = 1\n[calibration]\nregion = [5, 6, 300, 300]\n\n[calibration.palette]\n\
         4 = {{ colour = \"#ede0c8\", pattern = \"{}\" }}\n",
        "AQID".repeat(96)
    );
    std::fs::write(&path, released).unwrap();
    let section = || Config::load(&path).unwrap().calibration.unwrap();
    let appearance = TileAppearance {
        colour: [0xed, 0xe0, 0xc8],
        pattern: [[1, 2, 3]; 96],
    };
    assert_eq!(
        section().palette,
        [(Tile::FOUR, appearance)].into_iter().collect()
    );
    save_calibration(&path, &calibration(1)).unwrap();
    assert_eq!(section(), calibration_section(1, Palette::default()));
    save_palette(&path, &calibration(2)).unwrap();
    assert_eq!(section(), calibration_section(2, calibration(2).palette));
}

#[test]
fn saving_a_calibration_keeps_the_users_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config.toml");
    for original in [
        DEFAULTS,
        "# mine\r\n[heuristic]\r\nempty   = 7 # tuned\r\n# the end\r\n",
        "",
    ] {
        std::fs::write(&path, original).unwrap();
        for shade in [1, 2] {
            save_calibration(&path, &calibration(shade)).unwrap();
            let expected = Config {
                calibration: Some(calibration_section(shade, Palette::default())),
                ..Config::parse(original).unwrap()
            };
            assert_eq!(Config::load(&path).unwrap(), expected);
            assert!(
                std::fs::read_to_string(&path)
                    .unwrap()
                    .starts_with(original)
            );
        }
    }
}

#[test]
fn calibrating_again_keeps_the_users_colours_and_comments() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config.toml");
    let region = "region = [5, 6, 300, 300]";
    for original in [
        format!(
            "[calibration]\n{region}\n# A\n[calibration.colours] # B\n# C\n\
             2 = \"#000000\" # D\n\"512\" = \"#abcdef\" # E\n# F\n"
        ),
        format!(
            "[calibration]\n{region} # A\ncolours.2 = \"#000000\" # B\ncolours.512 = \"#abcdef\""
        ),
        format!("calibration = {{ {region}, colours = {{ 512 = \"#abcdef\" }} }} # A"),
    ] {
        std::fs::write(&path, &original).unwrap();
        save_calibration(&path, &calibration(1)).unwrap();
        let mut expected = calibration_section(1, Palette::default());
        expected
            .colours
            .insert(Tile::from_rank(9), [0xab, 0xcd, 0xef]);
        assert_eq!(Config::load(&path).unwrap().calibration, Some(expected));
        let text = std::fs::read_to_string(&path).unwrap();
        for comment in ["# A", "# B", "# C", "# D", "# E", "# F"] {
            assert_eq!(text.contains(comment), original.contains(comment), "{text}");
        }
    }
}

#[test]
fn a_file_with_a_mistake_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config.toml");
    std::fs::write(&path, "emtpy = 1").unwrap();
    assert!(save_calibration(&path, &calibration(1)).is_err());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "emtpy = 1");
}

/// The numbers, from 1, of the lines of the defaults that hold a whole setting.
fn setting_lines() -> Vec<usize> {
    let is_setting = |line: &str| line.starts_with(char::is_alphabetic) && !line.ends_with('[');
    (1..)
        .zip(DEFAULTS.lines())
        .filter(|(_, line)| is_setting(line))
        .map(|(number, _)| number)
        .collect()
}

fn defaults_with_line(number: usize, edit: impl FnOnce(&str) -> String) -> String {
    let mut lines: Vec<String> = DEFAULTS.lines().map(str::to_owned).collect();
    lines[number - 1] = edit(&lines[number - 1]);
    lines.join("\n")
}

/// A way to damage one line of a config.
#[derive(Clone, Copy, Debug, VariantArray)]
enum ConfigLineDamage {
    InComment,
    MisspeltKey,
    NoEqualsSign,
    WrongValue,
}

proptest! {
    #![proptest_config(crate::seeded_cases(500))]

    #[test]
    fn a_damaged_file_is_read_or_refused_at_a_line(
        number in prop::sample::select(setting_lines()),
        corruption in prop::sample::select(ConfigLineDamage::VARIANTS),
        junk in "[a-z0-9]{0,4}",
    ) {
        let text = defaults_with_line(number, |line| {
            let (key, value) = line.split_once(" = ").unwrap();
            match corruption {
                ConfigLineDamage::InComment => format!("{line} # = [{junk}"),
                ConfigLineDamage::MisspeltKey => format!("{key}_x{junk} = {value}"),
                ConfigLineDamage::NoEqualsSign => format!("{key} {junk} {value}"),
                ConfigLineDamage::WrongValue => format!("{key} = \"no {junk}\""),
            }
        });
        match (corruption, Config::parse(&text)) {
            (ConfigLineDamage::InComment, parsed) => prop_assert_eq!(parsed.unwrap(), Config::default()),
            (_, Ok(_)) => prop_assert!(false, "it was read"),
            (_, Err(error)) => {
                let prefix = format!("line {number}: ");
                prop_assert!(error.to_string().starts_with(&prefix), "{}", error);
            }
        }
    }

    #[test]
    fn no_damage_makes_the_reader_panic(
        at in 0..DEFAULTS.len(),
        cut in 0..20usize,
        junk in "[\\PC\n=\\[\\]{}.\"0-9]{0,4}",
    ) {
        let rest = DEFAULTS.get(at + cut..).unwrap_or("");
        let _ = Config::parse(&format!("{}{junk}{rest}", &DEFAULTS[..at]));
    }
}
