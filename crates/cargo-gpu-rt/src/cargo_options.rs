//! Cargo's own flags, which may stand anywhere among the tool's.

use std::ffi::OsString;
use std::path::PathBuf;

pub const FORWARD: &str = "cargo-flag";

#[derive(Clone, Debug, Default, clap::Args)]
#[command(
    next_help_heading = "Cargo options",
    after_help = "Any other flag, such as --release, --bin or --features, goes to cargo.",
    about = None,
    long_about = None
)]
pub struct CargoOptions {
    /// The package's Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Cargo's target folder. Images go in its gpu-rt/GPU
    #[arg(long, value_name = "PATH")]
    pub target_dir: Option<PathBuf>,
    #[arg(long = FORWARD, hide = true, allow_hyphen_values = true)]
    pub flags: Vec<OsString>,
}

impl CargoOptions {
    /// Whether a long flag was given, with its value in the same word or not.
    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|word| word.to_string_lossy().split('=').next() == Some(flag))
    }

    /// Whether a flag such as `--lib` or `--test NAME` was given.
    pub fn selects_targets(&self) -> bool {
        let kinds = "--lib --bin --bins --test --tests --example --examples --bench --benches \
                     --all-targets";
        kinds.split(' ').any(|flag| self.has(flag))
    }

    /// Removes the words that are neither one of `cargo test`'s flags nor the value of one.
    pub fn take_positionals(&mut self) -> Vec<OsString> {
        let with_value = "-p --package --exclude --bin --test --example --bench -F --features -j \
                          --jobs --profile --message-format --color --config --lockfile-path -Z";
        let mut is_value = false;
        let positionals = self.flags.extract_if(.., |word| {
            let takes_value = with_value.split(' ').any(|flag| word == flag);
            !std::mem::replace(&mut is_value, takes_value)
                && !word.as_encoded_bytes().starts_with(b"-")
        });
        positionals.collect()
    }

    /// Each value that a long or short flag was given.
    pub fn values(&self, flag: &str) -> Vec<&str> {
        let mut words = self.flags.iter().filter_map(|word| word.to_str());
        let mut values = Vec::new();
        while let Some(word) = words.next() {
            values.extend(match word.strip_prefix(flag) {
                Some("") => words.next(),
                Some(rest) => rest.strip_prefix('=').or((flag.len() == 2).then_some(rest)),
                None => None,
            });
        }
        values
    }
}

/// If `subcommand` has [`CargoOptions`], marks each word that it does not know as one for cargo.
pub fn mark_forwarded(subcommand: &clap::Command, words: Vec<OsString>) -> Vec<OsString> {
    let find =
        |name: &str| subcommand.get_arguments().find(|argument| argument.get_long() == Some(name));
    if find(FORWARD).is_none() {
        return words;
    }
    let (mut marked, mut words) = (Vec::new(), words.into_iter());
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let known = text.strip_prefix("--").and_then(|flag| find(flag.split('=').next()?));
        if known.is_none() && !["--", "-h", "--help"].contains(&&*text) {
            marked.push(format!("--{FORWARD}").into());
        }
        marked.push(word);
        if text == "--" {
            marked.extend(&mut words);
        } else if known.is_some_and(|known| known.get_action().takes_values())
            && !text.contains('=')
        {
            marked.extend(words.next());
        }
    }
    marked
}
