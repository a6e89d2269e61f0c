//! Sorts a C compiler's arguments into sources, flags for clang and flags for the linker.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gpu_rt_abi::Gpu;
use gpu_rt_link::Level;

use super::language::Language;
use super::link_flags::{LinkFlags, Linked};

/// clang's flags whose value is the next word.
const WITH_VALUE: &str = "-A -B -D -F -I -MF -MJ -MQ -MT -U -Xassembler -Xclang -Xpreprocessor \
    -cxx-isystem -idirafter -imacros -include -include-pch -iprefix -iquote -isysroot -isystem \
    -isystem-after -ivfsoverlay -iwithprefix -iwithprefixbefore -mllvm -resource-dir \
    -serialize-diagnostics --config --param --serialize-diagnostics --sysroot";

/// What is said about libraries and start files. The startup is always gpu-rt's, whose C names
/// yield to the program's own.
const WITHOUT_EFFECT: &str = "-no-pie -nodefaultlibs -nolibc -nostartfiles -nostdlib -nostdlib++ \
    -pie -pthread -rdynamic -s -shared -static -static-libgcc -static-libstdc++ -static-pie";

/// Where the command stops. Of several, the first here counts.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// `-print-file-name=NAME`.
    FileName(PathBuf),
    /// What clang does alone: `-E`, `-M`, `--version` and their kin.
    Answer,
    LinkerVersion,
    /// `-S`.
    Text,
    /// `-c`.
    Object,
    #[default]
    Image,
}

pub struct Source {
    pub path: PathBuf,
    pub language: Language,
}

pub enum Item {
    Source(Source),
    Linked(Linked),
}

#[derive(Default)]
pub struct CommandLine {
    pub goal: Goal,
    /// In link order.
    pub items: Vec<Item>,
    pub output: Option<PathBuf>,
    pub level: Option<Level>,
    /// For clang.
    pub flags: Vec<OsString>,
    pub link: LinkFlags,
    /// From `-march`, `-mcpu` or `--offload-arch`.
    gpu: Option<Gpu>,
    target: Option<String>,
}

/// The words that are left of a command line.
pub struct Words<'a>(pub std::vec::IntoIter<&'a OsStr>);

impl<'a> Words<'a> {
    /// The value of `flag`, if `word` is that flag: its own rest, or else the next word.
    pub fn value(&mut self, word: &'a OsStr, flag: &str) -> Result<Option<&'a OsStr>> {
        Ok(match word.as_bytes().strip_prefix(flag.as_bytes()) {
            Some([]) => Some(self.0.next().with_context(|| format!("`{flag}` needs a value"))?),
            // Only a flag of one letter runs into its value.
            Some(rest) if flag.len() == 2 => Some(OsStr::from_bytes(rest)),
            Some([b'=', rest @ ..]) => Some(OsStr::from_bytes(rest)),
            _ => None,
        })
    }

    /// Likewise, for any of `flags`.
    pub fn value_of_any(&mut self, word: &'a OsStr, flags: &[&str]) -> Result<Option<&'a OsStr>> {
        flags.iter().find_map(|flag| self.value(word, flag).transpose()).transpose()
    }
}

pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// Flags that clang would pass over in silence when it only compiles.
fn is_only_for_linker(flag: &str) -> bool {
    flag.starts_with("-T") || is_among(flag, "-e -r") || flag.starts_with("--entry")
}

impl CommandLine {
    pub fn parse(words: &[OsString]) -> Result<Self> {
        let mut words = Words(Vec::from_iter(words.iter().map(|word| &**word)).into_iter());
        let (mut line, mut language) = (Self::default(), None);
        // A value may follow its flag in another `-Wl`, so each run of these is read as one.
        let mut for_linker = Vec::new();
        while let Some(word) = words.0.next() {
            let text = word.to_string_lossy();
            if let Some(list) = word.as_bytes().strip_prefix(b"-Wl,") {
                for_linker.extend(list.split(|&byte| byte == b',').map(OsStr::from_bytes));
            } else if let Some(value) = words.value(word, "-Xlinker")? {
                for_linker.push(value);
            } else if let Some(name) = words.value(word, "-x")? {
                language = Language::named(&name.to_string_lossy())?;
            } else if ["-u", "-z", "-L", "-l"].contains(&&*text) {
                for_linker.extend([word].into_iter().chain(words.0.next()));
            } else if text.starts_with("-L") || text.starts_with("-l") || is_only_for_linker(&text)
            {
                for_linker.push(word);
            } else if text.starts_with('-') && text != "-" {
                line.take_flag(word, &mut words)?;
            } else if let Some(language) =
                language.or(Language::of(word.as_ref())).or((text == "-").then_some(Language::C))
            {
                line.take_for_linker(std::mem::take(&mut for_linker))?;
                line.items.push(Item::Source(Source { path: word.into(), language }));
            } else if let Some(file) = text.strip_prefix('@') {
                fs::read(file).with_context(|| format!("cannot read the arguments in {file}"))?;
                bail!("the arguments in {file} have an open quote, or name that file again");
            } else {
                for_linker.push(word);
            }
        }
        line.take_for_linker(for_linker)?;
        if line.link.wants_version {
            line.stop_at(Goal::LinkerVersion);
        } else if line.items.is_empty()
            && line.goal != Goal::Answer
            && line.flags.iter().any(|flag| flag == "-v")
        {
            line.stop_at(Goal::Answer);
        }
        if line.goal == Goal::Image && line.sources().any(|source| source.language.is_header()) {
            line.stop_at(Goal::Object);
        }
        ensure!(line.goal != Goal::Image || !line.items.is_empty(), "there are no input files");
        Ok(line)
    }

    fn take_for_linker(&mut self, words: Vec<&OsStr>) -> Result<()> {
        self.items.extend(self.link.take(Words(words.into_iter()))?.into_iter().map(Item::Linked));
        Ok(())
    }

    fn take_flag<'a>(&mut self, word: &'a OsStr, words: &mut Words<'a>) -> Result<()> {
        let text = word.to_string_lossy();
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        if let Some(path) = words.value_of_any(word, &["-o", "--output"])? {
            self.output = Some(path.into());
        } else if let Some(name) =
            words.value_of_any(word, &["-march", "-mcpu", "--offload-arch"])?
        {
            self.gpu = Some(name.to_string_lossy().parse()?);
        } else if let Some(triple) = words.value_of_any(word, &["-target", "--target"])? {
            self.target = Some(triple.to_string_lossy().into());
        } else if text == "-c" || text == "-S" {
            self.stop_at(if text == "-c" { Goal::Object } else { Goal::Text });
        } else if !is_among(&text, WITHOUT_EFFECT)
            && !starts_with_any(&["-flto", "-fuse-ld=", "-emit-llvm"])
        {
            if let Some(level) = text.strip_prefix("-O") {
                self.level = Level::from_flag(level).or(self.level);
            } else if let Some(name) = text.trim_start_matches('-').strip_prefix("print-file-name=")
            {
                self.stop_at(Goal::FileName(name.into()));
            } else if is_among(
                &text,
                "-E -M -MM -fsyntax-only --version -### -dumpmachine -dumpversion",
            ) || starts_with_any(&["-print-", "--print-"])
            {
                self.stop_at(Goal::Answer);
            }
            self.flags.push(word.into());
            if is_among(&text, WITH_VALUE) {
                self.flags.extend(words.value(word, &text)?.map(OsString::from));
            }
        }
        Ok(())
    }

    fn stop_at(&mut self, goal: Goal) {
        self.goal = std::mem::take(&mut self.goal).min(goal);
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.items.iter().filter_map(|item| match item {
            Item::Source(source) => Some(source),
            Item::Linked(_) => None,
        })
    }

    /// The GPU on which `--gpu` and clang's own flags agree.
    pub fn gpu(&self, chosen: Option<Gpu>) -> Result<Gpu> {
        let gpu = chosen.or(self.gpu).unwrap_or(Gpu::DEFAULT);
        if let Some(other) = self.gpu.filter(|&other| other != gpu) {
            bail!("a flag asks for {other}, but `--gpu` or GPU_RT_GPU for {gpu}");
        }
        let architecture = |triple: &str| triple.split('-').next().map(String::from);
        if let Some(target) = &self.target {
            ensure!(
                architecture(target) == architecture(gpu.vendor().triple()),
                "the target `{target}` is not that of {gpu}; choose the GPU with `--gpu`"
            );
        }
        Ok(gpu)
    }

    /// Refuses to write over an input.
    pub fn check_output(&self, output: &Path) -> Result<()> {
        let Ok(real) = fs::canonicalize(output) else { return Ok(()) };
        let mut inputs = self.items.iter().filter_map(|item| match item {
            Item::Source(source) => Some(&*source.path),
            Item::Linked(linked) => linked.path(),
        });
        let is_input = real.is_file()
            && inputs.any(|input| fs::canonicalize(input).is_ok_and(|input| input == real));
        ensure!(!is_input, "the output {} is also an input", output.display());
        Ok(())
    }
}
