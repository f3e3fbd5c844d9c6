//! Finds the tables for one game's odds: those that the user has built, or else the built-in ones.

use std::{
    borrow::Cow,
    fs, io,
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    advice::{EndgameTablebase, is_compatible_with_odds},
    catalogue::{BUILT_IN_FOUR_CHANCE, CATALOGUE, CatalogueEntry},
    formation::Formation,
    table::{FormationChanceTable, VERSION},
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
    specs: Vec<CatalogueEntry>,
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

    /// Restricts the store to the formation called `name`. `None` if there is no such formation.
    pub fn only(mut self, name: &str) -> Option<Self> {
        self.specs.retain(|spec| spec.formation.name == name);
        (!self.specs.is_empty()).then_some(self)
    }

    #[cfg(test)]
    pub(super) fn with_spec(self, spec: CatalogueEntry) -> Self {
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

    pub(super) fn specs(&self) -> &[CatalogueEntry] {
        &self.specs
    }

    pub(super) fn path(&self, formation: &Formation) -> PathBuf {
        self.folder.join(table_files::file_name(
            formation.name,
            self.four_chance,
            VERSION,
        ))
    }

    /// Reads and checks the user's file.
    pub(super) fn read(
        &self,
        formation: &Formation,
    ) -> Result<FormationChanceTable, TableFileState> {
        let bytes = fs::read(self.path(formation)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => TableFileState::Missing,
            _ => TableFileState::Unreadable,
        })?;
        FormationChanceTable::open(formation, self.four_chance, Cow::Owned(bytes))
            .filter(FormationChanceTable::has_valid_checksum)
            .ok_or(TableFileState::Damaged)
    }

    /// The built-in table, or `None` if it does not suit the odds.
    fn built_in(&self, spec: &CatalogueEntry) -> Option<FormationChanceTable> {
        let odds = SpawnOdds::with_four_chance(self.four_chance.into());
        let table = FormationChanceTable::open(
            &spec.formation,
            BUILT_IN_FOUR_CHANCE,
            Cow::Borrowed(spec.built_in),
        );
        table.filter(|table| is_compatible_with_odds(table.four_chance(), &odds))
    }

    /// The user's table, or else the built-in one. Warns of a user's file that cannot be used.
    fn load(&self, spec: &CatalogueEntry) -> Option<FormationChanceTable> {
        let path = self.path(&spec.formation);
        match self.read(&spec.formation) {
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

    /// Every formation that has a table, in order of preference. Warns of files that cannot be
    /// used.
    pub fn endgames(&self) -> Vec<EndgameTablebase> {
        self.specs
            .iter()
            .filter_map(|spec| Some(EndgameTablebase::new(&spec.formation, self.load(spec)?)))
            .collect()
    }

    /// The status of every table. This reads and checks each of the user's files.
    pub fn statuses(&self) -> Vec<TableStatus> {
        self.specs.iter().map(|spec| self.status(spec)).collect()
    }

    pub(super) fn status(&self, spec: &CatalogueEntry) -> TableStatus {
        let path = self.path(&spec.formation);
        let (state, built_in) = match (self.read(&spec.formation), self.built_in(spec)) {
            (Ok(_), _) => (TableFileState::Ready, None),
            (Err(TableFileState::Missing), Some(table)) => (TableFileState::Ready, Some(table)),
            (Err(state), built_in) => (state, built_in),
        };
        let bytes = match &built_in {
            Some(table) => table.byte_count() as u64,
            None => fs::metadata(&path).map_or(0, |file| file.len()),
        };
        TableStatus {
            name: spec.formation.name,
            state,
            built_in: built_in.is_some(),
            bytes,
            path,
        }
    }
}
