//! Finds the tables for one game's odds: those that the user has built, or else the built-in ones.

use std::{
    borrow::Cow,
    fs, io,
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    advice::{EndgameTablebase, is_compatible_with_odds},
    catalogue::{BUILT_IN_FOUR_CHANCE, CATALOGUE, FormationSpec},
    formation::Formation,
    table::{AfterstateTable, VERSION},
};
use crate::{engine::table_files, game::SpawnOdds, util::files};

/// What is known of a table's file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TableFileState {
    Ready,
    Missing,
    Damaged,
    /// The file could not be read, and may well be sound.
    Unreadable,
}

/// How one table stands.
#[derive(Serialize)]
pub struct TableStatus {
    pub name: &'static str,
    /// Of the user's file, if there is one.
    pub state: TableFileState,
    /// Whether the built-in table is the one in use.
    pub built_in: bool,
    pub bytes: u64,
    /// Where the user's file is, or would be.
    pub path: PathBuf,
}

/// The tables of one folder, for one chance of a 4.
pub struct TableStore {
    folder: PathBuf,
    four_chance: f32,
    specs: Vec<FormationSpec>,
}

impl TableStore {
    /// The user's files are those in `folder`. `None` for a game that spawns more than 2s and 4s, which no
    /// table covers.
    pub fn new(folder: PathBuf, odds: &SpawnOdds) -> Option<Self> {
        Some(Self {
            folder,
            four_chance: odds.four_chance()? as f32,
            specs: CATALOGUE.to_vec(),
        })
    }

    /// The same with the user's cache folder.
    pub fn in_cache(odds: &SpawnOdds) -> Option<Self> {
        // A user with no home still has the built-in tables.
        Self::new(files::cache_folder().unwrap_or_default(), odds)
    }

    /// The same store with only one of the formations. `None` if none has that name.
    pub fn only(mut self, name: &str) -> Option<Self> {
        self.specs.retain(|listing| listing.formation.name == name);
        (!self.specs.is_empty()).then_some(self)
    }

    #[cfg(test)]
    pub(super) fn with_spec(self, listing: FormationSpec) -> Self {
        Self {
            specs: vec![listing],
            ..self
        }
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn four_chance(&self) -> f32 {
        self.four_chance
    }

    pub(super) fn specs(&self) -> &[FormationSpec] {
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
    pub(super) fn read(&self, formation: &Formation) -> Result<AfterstateTable, TableFileState> {
        let bytes = fs::read(self.path(formation)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => TableFileState::Missing,
            _ => TableFileState::Unreadable,
        })?;
        AfterstateTable::open(formation, self.four_chance, Cow::Owned(bytes))
            .filter(AfterstateTable::has_valid_checksum)
            .ok_or(TableFileState::Damaged)
    }

    /// `None` if it does not suit the odds.
    fn built_in(&self, listing: &FormationSpec) -> Option<AfterstateTable> {
        let odds = SpawnOdds::with_four_chance(self.four_chance.into());
        let table = AfterstateTable::open(
            &listing.formation,
            BUILT_IN_FOUR_CHANCE,
            Cow::Borrowed(listing.built_in),
        );
        table.filter(|table| is_compatible_with_odds(table.four_chance(), &odds))
    }

    /// Every formation that has a table, in order of preference. It warns of files that cannot be used.
    pub fn endgames(&self) -> Vec<EndgameTablebase> {
        let endgame = |listing: &FormationSpec| {
            let own = self.read(&listing.formation).inspect_err(|state| {
                let path = self.path(&listing.formation);
                match state {
                    TableFileState::Damaged => {
                        log::warn!("{} is damaged; run `bot2048 tables build`", path.display())
                    }
                    TableFileState::Unreadable => {
                        log::warn!("going without {}, which cannot be read", path.display())
                    }
                    TableFileState::Ready | TableFileState::Missing => {}
                }
            });
            Some(EndgameTablebase::new(
                &listing.formation,
                own.ok().or_else(|| self.built_in(listing))?,
            ))
        };
        self.specs.iter().filter_map(endgame).collect()
    }

    /// Reads and checks every file.
    pub fn statuses(&self) -> Vec<TableStatus> {
        self.specs
            .iter()
            .map(|listing| self.status(listing))
            .collect()
    }

    pub(super) fn status(&self, listing: &FormationSpec) -> TableStatus {
        let path = self.path(&listing.formation);
        let own = self.read(&listing.formation).map(drop);
        let built_in = self.built_in(listing).filter(|_| own.is_err());
        let state = match own {
            Ok(()) => TableFileState::Ready,
            Err(TableFileState::Missing) if built_in.is_some() => TableFileState::Ready,
            Err(state) => state,
        };
        let file_bytes = fs::metadata(&path).map_or(0, |file| file.len());
        let bytes = built_in
            .as_ref()
            .map_or(file_bytes, |table| table.byte_count() as u64);
        TableStatus {
            name: listing.formation.name,
            state,
            built_in: built_in.is_some(),
            bytes,
            path,
        }
    }
}
