//! The evaluators by name. A new one needs its own module and an entry in [`EVALUATORS`].

use std::sync::Arc;

use anyhow::Result;

use super::{
    Evaluator, HeuristicEvaluator, HeuristicWeights, MlpEvaluator, MlpNetwork, NtupleNetwork,
    risk::RiskEvaluator,
};
use crate::{
    game::Bitboard,
    nn::model::{ModelArchive, ModelKind},
};

/// An evaluator's name, and where its values come from.
#[derive(Clone, Copy, Debug)]
pub struct EvaluatorSpec {
    pub name: &'static str,
    pub source: EvaluatorSource,
}

/// What an evaluator is made from.
#[derive(Clone, Copy, Debug)]
pub enum EvaluatorSource {
    /// The weights under `[heuristic]` in the config.
    Weights,
    /// The built-in risk network, unless a model is named.
    RiskNetwork,
    /// A model that the user has trained.
    Trained(ModelKind, EvaluatorConstructor),
}

/// Builds an evaluator from a model file and the config's weights.
type EvaluatorConstructor = fn(&ModelArchive, &HeuristicWeights) -> Result<Box<dyn Evaluator>>;

/// The risk network.
pub const RISK: EvaluatorSpec = EvaluatorSpec {
    name: "risk",
    source: EvaluatorSource::RiskNetwork,
};
/// The sum of the user's weighted rules.
pub const HEURISTIC: EvaluatorSpec = EvaluatorSpec {
    name: "heuristic",
    source: EvaluatorSource::Weights,
};

/// Every evaluator that can be named in a flag or a config.
pub const EVALUATORS: [EvaluatorSpec; 4] = [
    RISK,
    HEURISTIC,
    EvaluatorSpec {
        name: "mlp",
        source: EvaluatorSource::Trained(ModelKind::Mlp, |model, weights| {
            Ok(Box::new(MlpEvaluator {
                network: MlpNetwork::load(model, MlpEvaluator::WEIGHTS_KEY)?,
                loss: weights["loss"],
            }))
        }),
    },
    EvaluatorSpec {
        name: "ntuple",
        source: EvaluatorSource::Trained(ModelKind::Ntuple, |model, _| {
            Ok(Box::new(NtupleNetwork::load(model)?.0))
        }),
    },
];

/// The evaluator that the user asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EvaluatorChoice {
    /// The weights. Under expectimax on 4x4, the risk network vetoes their risky moves.
    Auto,
    Named(EvaluatorSpec),
}

impl strum::VariantArray for EvaluatorChoice {
    const VARIANTS: &[Self] = &{
        let mut choices = [Self::Auto; 1 + EVALUATORS.len()];
        let mut index = 0;
        while index < EVALUATORS.len() {
            choices[1 + index] = Self::Named(EVALUATORS[index]);
            index += 1;
        }
        choices
    };
}

/// The choice's name in flags and configs.
impl From<EvaluatorChoice> for &str {
    fn from(choice: EvaluatorChoice) -> Self {
        match choice {
            EvaluatorChoice::Auto => "auto",
            EvaluatorChoice::Named(spec) => spec.name,
        }
    }
}

impl PartialEq for EvaluatorSpec {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// An evaluator ready for use. The heuristic and the risk network keep their concrete types, since
/// expectimax has a separate search for each and inlines them into it.
#[derive(Clone)]
pub enum LoadedEvaluator {
    Heuristic(Arc<HeuristicEvaluator>),
    Risk(Arc<RiskEvaluator>),
    Learned(Arc<Box<dyn Evaluator>>),
}

impl LoadedEvaluator {
    /// The evaluator as a trait object, for callers that do not need it inlined.
    pub fn to_dyn(&self) -> Arc<dyn Evaluator> {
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

    fn terminal_value(&self, board: Bitboard) -> f32 {
        (**self).terminal_value(board)
    }
}
