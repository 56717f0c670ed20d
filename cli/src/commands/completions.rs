//! `wavelane completions`.

use clap_complete::Shell;

use crate::failure::Outcome;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wavelane completions bash > ~/.local/share/bash-completion/completions/wavelane
  wavelane completions fish > ~/.config/fish/completions/wavelane.fish")]
pub struct Arguments {
    /// The shell to write a script for
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command: clap::Command) -> Outcome {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "wavelane", &mut script);
    output::to_stdout(&|out| out.write_all(&script))
}
