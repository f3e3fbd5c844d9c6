//! The flag that says whose chances to give.

use crate::review::PlayerLevel;

#[derive(clap::Args)]
pub struct LevelArgs {
    /// Judge as for a simulated player who makes this tile in about every other game: 512, 1024,
    /// 2048, 4096 or 8192. Or `bot` [default: estimated from your own moves]
    #[arg(long, value_name = "TILE")]
    pub level: Option<PlayerLevel>,
}
