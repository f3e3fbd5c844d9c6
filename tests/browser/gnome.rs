//! Real GNOME Shell, headless and on a private bus, with its own portal and dialog.

use std::collections::HashMap;

use zbus::{
    blocking::{Connection, connection::Builder},
    zvariant::OwnedValue,
};

use super::*;

/// Each with its left edge and its scale. The first holds the game, and the dialog offers it first.
const MONITORS: [(&str, i32, f64); 2] = [("1200x1350", 600, 1.5), ("600x450", 0, 1.0)];
/// The Shell's own name for the windows that are open, in its scripts.
const WINDOWS: &str = "global.get_window_actors().map(actor => actor.meta_window)";

/// The test's way into the Shell, for what a user would do with the mouse and the settings.
struct Shell(Connection);

impl Shell {
    fn start(stage: &mut Stage) -> Self {
        for (variable, value) in [
            ("XDG_CURRENT_DESKTOP", "GNOME"),
            ("XDG_SESSION_TYPE", "wayland"),
            ("WAYLAND_DISPLAY", "wayland-0"),
            ("GSETTINGS_BACKEND", "keyfile"),
            ("GSK_RENDERER", "cairo"),
            ("GTK_A11Y", "none"),
            ("LIBGL_ALWAYS_SOFTWARE", "1"),
        ] {
            stage.set(variable, value);
        }
        let address = stage.start_bus_and_pipewire();
        stage.run(
            "gsettings set org.gnome.mutter experimental-features ['scale-monitor-framebuffer']",
        );
        stage.run("gsettings set org.gnome.desktop.interface enable-animations false");
        stage.run("gsettings set org.gnome.desktop.notifications show-banners false");
        stage.run("gsettings set org.gnome.shell welcome-dialog-last-shown-version '999'");
        let mut command = stage.command("gnome-shell --headless --wayland --no-x11 --unsafe-mode");
        command
            .args(
                MONITORS
                    .iter()
                    .flat_map(|(size, ..)| ["--virtual-monitor", size]),
            )
            .env_remove("WAYLAND_DISPLAY");
        stage.start(command);

        let shell = Self(Builder::address(&*address).unwrap().build().unwrap());
        wait_for("GNOME Shell", || {
            shell.value("Main.layoutManager._startingUp") == false
        });
        shell.run("Main.overview.hide()");
        // Each new minute would bring a frame that the bot has not asked for.
        shell.run("Main.panel.statusArea.dateMenu.hide()");
        shell.run(
            "globalThis.mouse = imports.gi.Clutter.get_default_backend().get_default_seat().create_virtual_device(0)",
        );
        shell.run(
            "globalThis.keys = imports.gi.Clutter.get_default_backend().get_default_seat().create_virtual_device(1)",
        );
        shell.scale_monitors();
        shell
    }

    /// `Null` if the script fails, or the Shell is not up yet.
    fn value(&self, script: &str) -> Value {
        let answer = self.0.call_method(
            Some("org.gnome.Shell"),
            "/org/gnome/Shell",
            Some("org.gnome.Shell"),
            "Eval",
            &script,
        );
        match answer.and_then(|answer| answer.body().deserialize::<(bool, String)>()) {
            Ok((true, json)) => serde_json::from_str(&json).unwrap_or_default(),
            _ => Value::Null,
        }
    }

    #[track_caller]
    fn run(&self, script: &str) {
        assert_eq!(self.value(&format!("{script}; true")), true, "{script}");
    }

    /// Lays them side by side, with the game's as the main one, where new windows open.
    fn scale_monitors(&self) {
        type Facts = HashMap<String, OwnedValue>;
        type Names = (String, String, String, String);
        type Mode = (String, i32, i32, f64, f64, Vec<f64>, Facts);
        type Monitor = (Names, Vec<Mode>, Facts);
        type Placed = (i32, i32, f64, u32, bool, Vec<Names>, Facts);
        const DISPLAYS: &str = "org.gnome.Mutter.DisplayConfig";
        const PATH: &str = "/org/gnome/Mutter/DisplayConfig";
        const UPRIGHT: u32 = 0;
        const WITHOUT_ASKING: u32 = 1;
        let state = self
            .0
            .call_method(Some(DISPLAYS), PATH, Some(DISPLAYS), "GetCurrentState", &())
            .unwrap();
        let (serial, monitors, ..): (u32, Vec<Monitor>, Vec<Placed>, Facts) =
            state.body().deserialize().unwrap();
        let mut layout = Vec::new();
        for (size, left, scale) in MONITORS {
            let ((connector, ..), modes, _) = monitors
                .iter()
                .find(|(_, modes, _)| modes[0].0.starts_with(size))
                .unwrap();
            layout.push((
                left,
                0,
                scale,
                UPRIGHT,
                left > 0,
                vec![(connector, &modes[0].0, Facts::new())],
            ));
        }
        let request = (serial, WITHOUT_ASKING, layout, Facts::new());
        self.0
            .call_method(
                Some(DISPLAYS),
                PATH,
                Some(DISPLAYS),
                "ApplyMonitorsConfig",
                &request,
            )
            .unwrap();
        wait_for("the new scale", || {
            self.value("global.display.get_monitor_scale(Main.layoutManager.primaryIndex)") == 1.5
        });
    }

    /// The place of the window whose class has this word in it, if one is open.
    fn window(&self, word: &str) -> Option<[i32; 4]> {
        let frame = format!(
            "{WINDOWS}.find(window => /{word}/i.test(window.get_wm_class())).get_frame_rect()"
        );
        serde_json::from_value(self.value(&format!(
            "(at => [at.x, at.y, at.width, at.height])({frame})"
        )))
        .ok()
    }

    fn point_at(&self, x: i32, y: i32) {
        self.move_mouse(&format!("absolute_motion(0, {x}, {y})"));
    }

    fn click(&self, x: i32, y: i32) {
        self.point_at(x, y);
        self.move_mouse("button(0, 1, 1)");
        self.move_mouse("button(0, 1, 0)");
    }

    fn move_mouse(&self, event: &str) {
        self.run(&format!("mouse.notify_{event}"));
        thread::sleep(Duration::from_millis(400));
    }

    /// Switches remote interaction on, and shares.
    fn answer_dialog(&self) {
        wait_for("the dialog", || {
            self.window("portal")
                .is_some_and(|[.., width, _]| width > 0)
        });
        thread::sleep(Duration::from_secs(3));
        let [x, y, ..] = self.window("portal").unwrap();
        // Their places in the dialog of GNOME 43.
        let (switch, share) = ([430, 277], [457, 23]);
        for [across, down] in [switch, share] {
            self.click(x + across, y + down);
        }
    }
}

#[test]
#[ignore = "needs GNOME Shell, its portal, PipeWire and Chromium"]
fn the_win_is_clicked_through_on_a_scaled_second_monitor_with_no_pause() {
    let mut stage = Stage::empty();
    let shell = Shell::start(&mut stage);
    shell.point_at(900, 400);
    stage.open(original(Some(ABOUT_TO_WIN)));
    let bot = stage
        .bot("play -v --no-tables --json --record record.jsonl --max-moves 30")
        .spawn()
        .unwrap();
    shell.answer_dialog();
    let output = bot.wait_with_output().unwrap();
    let summary = &judge(&stage, &output)[0];
    assert_eq!(
        [&summary["moves"], &summary["max_tile"], &summary["resyncs"]],
        [30, 2048, 0]
    );
    assert!(!said(&output, "Paused"));
}

/// GNOME sends a frame only when the screen changes, and drops those that the bot is too late for.
#[test]
#[ignore = "needs GNOME Shell, its portal, PipeWire and Chromium"]
fn a_move_is_seen_though_the_bot_was_held_up_during_its_last_frames() {
    let mut stage = Stage::empty();
    let shell = Shell::start(&mut stage);
    shell.point_at(900, 400);
    // The bot may be stopped between a key's press and its release.
    stage.run("gsettings set org.gnome.desktop.peripherals.keyboard repeat false");
    stage.open(original(None));
    let bot = Running::start(&stage, "--max-moves 9");
    shell.answer_dialog();
    for number in 2..=7 {
        bot.await_words(&format!("move {number}:"));
        signal("STOP", bot.id().to_string());
        thread::sleep(Duration::from_secs(1));
        signal("CONT", bot.id().to_string());
    }
    assert_eq!(judge(&stage, &bot.finish())[0]["moves"], 9);
}
