//! Every evaluator by its name. A new one needs its file and a line here.

use std::sync::Arc;

use anyhow::Result;

use super::{Evaluator, Heuristic, Mlp, Network, Ntuple, Weights};
use crate::{
    game::Bitboard,
    model::{Kind, Model},
};

#[derive(Clone, Copy, Debug)]
pub struct Listing {
    pub name: &'static str,
    /// `None` for the heuristic.
    pub learned: Option<(Kind, Open)>,
}

type Open = fn(&Model, &Weights) -> Result<Box<dyn Evaluator>>;

pub const EVALUATORS: [Listing; 3] = [
    Listing { name: "heuristic", learned: None },
    Listing {
        name: "mlp",
        learned: Some((Kind::Mlp, |model, weights| {
            Ok(Box::new(Mlp { network: Network::load(model, Mlp::WEIGHTS)?, loss: weights.loss }))
        })),
    },
    Listing { name: "ntuple", learned: Some((Kind::Ntuple, |model, _| Ok(Box::new(Ntuple::load(model)?.0)))) },
];

impl clap::ValueEnum for Listing {
    fn value_variants<'a>() -> &'a [Self] {
        &EVALUATORS
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.name.into())
    }
}

impl PartialEq for Listing {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// An evaluator ready for use. The heuristic is apart, since it is so quick that expectimax must inline it.
#[derive(Clone)]
pub enum Loaded {
    Heuristic(Arc<Heuristic>),
    Learned(Arc<Box<dyn Evaluator>>),
}

impl Loaded {
    pub fn shared(&self) -> Arc<dyn Evaluator> {
        match self {
            Self::Heuristic(heuristic) => heuristic.clone(),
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
