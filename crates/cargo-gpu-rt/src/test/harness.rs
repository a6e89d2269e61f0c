//! Gives a test image libtest's flags and output.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use gpu_rt_abi::manifest::Test;
use libtest_mimic::{Arguments, Completion, FormatSetting, Trial};

use super::pool::Pool;
use super::verdict::Transcript;
use super::worker::{Job, Subject};
use crate::run_options::RunOptions;

/// For a test that has none of its own, without `--timeout`.
pub const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Parser)]
#[command(no_binary_name = true, about = None, long_about = None, after_help = None)]
#[command(override_usage = "cargo gpu-rt test -- [OPTIONS] [FILTER]...")]
#[command(mut_arg("nocapture", |flag| flag.help("Print the tests' output as it comes")))]
#[command(mut_arg("show_output", |flag| flag.help("Show the output of tests that pass")))]
#[command(mut_arg("test_threads", |flag| flag.help("Worker processes [default: 1]")))]
struct Flags {
    #[command(flatten)]
    libtest: Arguments,
    #[arg(hide = true)]
    more_filters: Vec<String>,
    #[arg(long, hide = true)]
    no_capture: bool,
}

pub struct Harness {
    flags: Flags,
    pool: Arc<Pool>,
}

impl Harness {
    /// Ends the process if `words` are not libtest's flags.
    pub fn new(words: &[OsString]) -> Self {
        let mut flags = Flags::try_parse_from(words).unwrap_or_else(|error| crate::usage(&error));
        let from_environment = env::var_os("RUST_TEST_NOCAPTURE").is_some_and(|value| value != "0");
        let libtest = &mut flags.libtest;
        libtest.nocapture |= flags.no_capture || from_environment;
        libtest.test_threads = Some(libtest.test_threads.unwrap_or(1).max(1));
        // SAFETY: it sets no handler. libtest-mimic would panic once its reader has gone.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
        Self { flags, pool: Arc::default() }
    }

    /// For cargo's own `--quiet`.
    pub fn be_quiet(&mut self, quiet: bool) {
        self.flags.libtest.quiet |= quiet && self.flags.libtest.format.is_none();
    }

    pub fn only_lists(&self) -> bool {
        self.flags.libtest.list
    }

    /// Returns whether no test failed.
    pub fn run(&self, image: &Path, tests: Vec<Test>, options: &RunOptions) -> Result<bool> {
        let flags = self.flags_for(&tests);
        let subject = Arc::new(Subject { image: image.into(), options: options.flags() });
        let successes = Arc::new(Mutex::new(Vec::new()));
        let (mut trials, mut needs_device) = (Vec::new(), false);
        for (number, test) in tests.into_iter().enumerate() {
            let (name, ignore) = (test.name.clone(), test.ignore.clone());
            let job = Job::new(number, &test, options);
            let (pool, subject, successes) =
                (self.pool.clone(), subject.clone(), successes.clone());
            let (nocapture, show_output) = (flags.nocapture, flags.show_output);
            let trial = Trial::test(&name, move || {
                let mut transcript = Transcript::new(nocapture);
                let ending = pool.run(&subject, job, &mut transcript);
                let output = transcript.judge(&test, ending)?;
                if show_output && !output.is_empty() {
                    successes.lock().expect("nothing panics under it").push((test.name, output));
                }
                Ok(())
            });
            let trial = trial.with_ignored_flag(ignore.is_some());
            needs_device |=
                !flags.list && !flags.is_filtered_out(&trial) && !flags.is_ignored(&trial);
            trials.push(match ignore {
                // libtest-mimic prints a reason only for a test that ignores itself.
                Some(reason) if !reason.is_empty() && !flags.list && flags.is_ignored(&trial) => {
                    Trial::ignorable_test(name, || Ok(Completion::ignored_with(reason)))
                }
                _ => trial,
            });
        }
        if needs_device {
            // A device that cannot load the image is the tool's failure, and not each test's.
            self.pool.prepare(&subject)?;
        }
        let conclusion = libtest_mimic::run(&flags, trials);

        let successes = successes.lock().expect("nothing panics under it");
        if !successes.is_empty() && flags.format != Some(FormatSetting::Json) {
            let mut stdout = io::stdout().lock();
            writeln!(stdout, "successes:\n")?;
            for (name, output) in successes.iter() {
                writeln!(stdout, "---- {name} ----\n{output}")?;
            }
        }
        if options.stats && needs_device {
            self.pool.print_stats()?;
        }
        Ok(!conclusion.has_failed())
    }

    /// libtest-mimic takes one filter. Several become a list of the names to skip.
    fn flags_for(&self, tests: &[Test]) -> Arguments {
        let Flags { libtest, more_filters, .. } = &self.flags;
        if more_filters.is_empty() {
            return libtest.clone();
        }
        let matches = |name: &String, filter: &String| {
            if libtest.exact { name == filter } else { name.contains(filter) }
        };
        let skip = tests.iter().map(|test| test.name.clone()).filter(|name| {
            !libtest.filter.iter().chain(more_filters).any(|filter| matches(name, filter))
                || libtest.skip.iter().any(|filter| matches(name, filter))
        });
        Arguments { filter: None, exact: true, skip: skip.collect(), ..libtest.clone() }
    }
}
