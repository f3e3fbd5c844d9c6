//! Wins and losses on screens that are not the original's.

use super::*;

const ENGLISH: &str =
    r#"[["You Win", "Start Over", "Keep Going"], ["Game Over", "Play Again", "Undo"]]"#;
const GERMAN: &str =
    r#"[["Gewonnen!", "Neues Spiel", "Weiterspielen"], ["Verloren", "Nochmal", "Zurück"]]"#;
const RUSSIAN: &str = r#"[["Победа!", "Заново", "Дальше"], ["Конец игры", "Заново", "Отменить"]]"#;
/// The start and the flags that lead through the win, and those that lead through the loss.
const WIN_AND_LOSS: [(&str, &str); 2] = [
    (TWO_1024S, "--max-moves 5"),
    (ABOUT_TO_LOSE, "--games 2 --max-moves 5"),
];

/// The original with the screens of `endScreen(arguments)`. Its state ends with the count of wrong clicks.
fn page_with(start: &str, arguments: &str) -> Page {
    let page = original(Some(start));
    let screens = include_str!("end_screens.html");
    Page {
        setup: format!(
            "{}</script>{screens}<script>endScreen({arguments})",
            page.setup
        ),
        truth: "[[0,1,2,3].map(y => game.grid.cells.map(column => column[y]?.value ?? 0)), game.score, wrongClicks]",
        ..page
    }
}

#[track_caller]
fn assert_played_on(stage: &Stage, summaries: &[Value]) {
    assert_eq!(
        [
            &summaries.last().unwrap()["moves"],
            &stage.states().last().unwrap()[2]
        ],
        [5, 0]
    );
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn buttons_beside_a_shrunken_board_and_a_card_after_an_advert_are_chosen_by_label() {
    for arguments in [
        format!("'beside', {ENGLISH}"),
        format!("'card', {GERMAN}, 5000"),
    ] {
        for (start, flags) in WIN_AND_LOSS {
            let stage = stage_with(1.0, page_with(start, &arguments));
            assert_played_on(&stage, &play(&stage, flags));
        }
    }
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn one_click_teaches_a_card_in_another_script_and_the_next_run_needs_none() {
    let mut page = page_with(TWO_1024S, &format!("'card', {RUSSIAN}"));
    // The button's label has two lines.
    page.setup += r"; document.head.insertAdjacentHTML('beforeend',
        `<style>.filled::after { content: '\\A>>'; white-space: pre } #screen .filled { line-height: 24px }</style>`)";
    // The state tells where the button is, and F2 sets the game back to before its win.
    page.setup += "; let saved;
        addEventListener('keydown', event => {
          saved ??= JSON.stringify(game.serialize());
          if (event.key !== 'F2') return;
          game.storageManager.getGameState = () => JSON.parse(saved);
          game.setup();
        }, true);
        window.buttonPlace = () => {
          const box = document.querySelector('.filled')?.getBoundingClientRect();
          return box && `${Math.round(screenX + box.x + 30)} ${Math.round(screenY + outerHeight - innerHeight + box.y + 20)}`;
        }";
    page.truth = "[[0,1,2,3].map(y => game.grid.cells.map(column => column[y]?.value ?? 0)), game.score, wrongClicks, buttonPlace()]";
    let stage = stage_with(1.0, page);
    let bot = Running::start(&stage, "--max-moves 5");
    bot.await_words("Paused: the game is won");
    let place = stage.states().pop().unwrap()[3]
        .as_str()
        .unwrap()
        .to_owned();
    stage.run(&format!("xdotool mousemove {place} sleep 0.3 click 1"));
    let output = bot.finish();
    assert_played_on(&stage, &judge(&stage, &output));
    assert!(said(&output, "Learned that button"));

    stage.run("xdotool key F2 sleep 1");
    let output = Running::start(&stage, "--max-moves 5").finish();
    assert_played_on(&stage, &judge(&stage, &output));
    assert!(said(&output, "Clicked to keep going") && !said(&output, "Paused"));
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_browsers_own_question_about_the_bots_restart_is_answered() {
    let mut page = original(Some("[64,32,8,0, 4,2,0,0, 0,0,0,0, 0,0,0,0]"));
    page.setup += "; requestAnimationFrame(() =>
        game.inputManager.events.restart = [() => confirm('Do you want to start a new game?') && game.restart()])";
    let mut stage = Stage::x11(1.0);
    stage.open_in_tab(page);
    assert_eq!(play(&stage, "--games 2 --max-moves 5").len(), 2);
}
