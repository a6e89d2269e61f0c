//! Finds the bitcode in the input files, which are known by their content.

use anyhow::{Context, Result, bail, ensure};
use memmap2::Mmap;
use object::read::archive::ArchiveFile;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A file to link: LLVM bitcode, an archive of it, or an rlib.
#[derive(Clone, Debug)]
pub struct Input {
    /// Where it is.
    pub path: PathBuf,
    /// Whether to take every member of an archive, and not only those that define a missing name.
    pub whole_archive: bool,
    /// For a temporary object, the file that messages should name.
    pub source: Option<PathBuf>,
}

impl<P: Into<PathBuf>> From<P> for Input {
    fn from(path: P) -> Self {
        Self { path: path.into(), whole_archive: false, source: None }
    }
}

/// When a piece of bitcode is linked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Object,
    /// Always, so that no crate loses its constructors. Its weak names yield even to an archive.
    Crate,
    /// Only for a name that is missing.
    Member,
}

/// One module's bytes.
pub struct Bitcode {
    /// The file, as messages name it.
    pub name: String,
    pub role: Role,
    file: Rc<Mmap>,
    range: Range<usize>,
}

impl Bitcode {
    pub fn bytes(&self) -> &[u8] {
        &self.file[self.range.clone()]
    }

    fn new(name: String, role: Role, file: Rc<Mmap>, range: Range<usize>) -> Result<Self> {
        let bytes = file.get(range.clone()).with_context(|| format!("{name} is cut short"))?;
        if bytes.starts_with(&object::elf::ELFMAG) {
            bail!(
                "{name} is machine code, and only LLVM bitcode can be linked; compile it with `cargo gpu-rt cc -c`"
            );
        }
        ensure!(
            bytes.starts_with(b"BC\xc0\xde"),
            "{name} is neither LLVM bitcode nor an archive of it"
        );
        Ok(Self { name, role, file, range })
    }

    fn whole(name: String, role: Role, file: Rc<Mmap>) -> Result<Self> {
        let range = 0..file.len();
        Self::new(name, role, file, range)
    }
}

pub fn open(inputs: &[Input]) -> Result<Vec<Bitcode>> {
    let mut found = Vec::new();
    for input in inputs {
        let file = map(&input.path)?;
        if [object::archive::MAGIC, object::archive::THIN_MAGIC]
            .iter()
            .any(|magic| file.starts_with(magic))
        {
            let members = members(input, &file, 0..file.len());
            found.extend(
                members.with_context(|| format!("in the archive {}", input.path.display()))?,
            );
        } else {
            let name = input.source.as_ref().unwrap_or(&input.path).display().to_string();
            found.push(Bitcode::whole(name, Role::Object, file)?);
        }
    }
    Ok(found)
}

/// Those of the archive at `range` of `file`.
fn members(input: &Input, file: &Rc<Mmap>, range: Range<usize>) -> Result<Vec<Bitcode>> {
    let mut found = Vec::new();
    let bytes = file.get(range.clone()).context("it is cut short")?;
    for member in ArchiveFile::parse(bytes)?.members() {
        let member = member?;
        let own_name = String::from_utf8_lossy(member.name());
        let role = match &*own_name {
            "lib.rmeta" => continue,
            name if name.ends_with(".rcgu.o") => Role::Crate,
            _ if input.whole_archive => Role::Object,
            _ => Role::Member,
        };
        let name = format!("{}({own_name})", input.path.display());
        let (start, length) = member.file_range();
        let start = range.start.saturating_add(start as usize);
        let inner = start..start.saturating_add(length as usize);
        if member.is_thin() {
            let folder = input.path.parent().unwrap_or(Path::new(""));
            found.push(Bitcode::whole(name, role, map(&folder.join(&*own_name))?)?);
        } else if range.start == 0 && member.data(bytes)?.starts_with(&object::archive::MAGIC) {
            // This is how an rlib carries a library with `+whole-archive`.
            found.extend(members(&Input { whole_archive: true, ..input.clone() }, file, inner)?);
        } else {
            found.push(Bitcode::new(name, role, file.clone(), inner)?);
        }
    }
    // A crate depends on the C that it carries, whose constructors therefore come first.
    found.sort_by_key(|member| member.role == Role::Crate);
    Ok(found)
}

/// Most of `core`'s file is never looked at.
fn map(path: &Path) -> Result<Rc<Mmap>> {
    // SAFETY: as for any linker, the inputs are not written to during the link.
    let map = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
    map.map(Rc::new).with_context(|| format!("cannot read {}", path.display()))
}
