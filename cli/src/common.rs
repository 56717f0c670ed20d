//! The options of every command.

use crate::choice::Selectors;
use crate::output::Format;

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    #[command(flatten)]
    pub devices: Selectors,
    /// How to print results
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,
}
