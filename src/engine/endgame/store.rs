//! Finds the tables for one game's odds: those that the user has built, or else the built-in ones.

use std::{
    borrow::Cow,
    fs, io,
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    catalogue::{CATALOGUE, TableSpec},
    lookup::{EndgameTables, is_compatible_with_odds},
    table::{RiskTable, VERSION},
};
use crate::{engine::table_files, game::SpawnOdds, util::files};

/// The state of a table's file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TableFileState {
    Ready,
    Missing,
    Damaged,
    /// The file could not be read, so it may well be intact.
    Unreadable,
}

/// The status of one table, as `bot2048 tables status` shows it.
#[derive(Serialize)]
pub struct TableStatus {
    pub name: &'static str,
    /// The state of the user's file. A missing file counts as ready if the built-in table replaces
    /// it.
    pub state: TableFileState,
    /// Whether the built-in table is the one in use.
    pub built_in: bool,
    /// The size of the built-in table if that is in use, or else of the user's file.
    pub bytes: u64,
    /// Where the user's file is, or would be.
    pub path: PathBuf,
}

/// The tables of one folder, for one chance of a 4.
pub struct TableStore {
    folder: PathBuf,
    four_chance: f32,
    specs: Vec<TableSpec>,
}

impl TableStore {
    /// A store whose user-built tables are in `folder`. `None` for a game that spawns tiles other
    /// than 2s and 4s, which no table covers.
    pub fn new(folder: PathBuf, odds: &SpawnOdds) -> Option<Self> {
        Some(Self {
            folder,
            four_chance: odds.four_chance()? as f32,
            specs: CATALOGUE.to_vec(),
        })
    }

    /// Like [`Self::new`], with the user's cache folder.
    pub fn in_cache(odds: &SpawnOdds) -> Option<Self> {
        // A user with no home folder still has the built-in tables.
        Self::new(files::cache_folder().unwrap_or_default(), odds)
    }

    /// The [`Self::tables`] of [`Self::in_cache`]; none for odds that no table covers.
    pub fn tables_in_cache(odds: &SpawnOdds) -> EndgameTables {
        let store = Self::in_cache(odds);
        store.map(|store| store.tables()).unwrap_or_default()
    }

    /// Restricts the store to the table called `name`. `None` if there is no such table.
    pub fn only(mut self, name: &str) -> Option<Self> {
        self.specs.retain(|spec| spec.name == name);
        (!self.specs.is_empty()).then_some(self)
    }

    #[cfg(test)]
    pub(super) fn with_spec(self, spec: TableSpec) -> Self {
        Self {
            specs: vec![spec],
            ..self
        }
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn four_chance(&self) -> f32 {
        self.four_chance
    }

    pub(super) fn specs(&self) -> &[TableSpec] {
        &self.specs
    }

    pub(super) fn path(&self, spec: &TableSpec) -> PathBuf {
        self.folder
            .join(table_files::file_name(spec.name, self.four_chance, VERSION))
    }

    /// Reads and checks the user's file.
    pub(super) fn read(&self, spec: &TableSpec) -> Result<RiskTable, TableFileState> {
        let bytes = fs::read(self.path(spec)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => TableFileState::Missing,
            _ => TableFileState::Unreadable,
        })?;
        RiskTable::open(spec, self.four_chance, Cow::Owned(bytes))
            .filter(RiskTable::has_valid_checksum)
            .ok_or(TableFileState::Damaged)
    }

    /// The built-in table, or `None` if it does not suit the odds.
    fn built_in(&self, spec: &TableSpec) -> Option<RiskTable> {
        let odds = SpawnOdds::with_four_chance(self.four_chance.into());
        RiskTable::built_in(spec)
            .filter(|table| is_compatible_with_odds(table.four_chance(), &odds))
    }

    /// The user's table, or else the built-in one. Warns of a user's file that cannot be used.
    fn load(&self, spec: &TableSpec) -> Option<RiskTable> {
        let path = self.path(spec);
        match self.read(spec) {
            Ok(table) => return Some(table),
            Err(TableFileState::Damaged) => {
                log::warn!("{} is damaged; run `bot2048 tables build`", path.display())
            }
            Err(TableFileState::Unreadable) => {
                log::warn!("going without {}, which cannot be read", path.display())
            }
            Err(TableFileState::Ready | TableFileState::Missing) => {}
        }
        self.built_in(spec)
    }

    /// Every table that there is for these odds. Warns of files that cannot be used.
    pub fn tables(&self) -> EndgameTables {
        EndgameTables::new(self.specs.iter().filter_map(|spec| self.load(spec)))
    }

    /// The status of every table. This reads and checks each of the user's files.
    pub fn statuses(&self) -> Vec<TableStatus> {
        self.specs.iter().map(|spec| self.status(spec)).collect()
    }

    pub(super) fn status(&self, spec: &TableSpec) -> TableStatus {
        let path = self.path(spec);
        let (state, built_in) = match (self.read(spec), self.built_in(spec)) {
            (Ok(_), _) => (TableFileState::Ready, None),
            (Err(TableFileState::Missing), Some(table)) => (TableFileState::Ready, Some(table)),
            (Err(state), built_in) => (state, built_in),
        };
        let bytes = match &built_in {
            Some(table) => table.byte_count() as u64,
            None => fs::metadata(&path).map_or(0, |file| file.len()),
        };
        TableStatus {
            name: spec.name,
            state,
            built_in: built_in.is_some(),
            bytes,
            path,
        }
    }
}
