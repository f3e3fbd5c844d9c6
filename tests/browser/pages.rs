//! The games that the tests play, with JavaScript that reaches into them.

use std::path::{Path, PathBuf};

/// A page's files, and how to learn its state.
pub struct Page {
    pub folder: PathBuf,
    pub file: &'static str,
    /// Runs once, after the page's own scripts.
    pub setup: String,
    /// An expression that gives the state: for a game, `[rows, score]`.
    pub truth: &'static str,
}

pub const ABOUT_TO_WIN: &str = "[1024,512,256,128, 2,4,8,128, 0,0,0,0, 0,0,0,0]";
pub const TWO_1024S: &str = "[1024,1024,64,32, 2,4,8,16, 0,0,0,2, 0,0,0,0]";
pub const ABOUT_TO_LOSE: &str = "[8,16,32,64, 128,256,512,1024, 8,16,32,64, 128,256,512,0]";

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Our own page, from sixteen values or from a new game.
pub fn demo_page(start: Option<&str>) -> Page {
    let setup = |start| format!("startFrom({start})");
    Page {
        folder: project("assets"),
        file: "demo.html",
        setup: start.map(setup).unwrap_or_default(),
        truth: "[[0, 4, 8, 12].map(at => values.slice(at, at + 4)), score]",
    }
}

/// The original as a phone app in a mirror window: it takes no key, only a drag that starts on its board.
/// Its state ends with whether the button is held.
pub fn swiped(start: &str) -> Page {
    let page = original(Some(start));
    let swipes = "; window.grip = null;
        addEventListener('keydown', event => { event.preventDefault(); event.stopImmediatePropagation() }, true);
        document.querySelector('.game-container').addEventListener('pointerdown', event => grip = event);
        addEventListener('pointerup', ({ x, y }) => {
          const ways = grip ? [grip.y - y, x - grip.x, y - grip.y, grip.x - x] : [];
          grip = null;
          if (Math.max(...ways) > 40) game.move(ways.indexOf(Math.max(...ways)));
        })";
    let truth = "[[0,1,2,3].map(y => game.grid.cells.map(column => column[y]?.value ?? 0)), game.score, !!grip]";
    Page {
        setup: page.setup + swipes,
        truth,
        ..page
    }
}

/// The original game, which scripts/test unpacks. It is restarted, in case it began before these scripts ran.
pub fn original(start: Option<&str>) -> Page {
    let folder = project("target/original/package");
    assert!(folder.exists(), "scripts/test downloads the original game");
    let state = |start| {
        format!(
            "const cells = [0,1,2,3].map(x => [0,1,2,3].map(y => (value => value ? {{ position: {{ x, y }}, value }} : null)({start}[y * 4 + x])));
             LocalStorageManager.prototype.getGameState = () => {{
               LocalStorageManager.prototype.getGameState = () => null;
               return {{ grid: {{ size: 4, cells }}, score: 0 }};
             }};"
        )
    };
    let catch = "const actuate = GameManager.prototype.actuate;
                 GameManager.prototype.actuate = function () { window.game = this; actuate.call(this); };";
    Page {
        folder,
        file: "index.html",
        setup: format!(
            "{catch} {}; document.querySelector('.restart-button').click()",
            start.map(state).unwrap_or_default()
        ),
        truth: "[[0,1,2,3].map(y => game.grid.cells.map(column => column[y]?.value ?? 0)), game.score]",
    }
}
