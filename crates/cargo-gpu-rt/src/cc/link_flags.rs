//! What a C compiler hands to its linker: files, `-l`, `-L` and the words of `-Wl`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use gpu_rt_link::{Input, Options};

use super::command_line::{Words, is_among};

/// These ask for what the linker does anyway, or speak of shared libraries.
const WITHOUT_EFFECT: &str = "( ) Bdynamic Bstatic Bsymbolic E S s allow-shlib-undefined \
    as-needed build-id enable-new-dtags end-group export-dynamic fatal-warnings gc-sections \
    no-as-needed no-gc-sections no-undefined start-group static strip-all strip-debug warn-common";

/// Likewise, with a value.
const VALUE_WITHOUT_EFFECT: [&str; 7] =
    ["-O", "-z", "-rpath", "-rpath-link", "-soname", "--build-id", "--sort-section"];

/// The runtime and the compiler's builtins stand in for these, unless `-L` has them.
const BUILT_IN: &str = "c m gcc c++ stdc++";

/// A file or a library, in its place on the command line.
pub struct Linked {
    name: OsString,
    is_library: bool,
    whole_archive: bool,
}

impl Linked {
    pub fn path(&self) -> Option<&Path> {
        (!self.is_library).then(|| self.name.as_ref())
    }
}

#[derive(Default)]
pub struct LinkFlags {
    pub wants_version: bool,
    folders: Vec<PathBuf>,
    definitions: Vec<(String, String)>,
    wanted: Vec<String>,
    exports: Vec<String>,
    whole_archive: bool,
}

impl LinkFlags {
    /// Reads some more words, and returns the inputs among them.
    pub fn take(&mut self, mut words: Words) -> Result<Vec<Linked>> {
        let mut inputs = Vec::new();
        while let Some(word) = words.0.next() {
            let text = word.to_string_lossy();
            let whole_archive = self.whole_archive;
            let input =
                |name: &OsStr, is_library| Linked { name: name.into(), is_library, whole_archive };
            let bare = text.trim_start_matches('-');
            if !text.starts_with('-') {
                inputs.push(input(word, false));
            } else if is_among(bare, "whole-archive no-whole-archive") {
                self.whole_archive = bare == "whole-archive";
            } else if is_among(bare, "v version") {
                self.wants_version = true;
            } else if let Some(name) = words.value_of_any(word, &["-l", "--library"])? {
                inputs.push(input(name, true));
            } else if let Some(folder) = words.value_of_any(word, &["-L", "--library-path"])? {
                self.folders.push(folder.into());
            } else if let Some(name) = words.value_of_any(word, &["-u", "--undefined"])? {
                self.wanted.push(name.to_string_lossy().into());
            } else if let Some(name) = words.value(word, "--export-dynamic-symbol")? {
                self.exports.push(name.to_string_lossy().into());
            } else if let Some(both) = words.value_of_any(word, &["-defsym", "--defsym"])? {
                let both = both.to_string_lossy();
                let (name, value) = both
                    .split_once('=')
                    .with_context(|| format!("`--defsym {both}` is not NAME=VALUE"))?;
                self.definitions.push((name.trim().into(), value.trim().into()));
            } else if !is_among(bare, WITHOUT_EFFECT)
                && words.value_of_any(word, &VALUE_WITHOUT_EFFECT)?.is_none()
            {
                bail!("the linker has no flag `{text}`");
            }
        }
        Ok(inputs)
    }

    /// The file that `linked` means, if it needs one.
    pub fn find(&self, linked: &Linked) -> Result<Option<Input>> {
        let input = |path: PathBuf| Input { whole_archive: linked.whole_archive, ..path.into() };
        if let Some(path) = linked.path() {
            return Ok(Some(input(path.into())));
        }
        let file = match linked.name.as_bytes() {
            [b':', exact @ ..] => exact.to_vec(),
            name => [b"lib", name, b".a"].concat(),
        };
        let (file, name) = (OsStr::from_bytes(&file), linked.name.to_string_lossy());
        match self.folders.iter().map(|folder| folder.join(file)).find(|path| path.is_file()) {
            None if !is_among(&name, BUILT_IN) => {
                bail!("`-l{name}`: no folder of `-L` has {}", file.display())
            }
            found => Ok(found.map(input)),
        }
    }

    pub fn options(&self, rest: Options) -> Options {
        let (definitions, wanted, exports) =
            (self.definitions.clone(), self.wanted.clone(), self.exports.clone());
        Options { definitions, wanted, exports, ..rest }
    }
}
