use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;

use super::DEFAULT_ASSIGNMENT;
use super::compare::CompareOption;
use crate::assignment::Assignment;
use crate::document::Document;
use crate::exit::{self, Exit};
use crate::gradescope;

/// Grade on Gradescope
#[derive(clap::Subcommand)]
#[command(after_help = "Example: referee gradescope pack --policy policy.toml -o autograder.zip")]
pub enum Gradescope {
    /// Write an autograder zip to upload
    #[command(after_help = "Example: referee gradescope pack -a battleships -o autograder.zip")]
    Pack {
        /// A built-in assignment, or a folder that holds assignment.toml
        #[arg(short, long, value_name = "A", default_value = DEFAULT_ASSIGNMENT)]
        assignment: String,
        /// Dates, the daily limit, the early bonus, extensions and overrides
        #[arg(long, value_name = "FILE")]
        policy: Option<PathBuf>,
        /// For a console program: whether its exact wording counts
        #[arg(long, value_enum, default_value_t = CompareOption::Exact)]
        compare: CompareOption,
        /// The referee binary to pack [default: this one]
        #[arg(long, value_name = "FILE")]
        binary: Option<PathBuf>,
        /// The zip to write
        #[arg(short, long, value_name = "ZIP")]
        out: PathBuf,
    },
    /// What that zip runs
    #[command(after_help = "Example: referee gradescope run --root /autograder")]
    Run {
        /// Holds source/, submission/, submission_metadata.json and results/
        #[arg(long, value_name = "DIR", default_value = "/autograder")]
        root: PathBuf,
    },
    /// For setup.sh: list what this machine lacks of the zip's needs
    #[command(hide = true)]
    Lacks {
        #[arg(long)]
        root: PathBuf,
    },
    /// For setup.sh: fail unless the tools are there and the solution earns full marks
    #[command(hide = true)]
    Prove {
        #[arg(long)]
        root: PathBuf,
    },
}

impl Gradescope {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Pack { assignment, policy, compare, binary, out } => {
                let policy = policy.as_deref().map(Document::read).transpose()?;
                let loaded = Assignment::load(&assignment)?;
                gradescope::pack(&loaded, policy.as_ref(), compare.into(), binary.as_deref(), &out)?;
                exit::say(format_args!("Wrote {}. Upload it under Configure Autograder.", out.display()));
                super::on_open_questions(&loaded, &assignment).lines().for_each(exit::say);
            }
            Self::Run { root } => gradescope::run(&root)?,
            Self::Lacks { root } => writeln!(io::stdout(), "{}", gradescope::orders(&root)?.join("\n"))?,
            Self::Prove { root } => writeln!(io::stdout(), "{}", gradescope::prove(&root)?)?,
        }
        Ok(Exit::Done)
    }
}
