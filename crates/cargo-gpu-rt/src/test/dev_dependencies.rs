//! After a failed build, finds the dev-dependencies to blame. Cargo builds them all for any test.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::Stdio;

use anyhow::Result;
use cargo_metadata::{Artifact, Dependency, DependencyKind, PackageId, Target};
use gpu_rt_abi::Gpu;
use serde::Deserialize;

use crate::build_options::ImageOptions;
use crate::project::{Project, build_artifacts};

const HOST_ONLY: &str = r#"not(any(target_arch = "nvptx64", target_arch = "amdgpu"))"#;

/// The output of `--unit-graph`.
#[derive(Deserialize)]
struct Graph {
    units: Vec<Unit>,
    roots: Vec<usize>,
}

#[derive(Deserialize)]
struct Unit {
    pkg_id: PackageId,
    target: Target,
    platform: Option<String>,
    dependencies: Vec<Edge>,
}

#[derive(Deserialize)]
struct Edge {
    index: usize,
    extern_crate_name: String,
}

/// Paragraphs that name them, with the manifest's lines that exclude them. There may be none.
/// `built` is what the failed build completed.
pub fn advice(
    project: &Project,
    gpu: Gpu,
    image: &ImageOptions,
    built: &[Artifact],
) -> Result<String> {
    let cargo = |subcommand| project.cargo(subcommand, gpu, image);
    let mut graph = cargo("test")?;
    let graph = graph.args(["--no-run", "-Zunstable-options", "--unit-graph"]).output()?;
    let Graph { units, roots } = serde_json::from_slice(&graph.stdout)?;
    let mut suspects = Vec::new();
    for root in roots.iter().map(|&root| &units[root]) {
        let package = project.metadata.packages.iter().find(|package| package.id == root.pkg_id);
        for (package, edge) in package.into_iter().cycle().zip(&root.dependencies) {
            let named = package
                .dependencies
                .iter()
                .filter(|dependency| name(dependency).replace('-', "_") == edge.extern_crate_name);
            let named = Vec::from_iter(named);
            let unit = &units[edge.index];
            if unit.platform.is_some()
                && named.iter().any(|it| it.kind == DependencyKind::Development)
            {
                suspects.push((&package.manifest_path, named, unit));
            }
        }
    }
    // What is built for the host is not in a target's folder.
    let is_built = |unit: &Unit, artifact: &Artifact| {
        (&artifact.package_id, &artifact.target.name) == (&unit.pkg_id, &unit.target.name)
            && artifact.filenames.iter().flatten().any(|part| part == gpu.vendor().triple())
    };
    suspects.retain(|(.., unit)| !built.iter().any(|artifact| is_built(unit, artifact)));
    if suspects.is_empty() {
        return Ok(String::new());
    }

    // `cargo test` stops at the first failure, which would name one of them at a time.
    let mut build = cargo("build")?;
    build.args((!project.options.has("--tests")).then_some("--tests"));
    let (built, _) = build_artifacts(build.arg("--keep-going").stderr(Stdio::null()))?;
    suspects.retain(|(.., unit)| !built.iter().any(|artifact| is_built(unit, artifact)));

    let mut manifests = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (manifest, named, _) in suspects {
        let for_tests = named.into_iter().filter(|it| it.kind == DependencyKind::Development);
        manifests.entry(manifest).or_default().extend(for_tests.map(|it| (name(it), it)));
    }

    let mut advice = String::new();
    for (manifest, blamed) in manifests {
        let names = Vec::from_iter(blamed.keys().map(|name| format!("`{name}`"))).join(", ");
        write!(advice, "\n\nThese dev-dependencies do not build for a GPU: {names}. ")?;
        write!(advice, "To keep them for the host, move them in {manifest} to:\n\n")?;
        write!(advice, "[target.'cfg({HOST_ONLY})'.dev-dependencies]")?;
        for (name, dependency) in blamed {
            write!(advice, "\n{name} = {}", specification(dependency, manifest.parent()))?;
        }
        write!(advice, "\n\nA test that uses one then needs `#[cfg({HOST_ONLY})]`.")?;
    }
    Ok(advice)
}

fn name(dependency: &Dependency) -> &str {
    dependency.rename.as_deref().unwrap_or(&dependency.name)
}

/// As a manifest in `folder` would state it.
fn specification(
    dependency: &Dependency,
    folder: Option<&cargo_metadata::camino::Utf8Path>,
) -> toml_edit::InlineTable {
    let mut table = toml_edit::InlineTable::new();
    let mut set = |key: &str, value: toml_edit::Value| drop(table.insert(key, value));
    if dependency.rename.is_some() {
        set("package", (&dependency.name).into());
    }
    let source = dependency.source.as_ref().map_or("", |source| &source.repr);
    if let Some(path) = &dependency.path {
        let relative = folder.and_then(|folder| pathdiff::diff_utf8_paths(path, folder));
        set("path", relative.as_ref().unwrap_or(path).as_str().into());
    } else if let Some(address) = source.strip_prefix("git+") {
        let (address, query) = address.split_once('?').unwrap_or((address, ""));
        set("git", address.into());
        query.split_once('=').inspect(|&(key, value)| set(key, value.into()));
    } else {
        set("version", dependency.req.to_string().trim_start_matches('^').into());
    }
    if !dependency.uses_default_features {
        set("default-features", false.into());
    }
    if !dependency.features.is_empty() {
        set("features", dependency.features.iter().collect());
    }
    table
}
