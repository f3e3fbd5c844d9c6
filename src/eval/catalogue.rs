//! Every evaluator by its name. A new one needs its file and a line here.

use std::sync::{Arc, LazyLock};

use anyhow::Result;

use super::{Evaluator, Heuristic, Mlp, Network, Ntuple, Weights, risk::Risk};
use crate::{
    game::Bitboard,
    model::{ModelArchive, ModelKind},
};

/// An evaluator's name, and where its values come from.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    pub name: &'static str,
    pub source: Source,
}

/// What an evaluator is made from.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Weights,
    /// The built-in risk network, unless a model is named.
    RiskNetwork,
    /// A model that the user has trained.
    Trained(ModelKind, Open),
}

type Open = fn(&ModelArchive, &Weights) -> Result<Box<dyn Evaluator>>;

pub const RISK: Listing = Listing { name: "risk", source: Source::RiskNetwork };
pub const HEURISTIC: Listing = Listing { name: "heuristic", source: Source::Weights };

pub const EVALUATORS: [Listing; 4] = [
    RISK,
    HEURISTIC,
    Listing {
        name: "mlp",
        source: Source::Trained(ModelKind::Mlp, |model, weights| {
            Ok(Box::new(Mlp { network: Network::load(model, Mlp::WEIGHTS)?, loss: weights["loss"] }))
        }),
    },
    Listing {
        name: "ntuple",
        source: Source::Trained(ModelKind::Ntuple, |model, _| Ok(Box::new(Ntuple::load(model)?.0))),
    },
];

/// The evaluator that the user asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    /// See [`Config::evaluator`](crate::config::Config::evaluator).
    Auto,
    Named(Listing),
}

impl clap::ValueEnum for Choice {
    fn value_variants<'a>() -> &'a [Self] {
        static CHOICES: LazyLock<Vec<Choice>> =
            LazyLock::new(|| [Choice::Auto].into_iter().chain(EVALUATORS.map(Choice::Named)).collect());
        &CHOICES
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(match self {
            Self::Auto => "auto".into(),
            Self::Named(listing) => listing.name.into(),
        })
    }
}

impl PartialEq for Listing {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// An evaluator ready for use. The first two are apart, since expectimax inlines them, each in a search of its own.
#[derive(Clone)]
pub enum Loaded {
    Heuristic(Arc<Heuristic>),
    Risk(Arc<Risk>),
    Learned(Arc<Box<dyn Evaluator>>),
}

impl Loaded {
    pub fn shared(&self) -> Arc<dyn Evaluator> {
        match self {
            Self::Heuristic(heuristic) => heuristic.clone(),
            Self::Risk(risk) => risk.clone(),
            Self::Learned(learned) => learned.clone(),
        }
    }
}

impl Evaluator for Box<dyn Evaluator> {
    fn value(&self, board: Bitboard) -> f32 {
        (**self).value(board)
    }

    fn lost(&self, board: Bitboard) -> f32 {
        (**self).lost(board)
    }
}
