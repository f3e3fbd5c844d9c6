//! What a release wrote still opens, and what it took is still taken. The files in each folder of tests/released
//! were written by the release of that name itself, and are never made anew.

use std::path::PathBuf;

use super::*;

const BOARD: &str = "9876000100000000";

fn file_of(release: &str, name: &str) -> PathBuf {
    let releases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    releases.join(release).join(name)
}

/// A file of the first release.
fn released(name: &str) -> PathBuf {
    file_of("9747fac", name)
}

/// A new folder with copies of these files of the release.
fn folder_with(names: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for name in names {
        fs::copy(released(name), folder.path().join(name)).unwrap();
    }
    folder
}

/// What the release's `hint` answered with each of these flags.
fn old_hint(flags: &str) -> Value {
    let hints: Value = serde_json::from_slice(&fs::read(released("hints.json")).unwrap()).unwrap();
    hints[flags].clone()
}

#[track_caller]
fn assert_same_hint(folder: &Path, flags: &str) {
    let (old, new) = (
        old_hint(flags),
        answers(folder, &format!("hint {BOARD} {flags}"), "").remove(0),
    );
    assert_eq!(
        [&new["board"], &new["best"], &new["depth"]],
        [&old["board"], &old["best"], &old["depth"]],
        "{flags}"
    );
    for (name, old) in old["moves"].as_object().unwrap() {
        let new = &new["moves"][name];
        assert_eq!([&new["after"], &new["gain"]], [&old["after"], &old["gain"]]);
        let [old, new] = [old, new].map(|prospect| prospect["value"].as_f64().unwrap_or(0.0));
        assert!(
            (old - new).abs() <= 1e-4 * old.abs(),
            "{flags}: {name} was {old}, and is {new}"
        );
    }
}

#[test]
fn its_calibrated_config_keeps_its_weights_and_its_tiles() {
    let folder = folder_with(&["config.toml"]);
    assert_same_hint(folder.path(), "--depth 2");
    let checks = json_lines(&run(folder.path(), "doctor --json", "").stdout);
    let calibration = checks
        .iter()
        .find(|check| check["check"] == "calibration")
        .unwrap();
    assert!(
        calibration["detail"]
            .as_str()
            .unwrap()
            .contains("6 kinds of cell, last seen at 111,81,275,274"),
        "{calibration}"
    );
}

#[test]
fn its_models_give_the_same_values_and_can_be_trained_on() {
    for (kind, flags) in [
        ("mlp", "--evaluator mlp --depth 1"),
        ("ntuple", "--evaluator ntuple --depth 1"),
        ("neat", "--strategy neat"),
    ] {
        let folder = folder_with(&[&format!("{kind}.model")]);
        assert_same_hint(folder.path(), &format!("{flags} --model {kind}.model"));
        answers(
            folder.path(),
            &format!("train {kind} --resume --minutes 0.001 --out {kind}.model"),
            "",
        );
        assert!(!folder.path().join(format!("{kind}.model.old")).exists());
    }
}

#[test]
fn its_record_is_reviewed_whole() {
    let folder = folder_with(&["record.jsonl"]);
    let moves = fs::read_to_string(released("record.jsonl"))
        .unwrap()
        .lines()
        .count()
        - 1;
    let report = answers(folder.path(), "report record.jsonl --depth 5", "").remove(0);
    assert_eq!(
        json!([report["games"], report["judged"], report["cut_short"]]),
        json!([1, moves, false])
    );
    assert!(report["accuracy"].is_f64());
}

#[test]
fn its_checkpoint_is_resumed() {
    let folder = folder_with(&["tuned.toml.checkpoint"]);
    let checkpoint: Value =
        serde_json::from_slice(&fs::read(released("tuned.toml.checkpoint")).unwrap()).unwrap();
    let tuned = answers(
        folder.path(),
        "tune --resume --generations 1 --games 1 --depth 1 --until 64 --no-tables",
        "",
    );
    assert_eq!(
        tuned[0]["generations"],
        checkpoint["generation"].as_u64().unwrap() + 1
    );
}

#[test]
fn its_dump_is_replayed_as_it_replayed_it() {
    let folder = TempDir::new().unwrap();
    let output = bot(folder.path(), "replay --json")
        .arg(released("dump"))
        .output()
        .unwrap();
    assert_eq!(
        json_lines(&output.stdout),
        json_lines(&fs::read(released("replay.jsonl")).unwrap())
    );
}

/// Commands and flags that are gone. Each needs its upgrade step in CHANGELOG.md.
const REMOVED: [&str; 2] = ["tables build --background", "train digits"];

#[test]
fn each_of_its_commands_takes_each_of_its_flags_with_each_listed_value() {
    let folder = TempDir::new().unwrap();
    // A flag or a value that is not taken is refused before `--help` is reached.
    let is_taken = |line: &str| {
        run(folder.path(), &format!("{line} --help"), "")
            .status
            .success()
    };
    assert!(
        !is_taken("play --no-such-flag")
            && !is_taken("play --pace reckless")
            && !is_taken("no-such-command")
    );
    let lines = fs::read_to_string(released("commands.txt")).unwrap();
    let is_removed = |line: &str| REMOVED.iter().any(|removed| line.starts_with(removed));
    let refused: Vec<&str> = lines
        .lines()
        .filter(|line| !is_removed(line) && !is_taken(line))
        .collect();
    assert_eq!(refused, [""; 0]);
    for removed in REMOVED {
        assert!(
            include_str!("../../CHANGELOG.md").contains(removed),
            "{removed} has no upgrade step"
        );
    }
    assert!(lines.lines().count() > 200);
}

mod release_1c618b3 {
    use flate2::read::GzDecoder;

    use super::*;

    fn released(name: &str) -> PathBuf {
        file_of("1c618b3", name)
    }

    #[test]
    fn its_calibrated_config_finds_the_tiles_in_its_palette_file() {
        let folder = TempDir::new().unwrap();
        let palettes = folder.path().join("data/palettes");
        fs::create_dir_all(&palettes).unwrap();
        fs::copy(released("palette.toml"), palettes.join("1.toml")).unwrap();
        fs::copy(released("config.toml"), folder.path().join("config.toml")).unwrap();
        let mut doctor = bot(folder.path(), "doctor --json");
        let output = doctor.env("BOT2048_HOME", folder.path()).output().unwrap();
        let checks = json_lines(&output.stdout);
        let check = |name: &str| checks.iter().find(|check| check["check"] == name).unwrap();
        assert_eq!(check("config")["status"], "ok");
        assert_eq!(
            check("calibration")["detail"],
            "it knows 5 kinds of cell, last seen at 16,105,390,390"
        );
    }

    #[test]
    fn its_coached_record_is_reviewed_whole() {
        let folder = TempDir::new().unwrap();
        fs::copy(released("record.jsonl"), folder.path().join("record.jsonl")).unwrap();
        let report = answers(folder.path(), "report record.jsonl", "").remove(0);
        assert_eq!(
            json!([report["judged"], report["missed"], report["cut_short"]]),
            json!([8, 0, false])
        );
        assert_eq!(report["trend"][0]["score"], 44);
    }

    /// The release trained it briefly from weights that repeat, so that it compresses well.
    #[test]
    fn its_risk_model_gives_the_same_risks_and_can_be_trained_on() {
        let folder = TempDir::new().unwrap();
        let mut packed = GzDecoder::new(fs::File::open(released("risk.model.gz")).unwrap());
        let mut model = fs::File::create(folder.path().join("risk.model")).unwrap();
        std::io::copy(&mut packed, &mut model).unwrap();
        drop(model);
        let flags = "--evaluator risk --model risk.model --depth 1 --no-tables";
        let new = answers(folder.path(), &format!("hint {BOARD} {flags}"), "").remove(0);
        let old = json_lines(&fs::read(released("risk-hint.json")).unwrap()).remove(0);
        for name in ["down", "left"] {
            let [old, new] =
                [&old, &new].map(|hint| hint["moves"][name]["value"].as_f64().unwrap());
            assert!((old - new).abs() < 1e-6, "{name} was {old}, and is {new}");
        }
        let train = "train risk --resume --minutes 0.001 --threads 1 --out risk.model";
        answers(folder.path(), train, "");
        assert!(!folder.path().join("risk.model.old").exists());
    }
}
