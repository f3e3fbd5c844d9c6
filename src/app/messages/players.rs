//! What a config's players go by, in words.

use crate::{
    engine::search::MoveChooser,
    player::{DecisionSource, ModelNotice},
};

/// Names the config in use and, unless it is a trained model or none, the evaluator that decides
/// the moves.
pub fn describe_config(config_name: &str, source: DecisionSource) -> String {
    let evaluator = match source {
        DecisionSource::VetoableWeights => " The weights choose, and the risk network vetoes.",
        DecisionSource::RiskNetwork => " Evaluator: the risk network alone.",
        DecisionSource::Weights => " Evaluator: the heuristic, with the config's weights.",
        DecisionSource::Solution => " Evaluator: the solution of 3x3.",
        DecisionSource::Other => "",
    };
    format!("Config: {config_name}.{evaluator}")
}

/// How the players differ from what the config asks for, and what to do about it.
pub fn format_model_notice(notice: &ModelNotice) -> String {
    match notice {
        ModelNotice::Unused(path) => format!(
            "{} is not used: name its strategy (neat) or its evaluator (mlp, ntuple or risk).",
            path.display()
        ),
        ModelNotice::HeuristicFallback => {
            "There is no mlp model yet, so the heuristic stands in. Make one with: bot2048 train \
             mlp"
            .to_owned()
        }
    }
}

/// What has decided a move, to follow the words "chosen by".
pub fn describe_chooser(chooser: MoveChooser) -> &'static str {
    match chooser {
        MoveChooser::Weights => "the weights",
        MoveChooser::Veto => "the network's veto",
        MoveChooser::Table => "a table",
        MoveChooser::Network => "the network",
    }
}
