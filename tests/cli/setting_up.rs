//! What a new user runs first.

use std::process::Stdio;

use super::*;

#[test]
fn the_written_config_is_the_shipped_one_and_the_doctor_finds_a_mistake_in_it() {
    let folder = TempDir::new().unwrap();
    let path = answers(folder.path(), "config", "")[0]["path"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        include_str!("../../assets/defaults.toml")
    );
    let has_failed = |name: &str| {
        let output = run(folder.path(), "doctor --json", "");
        let is_failure = |check: &Value| check["check"] == name && check["status"] == "failed";
        let has_failed = json_lines(&output.stdout).iter().any(is_failure);
        assert!(!has_failed || output.status.code() == Some(1));
        has_failed
    };
    assert!(!has_failed("config"));
    fs::write(&path, "[play]\npace = 'ludicrous'").unwrap();
    assert!(has_failed("config"));
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_doctor_fails_the_session_alone_and_the_config_goes_to_the_usual_folder() {
    let folder = TempDir::new().unwrap();
    answers(folder.path(), "config", "");
    assert!(folder.path().join(".config/bot2048/config.toml").exists());
    let output = run(folder.path(), "doctor --json", "");
    let checks = json_lines(&output.stdout);
    let failed: Vec<&Value> = checks
        .iter()
        .filter(|check| check["status"] == "failed")
        .collect();
    assert!(
        output.status.code() == Some(1)
            && matches!(failed[..], [only] if only["check"] == "session")
    );
}

#[test]
fn the_tables_of_an_earlier_release_are_cleared_too() {
    let folder = TempDir::new().unwrap();
    let path = answers(folder.path(), "tables status", "")[0]["path"]
        .as_str()
        .unwrap()
        .to_owned();
    let old = Path::new(&path).with_file_name("six-512-fours-0.1-v1.table");
    fs::create_dir_all(old.parent().unwrap()).unwrap();
    fs::write(&old, vec![0; 3_000_000]).unwrap();
    assert_eq!(
        answers(folder.path(), "tables clear", "")[0]["bytes_freed"],
        3_000_000
    );
    assert!(!old.exists());
}

#[test]
fn every_command_of_the_readme_has_completions_and_help_with_an_example() {
    let folder = TempDir::new().unwrap();
    let printed = |args: &str| String::from_utf8(run(folder.path(), args, "").stdout).unwrap();
    let (help, completions) = (printed("--help"), printed("completions bash"));
    let listed = help.lines().take_while(|&line| line != "Options:");
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .collect();
    assert!(commands.contains(&"doctor"));
    for command in commands {
        assert!(
            include_str!("../../README.md").contains(&format!("`{command}")),
            "the README lacks {command}"
        );
        assert!(
            completions.contains(command)
                && printed(&format!("{command} --help")).contains("Example"),
            "{command}"
        );
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_end() {
    for args in [
        "hint 1100000000000000 --depth 1",
        "completions zsh",
        "config -",
    ] {
        let (folder, (reader, writer)) = (TempDir::new().unwrap(), std::io::pipe().unwrap());
        drop(reader);
        let output = bot(folder.path(), args)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{args}: {output:?}"
        );
    }
}
