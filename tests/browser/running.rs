//! A bot that plays while the test acts as its user.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::{Child, Output},
};

use crate::stage::{Stage, wait_for};

pub struct Running {
    process: Child,
    /// Holds its standard error.
    log: PathBuf,
}

impl Running {
    /// Starts `play` with these further flags, and with a record.
    pub fn start(stage: &Stage, flags: &str) -> Self {
        let log = stage.path("bot.log");
        let mut command = stage
            .bot(format!("play -v --no-tables --json --record record.jsonl {flags}").trim_end());
        Self {
            process: command.stderr(File::create(&log).unwrap()).spawn().unwrap(),
            log,
        }
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// Waits until it has said this.
    pub fn await_words(&self, words: &str) {
        wait_for(words, || {
            fs::read_to_string(&self.log).unwrap().contains(words)
        });
    }

    /// Waits for its end.
    pub fn finish(self) -> Output {
        let output = self.process.wait_with_output().unwrap();
        Output {
            stderr: fs::read(&self.log).unwrap(),
            ..output
        }
    }
}
