//! A path is only text here, since a GPU has no files.

#[derive(Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Path(str);

impl Path {
    pub fn new<S: AsRef<str> + ?Sized>(text: &S) -> &Self {
        // SAFETY: a `Path` is a `str`.
        unsafe { &*(core::ptr::from_ref(text.as_ref()) as *const Self) }
    }

    pub fn to_str(&self) -> Option<&str> {
        Some(&self.0)
    }

    pub fn display(&self) -> impl core::fmt::Display {
        &self.0
    }
}

impl AsRef<Path> for Path {
    fn as_ref(&self) -> &Path {
        self
    }
}

impl AsRef<Path> for str {
    fn as_ref(&self) -> &Path {
        Path::new(self)
    }
}
