//! Cargo's packages and workspaces.
//!
//! `cargo check` resolves the features, runs the build scripts and checks the dependencies, while
//! `wrapper.sh` notes each command. The crates that hold the sources are then translated with those
//! commands, and take along whatever they call of their dependencies.

mod flags;
mod workspace;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cargo_metadata::{Package, Target};
use floatproof_environment::pattern;

use self::flags::CargoFlags;
pub use self::flags::cargo_flag_length;
use self::workspace::{Checked, Invocation, Workspace};
use super::database;
use super::paths::{located, resolved};
use crate::listing::CargoCrate;
use crate::{Error, Language, Recipe, Request};

/// The crates of a request, and the sources that are in none.
pub(super) fn crates(request: &Request) -> Result<(Vec<Recipe>, Vec<PathBuf>), Error> {
    let (mut recipes, mut rest) = (Vec::new(), request.sources.clone());
    let Some(flags) = CargoFlags::of(&request.flags) else { return Ok((recipes, rest)) };
    let has_database =
        request.database.is_some() || request.flags.is_empty() && database::find().is_some();
    let given = flags.values("--manifest-path").pop().map(|it| located(Path::new(it)));
    let manifest_of = |path: &Path| given.clone().or_else(|| nearest_manifest(path));
    if rest.is_empty()
        && let Some(manifest) = manifest_of(Path::new(".")).filter(|_| !has_database)
    {
        return Ok((whole(&Workspace::of(manifest, request)?, &flags)?, rest));
    }
    let may_be_in_crate = |path: &&PathBuf| match path.is_dir() {
        true => !has_database,
        false => path.is_file() && Language::of(path) == Some(Language::Rust),
    };
    let mut seen: Vec<Workspace<'_>> = Vec::new();
    for manifest in request.sources.iter().filter(may_be_in_crate).filter_map(|it| manifest_of(it))
    {
        let is_seen = |it: &Workspace<'_>| {
            it.manifest == manifest
                || it.metadata.packages.iter().any(|it| it.manifest_path == manifest)
        };
        if !seen.iter().any(is_seen) {
            let workspace = Workspace::of(manifest, request)?;
            let paths = rest.iter().filter(may_be_in_crate).map(|it| spelled(it)).collect();
            let found = holding(&workspace, &flags, paths)?;
            let sources = || found.iter().flat_map(|it| &it.cargo).flat_map(|it| &it.named);
            rest.retain(|path| !sources().any(|it| *it == spelled(path)));
            recipes.extend(found);
            seen.push(workspace);
        }
    }
    Ok((recipes, rest))
}

fn spelled(source: &Path) -> PathBuf {
    if source.is_dir() { resolved(source) } else { located(source) }
}

fn nearest_manifest(path: &Path) -> Option<PathBuf> {
    spelled(path).ancestors().map(|folder| folder.join("Cargo.toml")).find(|it| it.is_file())
}

/// The crates that `cargo check` would choose with these flags.
fn whole(workspace: &Workspace<'_>, flags: &CargoFlags<'_>) -> Result<Vec<Recipe>, Error> {
    let checked = workspace.check(&flags.arguments())?;
    let patterns = |names| -> Result<Vec<_>, _> {
        let specs = flags.values(names).into_iter();
        specs.map(|spec| pattern(spec.split('@').next().unwrap_or(spec))).collect()
    };
    let (named, excluded) = (patterns("--package -p")?, patterns("--exclude")?);
    let metadata = &workspace.metadata;
    let is_chosen = |package: &&Package| match &named[..] {
        _ if flags.has("--workspace") => !excluded.iter().any(|it| it.matches(&package.name)),
        [] if metadata.workspace_default_members.is_available() => {
            metadata.workspace_default_members.contains(&package.id)
        }
        [] => true,
        named => named.iter().any(|it| it.matches(&package.name)),
    };
    let chosen = Vec::from_iter(metadata.packages.iter().filter(is_chosen).map(|it| &it.id));
    let own = checked.iter().filter(|it| chosen.contains(&&it.artifact.package_id));
    own.map(|it| Ok(recipe(it, it.invocation()?, Vec::new(), &checked))).collect()
}

/// Whether a file or a folder may hold code of a library or a program.
fn may_be_of(target: &Target, path: &Path) -> bool {
    let root = located(target.src_path.as_std_path());
    let is_other = target.is_test() || target.is_bench() || target.is_example();
    !(is_other || target.is_custom_build() || target.is_proc_macro())
        && (root.starts_with(path) || root.parent().is_some_and(|it| path.starts_with(it)))
}

/// The crates that have code in some files and folders.
fn holding(
    workspace: &Workspace<'_>,
    flags: &CargoFlags<'_>,
    paths: Vec<PathBuf>,
) -> Result<Vec<Recipe>, Error> {
    let holds = |target: &Target| paths.iter().any(|path| may_be_of(target, path));
    let packages = workspace.metadata.packages.iter().filter(|it| it.targets.iter().any(holds));
    let specs = Vec::from_iter(packages.map(|it| format!("--package={}@{}", it.name, it.version)));
    if specs.is_empty() {
        return Ok(Vec::new());
    }
    let mut arguments = flags.arguments();
    if !flags.has("--package -p --workspace") {
        arguments.extend(specs.iter().map(String::as_str));
    }
    let (checked, mut recipes) = (workspace.check(&arguments)?, Vec::new());
    let members = &workspace.metadata.workspace_members;
    for own in checked.iter().filter(|it| members.contains(&it.artifact.package_id)) {
        let invocation = own.invocation()?;
        let has_code = |path: &&PathBuf| invocation.files.iter().any(|it| it.starts_with(path));
        let named = Vec::from_iter(paths.iter().filter(has_code).cloned());
        if !named.is_empty() {
            recipes.push(recipe(own, invocation, named, &checked));
        }
    }
    // One file is a crate by its own name, in a package or not, and so its checks keep their ids.
    if let ([only], [path]) = (&mut recipes[..], &paths[..])
        && only.path == *path
    {
        only.flags.retain(|flag| !flag.starts_with("--crate-name="));
    }
    Ok(recipes)
}

fn recipe(own: &Checked, invocation: Invocation, named: Vec<PathBuf>, all: &[Checked]) -> Recipe {
    let Invocation { directory, environment, flags, .. } = invocation;
    let is_foreign = |it: &&Checked| !it.artifact.package_id.repr.contains("path+file:");
    let folders = all.iter().filter(is_foreign).filter_map(|it| it.artifact.manifest_path.parent());
    let others = all.iter().filter(|it| it.artifact != own.artifact);
    let cargo = CargoCrate {
        environment,
        named,
        foreign_folders: folders.map(|it| resolved(it.as_std_path())).collect(),
        other_modules: others.map(|it| it.output("ll")).filter(|it| it.is_file()).collect(),
    };
    let root = located(own.artifact.target.src_path.as_std_path());
    Recipe { flags, cargo: Some(Arc::new(cargo)), ..Recipe::plain(root, Language::Rust, directory) }
}
