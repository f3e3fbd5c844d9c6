//! The tables of one game's odds in the cache folder.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result};
use serde::Serialize;

use super::{
    formation::{FORMATIONS, Formation},
    table::{Plan, Table, VERSION},
};
use crate::{files, game::SpawnOdds};

const EXTENSION: &str = "table";
/// Only the holder of the lock writes this, so a killed build leaves one file, which the next reuses.
const PARTIAL: &str = "building.partial";
const LOCK: &str = "building.lock";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Ready,
    Missing,
    Damaged,
    /// The file could not be mapped into memory, and may well be sound.
    Unreadable,
}

enum TableSlot {
    Unopened,
    Open(Arc<Table>),
    GivenUp,
}

pub struct Store {
    folder: PathBuf,
    four_chance: f32,
    formations: Vec<Formation>,
    slots: Vec<Mutex<TableSlot>>,
}

impl Store {
    /// `None` for a game that spawns more than 2s and 4s, which no table covers.
    pub fn new(folder: PathBuf, odds: &SpawnOdds, formations: &[Formation]) -> Option<Self> {
        Some(Self {
            folder,
            four_chance: odds.four_chance()? as f32,
            formations: formations.to_vec(),
            slots: formations.iter().map(|_| Mutex::new(TableSlot::Unopened)).collect(),
        })
    }

    /// All the tables for `odds` in the user's cache folder, built or not. `None` where there can be none.
    pub fn in_cache(odds: &SpawnOdds) -> Option<Self> {
        Self::new(files::cache_folder()?, odds, &FORMATIONS)
    }

    pub fn formations(&self) -> &[Formation] {
        &self.formations
    }

    pub fn four_chance(&self) -> f32 {
        self.four_chance
    }

    pub fn path(&self, formation: &Formation) -> PathBuf {
        self.folder.join(format!("{}-fours-{}-v{VERSION}.{EXTENSION}", formation.name, self.four_chance))
    }

    /// Without looking inside the files.
    pub fn lacks_files(&self) -> bool {
        self.formations.iter().any(|formation| !self.path(formation).exists())
    }

    fn open(&self, formation: &Formation) -> Result<Table, State> {
        let file = File::open(self.path(formation)).map_err(|_| State::Missing)?;
        let table = Table::open(Plan::new(formation, self.four_chance), &file).map_err(|error| {
            log::warn!("going without {}, which cannot be mapped into memory: {error}", self.path(formation).display());
            State::Unreadable
        })?;
        table.ok_or(State::Damaged)
    }

    /// Reads and checks the whole file.
    pub fn state(&self, formation: &Formation) -> State {
        self.open(formation)
            .and_then(|table| table.verify_all().map_err(|_| State::Damaged))
            .err()
            .unwrap_or(State::Ready)
    }

    /// The table of the `index`th formation. A missing one is looked for again at each call,
    /// since another process may be building it.
    pub(super) fn table(&self, index: usize) -> Option<Arc<Table>> {
        let mut slot = self.slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        if let TableSlot::Unopened = *slot {
            *slot = match self.open(&self.formations[index]) {
                Ok(table) => TableSlot::Open(Arc::new(table)),
                Err(State::Damaged) => self.discard(index),
                Err(State::Unreadable) => TableSlot::GivenUp,
                Err(State::Missing | State::Ready) => TableSlot::Unopened,
            };
        }
        if let TableSlot::Open(table) = &*slot { Some(table.clone()) } else { None }
    }

    pub(super) fn report_damage(&self, index: usize) {
        let mut slot = self.slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        if let TableSlot::Open(_) = *slot {
            *slot = self.discard(index);
        }
    }

    fn discard(&self, index: usize) -> TableSlot {
        let path = self.path(&self.formations[index]);
        log::warn!("{} is damaged; going on without it until it is built again", path.display());
        // If it cannot be removed, it is found out again next time.
        let _ = fs::remove_file(path);
        TableSlot::GivenUp
    }

    /// Builds the tables that are missing or damaged. `waiting` is called if another process is
    /// at it already. `progress` gets the positions solved and their total, and may end the work.
    pub fn build(
        &self,
        waiting: impl FnOnce() -> io::Result<()>,
        mut progress: impl FnMut(u64, u64) -> io::Result<()>,
    ) -> Result<()> {
        let is_wanted = |formation: &&Formation| matches!(self.state(formation), State::Missing | State::Damaged);
        if !self.formations.iter().any(|formation| is_wanted(&formation)) {
            return Ok(());
        }
        let build_all = || {
            fs::create_dir_all(&self.folder)?;
            let lock = File::create(self.folder.join(LOCK))?;
            if lock.try_lock().is_err() {
                waiting()?;
                lock.lock()?;
            }
            let plans: Vec<Plan> = self
                .formations
                .iter()
                .filter(is_wanted)
                .map(|formation| Plan::new(formation, self.four_chance))
                .collect();
            let (mut done, total) = (0, plans.iter().map(Plan::positions).sum());
            plans.iter().try_for_each(|plan| {
                self.write(plan, |solved| {
                    done += solved;
                    progress(done, total)
                })
            })
        };
        build_all().with_context(|| {
            format!(
                "cannot build the endgame tables in {} (make room there, or use --no-tables)",
                self.folder.display()
            )
        })
    }

    fn write(&self, plan: &Plan, progress: impl FnMut(u64) -> io::Result<()>) -> io::Result<()> {
        let partial = self.folder.join(PARTIAL);
        let written = File::create(&partial).and_then(|mut file| {
            plan.write(&mut file, progress)?;
            file.sync_all()?;
            fs::rename(&partial, self.path(&plan.formation))
        });
        // On a full disk above all, the room must be given back.
        written.inspect_err(|_| drop(fs::remove_file(&partial)))
    }

    /// Removes the tables of all odds and versions from `folder`, and gives the bytes freed.
    pub fn clear(folder: &Path) -> io::Result<u64> {
        let files = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(0),
            files => files?,
        };
        let mut freed = 0;
        for file in files {
            let (size, path) = file.and_then(|file| Ok((file.metadata()?.len(), file.path())))?;
            if path.extension().is_some_and(|extension| extension == EXTENSION) || path.ends_with(PARTIAL) {
                fs::remove_file(path)?;
                freed += size;
            }
        }
        Ok(freed)
    }
}
