//! No command loses a file of the user's.

#[cfg(target_os = "linux")]
use std::io::Write;
use std::{collections::BTreeMap, process::Stdio};

use super::*;

const CONFIG: &str = "config.toml";
const MODEL: &str = "my.model";
const RECORD: &str = "game.jsonl";
const PICTURE: &str = "shot.png";

/// Each command line, with `@` for its output, and the other files that it names or uses.
const OUTPUTS: [(&str, &[&str]); 15] = [
    ("play --model my.model --record @", &[CONFIG, MODEL]),
    (
        "play --model my.model --record game.jsonl --screenshot @",
        &[CONFIG, MODEL, RECORD],
    ),
    (
        "demo --model my.model --screenshot shot.png --record @",
        &[CONFIG, MODEL, PICTURE],
    ),
    (
        "demo --model my.model --record game.jsonl --screenshot @",
        &[CONFIG, MODEL, RECORD],
    ),
    ("calibrate --preview @", &[CONFIG]),
    ("read shot.png --annotate @", &[CONFIG, PICTURE]),
    ("bench --model my.model --record @", &[CONFIG, MODEL]),
    (
        "bench --model my.model --record game.jsonl --save-starts @",
        &[CONFIG, MODEL, RECORD],
    ),
    ("tune --model my.model --resume --out @", &[CONFIG, MODEL]),
    ("report game.jsonl --out @", &[CONFIG, RECORD]),
    ("train mlp --out @", &[CONFIG]),
    ("train neat --out @", &[CONFIG]),
    ("train ntuple --out @", &[CONFIG]),
    ("train risk --out @", &[CONFIG]),
    ("train chances --out @", &[CONFIG]),
];

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .filter_map(|entry| {
            Some((
                entry.file_name().into_string().unwrap(),
                fs::read(entry.path()).ok()?,
            ))
        })
        .collect()
}

#[track_caller]
fn assert_refused(folder: &Path, args: &str, words: &str) {
    let before = contents(folder);
    let output = run(folder, args, "");
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && message.contains(words),
        "{args}: {message}"
    );
    assert_eq!(contents(folder), before, "{args}");
}

#[test]
fn no_output_replaces_an_input_by_its_own_name_or_through_a_link() {
    let folder = TempDir::new().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("folder")).unwrap();
    for name in [CONFIG, MODEL, RECORD, PICTURE] {
        fs::write(at(name), format!("# {name}")).unwrap();
    }
    for (command, input) in OUTPUTS
        .iter()
        .flat_map(|(command, inputs)| inputs.iter().map(move |input| (command, input)))
    {
        let mut names = vec![
            input.to_string(),
            format!("folder/../{input}"),
            "hard".to_owned(),
        ];
        fs::hard_link(at(input), at("hard")).unwrap();
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink(input, at("soft")).unwrap();
            names.push("soft".to_owned());
        }
        for name in names.drain(..) {
            assert_refused(folder.path(), &command.replace('@', &name), "would");
        }
        ["hard", "soft"]
            .iter()
            .for_each(|link| _ = fs::remove_file(at(link)));
    }
    assert_refused(
        folder.path(),
        "play --record new.png --screenshot ./new.png",
        "would both write",
    );
}

#[test]
fn a_second_record_of_one_name_keeps_the_first_and_the_two_open_when_joined() {
    let folder = TempDir::new().unwrap();
    let bench = |seed| {
        run(
            folder.path(),
            &format!("bench --games 1 --strategy random --record game.jsonl --seed {seed}"),
            "",
        )
    };
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    bench(1);
    let first = read("game.jsonl");
    assert!(String::from_utf8_lossy(&bench(2).stderr).contains("game.jsonl.old."));
    assert!(String::from_utf8_lossy(&bench(3).stderr).contains("game.jsonl.old2."));
    assert_eq!(read("game.jsonl.old"), first);
    fs::write(
        folder.path().join("both.jsonl"),
        [first, read("game.jsonl")].concat(),
    )
    .unwrap();
    assert_eq!(
        answers(folder.path(), "report both.jsonl --depth 1", "")[0]["games"],
        2
    );
}

#[test]
fn two_trainings_into_one_file_keep_both_models() {
    let folder = TempDir::new().unwrap();
    let start = |seed| {
        let mut command = bot(
            folder.path(),
            &format!("train neat --minutes 0.02 --out my.model --seed {seed}"),
        );
        command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut training in [1, 2].map(start) {
        assert!(training.wait().unwrap().success());
    }
    let files = contents(folder.path());
    assert_ne!(files["my.model"], files["my.model.old"]);
    answers(
        folder.path(),
        "bench --games 1 --strategy neat --model my.model.old",
        "",
    );
}

#[test]
fn a_config_that_is_read_only_or_not_utf8_opens_but_is_never_rewritten() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(CONFIG);
    // A word in CP1251, in Shift-JIS and in GBK.
    for comment in [
        &b"\xe2\xe5\xf1"[..],
        b"\x95\x5c\x8e\xa6",
        b"\xc8\xa8\xd6\xd8",
    ] {
        fs::write(&path, [b"[search]\n# ", comment, b"\ndepth = 2\n"].concat()).unwrap();
        assert_eq!(
            answers(folder.path(), "hint 1100000000000000", "")[0]["depth"],
            2
        );
        assert_refused(folder.path(), "calibrate", "line 2 is not UTF-8");
    }
    fs::write(&path, "# mine").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_refused(folder.path(), "calibrate", "read-only");
}

#[test]
fn a_huge_key_is_quoted_only_in_part() {
    let folder = TempDir::new().unwrap();
    let key = "k".repeat(100_000);
    for text in [
        format!("{key} = 1"),
        format!("[calibration]\nregion = [0, 0, 99, 99]\ncolours.{key} = 1"),
    ] {
        fs::write(folder.path().join(CONFIG), text).unwrap();
        let output = run(folder.path(), "hint 1100000000000000", "");
        assert!(output.status.code() == Some(2) && (50..400).contains(&output.stderr.len()));
    }
}

#[test]
fn an_output_that_the_user_did_not_name_replaces_only_the_bots_own_file() {
    let folder = TempDir::new().unwrap();
    let record = "bench --games 1 --strategy random --record notes.jsonl";
    answers(folder.path(), record, "");
    for (command, output) in [
        ("report notes.jsonl --depth 1", "notes.html"),
        ("train neat --minutes 0.01 --out my.model", "my.model.svg"),
    ] {
        fs::write(folder.path().join(output), "<title>My notes</title>").unwrap();
        assert_refused(folder.path(), command, "did not write");
        fs::remove_file(folder.path().join(output)).unwrap();
        for _ in 0..2 {
            answers(folder.path(), command, "");
        }
    }
}

#[test]
fn no_output_passes_for_a_config_or_hides_a_preset() {
    let folder = TempDir::new().unwrap();
    for name in [MODEL, RECORD, PICTURE] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let others = OUTPUTS.iter().filter(|(line, _)| !line.starts_with("tune"));
    for (command, _) in others {
        for name in ["corner", "Default", CONFIG, "./CONFIG.toml"] {
            assert_refused(folder.path(), &command.replace('@', name), "for a config");
        }
    }
    assert_refused(folder.path(), "tune --out corner", "hide the preset");
}

/// The hidden files of the bot's that are being written in `folder`, or were left there.
#[cfg(target_os = "linux")]
fn unfinished_files(folder: &Path) -> Vec<std::path::PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(".bot2048"))
        .map(|entry| entry.path())
        .collect()
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_while_a_solution_is_written_leaves_no_hidden_file_and_clear_removes_any() {
    use rustix::process::{Pid, Signal, kill_process};
    let folder = TempDir::new().unwrap();
    let cache = folder.path().join(".cache/bot2048");
    // Its input stays open, so only Ctrl-C ends it.
    let mut hint = bot(folder.path(), "hint -")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut input = hint.stdin.take().unwrap();
    input.write_all(b"2 0 0 / 0 2 0 / 0 0 0\n").unwrap();
    let has_begun_to_write = || {
        let mut entries = fs::read_dir(&cache).into_iter().flatten().flatten();
        entries.any(|entry| entry.metadata().is_ok_and(|file| file.len() > 0))
    };
    while !has_begun_to_write() {
        assert_eq!(hint.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    kill_process(Pid::from_child(&hint), Signal::INT).unwrap();
    assert!(hint.wait().unwrap().success());
    assert!(unfinished_files(&cache).is_empty());

    fs::write(cache.join(".bot2048AbCdEf"), "from a killed run").unwrap();
    answers(folder.path(), "tables clear", "");
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 0);
}

/// Runs the bot after the shell commands `limits`, which restrict what it may use.
#[cfg(target_os = "linux")]
fn run_limited(folder: &Path, limits: &str, args: &str) -> Output {
    let bot = bot(folder, args);
    std::process::Command::new("sh")
        .args(["-c", &format!("{limits}; exec \"$@\""), "sh"])
        .arg(bot.get_program())
        .args(bot.get_args())
        .current_dir(folder)
        .env_clear()
        .env("HOME", folder)
        .output()
        .unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn a_solution_that_finds_no_room_on_disk_says_so_and_leaves_nothing() {
    let folder = TempDir::new().unwrap();
    let bench = "bench --size 3x3 --until 64 --games 1";
    let output = run_limited(folder.path(), "trap '' XFSZ; ulimit -f 8", bench);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{message}");
    assert!(message.contains("must solve it again"), "{message}");
    assert!(contents(&folder.path().join(".cache/bot2048")).is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_cap_on_memory_a_solution_and_a_large_picture_fail_with_a_message() {
    let folder = TempDir::new().unwrap();
    let picture = image::GrayImage::new(8000, 4000);
    picture.save(folder.path().join("large.png")).unwrap();
    for args in ["read large.png", "bench --size 3x3 --games 1"] {
        let output = run_limited(folder.path(), "ulimit -v 150000", args);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{args}: {message}");
        assert!(message.contains("out of memory"), "{args}: {message}");
    }
}

#[cfg(unix)]
#[test]
fn no_control_code_in_a_name_or_a_file_reaches_the_terminal() {
    const CODES: &str = "\u{1b}]0;title\u{7}\u{9b}2J";
    let folder = TempDir::new().unwrap();
    let bad_line = json!({ "move": CODES });
    let bad_record = format!("{{\"version\":1}}\n{bad_line}\n");
    fs::write(folder.path().join("bad.jsonl"), bad_record).unwrap();
    fs::write(folder.path().join(format!("{CODES}.toml")), "").unwrap();
    for args in [
        "report bad.jsonl",
        "bench --games 1 --strategy random --record @.jsonl",
        "bench --games 1 --strategy random --record @.jsonl --config @.toml",
        "report @.jsonl --depth 1",
        "report @.jsonl --depth 1 --json",
        "hint 1100000000000000 --depth 1 --config @.toml",
        "doctor --config @.missing",
        "read @.png",
        "replay @",
        "config @.new",
        "bench --games @",
    ] {
        let output = bot(folder.path(), &args.replace('@', CODES))
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!text.is_empty(), "{args}");
        assert!(
            !text.contains(['\u{1b}', '\u{7}', '\u{9b}']),
            "{args}: {text:?}"
        );
    }
}
