//! Runs the test suites of published crates on the device, with their source unchanged.

use crate::setup::{self, Profile, target};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use toml_edit::{DocumentMut, Item};
use xshell::{Shell, cmd};

const HOST_ONLY: &str = r#"cfg(not(any(target_arch = "nvptx64", target_arch = "amdgpu")))"#;

struct Crate {
    name: &'static str,
    version: &'static str,
    /// Dev-dependencies that need an operating system. They are moved, as `cargo gpu-rt test` advises.
    host_only: &'static [&'static str],
    /// For `cargo gpu-rt test`.
    flags: &'static str,
    /// Tests that build, and must fail for a cause that docs/testing.md gives.
    cannot_run: &'static [&'static str],
}

const CRATES: [Crate; 5] = [
    Crate {
        name: "itoa",
        version: "1.0.19",
        host_only: &["criterion"],
        flags: "",
        cannot_run: &[],
    },
    Crate {
        name: "semver",
        version: "1.0.28",
        host_only: &["criterion"],
        flags: "",
        cannot_run: &[],
    },
    Crate {
        name: "hex",
        version: "0.4.3",
        host_only: &["criterion", "faster-hex", "rustc-hex", "serde", "serde_json", "version-sync"],
        flags: "--lib",
        cannot_run: &[],
    },
    Crate {
        name: "arrayvec",
        version: "0.7.9",
        host_only: &["bencher", "serde_test"],
        flags: "--stack 256K --timeout 600",
        cannot_run: &["test_drop_panics"],
    },
    Crate {
        name: "heapless",
        version: "0.9.4",
        host_only: &[],
        flags: "--stack 1M --timeout 600",
        cannot_run: &[
            "deque::tests::test_use_after_free_clear",
            "history_buf::tests::test_use_after_free_clear",
            "history_buf::tests::test_use_after_free_write",
            "index_map::tests::test_use_after_free_clear",
            "index_map::tests::truncate_exception_safe",
            "index_map::tests::unwind_safe_retain",
            "vec::tests::use_after_free_intoiter_drop",
            "vec::tests::vec_retain_panic",
            "spsc::tests::peek_concurrency",
            "contention",
            "mpmc_contention",
            "once",
            "scoped",
            "twice",
            "unchecked",
        ],
    },
];

/// Run the tests of five crates from crates.io on both targets, in debug and release
#[derive(clap::Args)]
pub struct Crates {
    /// Only these crates
    #[arg(value_parser = CRATES.map(|listed| listed.name))]
    names: Vec<String>,
    /// Only debug for sm_90 and release for gfx942
    #[arg(long)]
    short: bool,
}

impl Crates {
    /// What CI can afford.
    pub fn short() -> Self {
        Self { names: Vec::new(), short: true }
    }

    pub fn run(&self, shell: &Shell) -> Result<()> {
        let tool = setup::tool(shell, Profile::Debug)?;
        let builds = [
            ("sm_90", Profile::Debug),
            ("gfx942", Profile::Release),
            ("sm_90", Profile::Release),
            ("gfx942", Profile::Debug),
        ];
        let is_chosen = |listed: &&Crate| {
            self.names.is_empty() || self.names.iter().any(|name| name == listed.name)
        };
        let mut failures = 0;
        for listed in CRATES.iter().filter(is_chosen) {
            let _folder = shell.push_dir(listed.fetch(shell)?);
            for &(gpu, profile) in &builds[..if self.short { 2 } else { 4 }] {
                let outcome = listed.test(shell, &tool, gpu, profile);
                failures += usize::from(outcome.is_err());
                let outcome = outcome.unwrap_or_else(|error| format!("FAILED: {error:#}"));
                println!(
                    "{} {}, {gpu} {}: {outcome}",
                    listed.name,
                    listed.version,
                    profile.folder()
                );
            }
        }
        ensure!(failures == 0, "{failures} runs of crates' tests failed");
        Ok(())
    }
}

impl Crate {
    /// A copy of the published files, of which only the manifest is edited.
    fn fetch(&self, shell: &Shell) -> Result<PathBuf> {
        let Self { name, version, .. } = self;
        let folder = target().join(format!("crates/{name}-{version}"));
        let user = target().join(format!("crates/{name}-user/Cargo.toml"));
        let dependency = format!("{name} = {{ version = '={version}', default-features = false }}");
        let package =
            "[package]\nname = 'user'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]";
        shell.write_file(&user, format!("{package}\n[dependencies]\n{dependency}\n"))?;
        let metadata = cmd!(shell, "cargo metadata -q --format-version 1 --manifest-path {user}");
        let metadata: Value = serde_json::from_str(&metadata.read()?)?;
        let mut packages = metadata["packages"].as_array().into_iter().flatten();
        let published = packages.find(|package| package["name"] == *name);
        let published = published.and_then(|package| package["manifest_path"].as_str());
        let published = Path::new(published.context("cargo did not fetch it")?);
        let source = published.with_file_name(".");
        shell.create_dir(&folder)?;
        cmd!(shell, "cp -Rp {source} {folder}").quiet().run()?;

        let mut manifest: DocumentMut = shell.read_file(published)?.parse()?;
        manifest["workspace"] = toml_edit::table();
        for &name in self.host_only {
            let moved =
                take_dev_dependency(&mut manifest, name).with_context(|| format!("no {name}"))?;
            let mut table = manifest.as_item_mut();
            for key in ["target", HOST_ONLY, "dev-dependencies"] {
                table = table[key].or_insert(toml_edit::table());
            }
            table[name] = moved;
        }
        shell.write_file(folder.join("Cargo.toml"), manifest.to_string())?;
        Ok(folder)
    }

    fn test(&self, shell: &Shell, tool: &Path, gpu: &str, profile: Profile) -> Result<String> {
        let (profile, flags) = (profile.flag(), self.flags.split_whitespace());
        let test = cmd!(
            shell,
            "{tool} test --no-fail-fast --gpu {gpu} {profile...} {flags...} --target-dir target"
        );
        let output = test.ignore_status().output()?;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        let named = |verdict: &'static str| {
            let lines =
                stdout.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "));
            lines
                .filter(move |(_, found)| found.starts_with(verdict))
                .map(|(name, _)| name.trim_end())
        };
        let (passed, failed) = (named("ok").count(), BTreeSet::from_iter(named("FAILED")));
        let status = if failed.is_empty() { 0 } else { 101 };
        ensure!(
            output.status.code() == Some(status)
                && passed != 0
                && failed == self.cannot_run.iter().copied().collect(),
            "\n{stderr}{stdout}\nOnly these should fail: {:?}",
            self.cannot_run
        );
        Ok(format!(
            "{passed} passed, {} ignored, {} cannot run",
            named("ignored").count(),
            failed.len()
        ))
    }
}

fn take_dev_dependency(manifest: &mut DocumentMut, name: &str) -> Option<Item> {
    let take = |owner: &mut Item| {
        owner.as_table_mut()?.get_mut("dev-dependencies")?.as_table_mut()?.remove(name)
    };
    take(manifest.as_item_mut()).or_else(|| {
        let targets = manifest.as_table_mut().get_mut("target")?.as_table_mut()?;
        targets.iter_mut().find_map(|(_, target)| take(target))
    })
}
