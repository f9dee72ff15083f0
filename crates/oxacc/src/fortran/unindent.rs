//! gfortran sees a `#` only in the first column, so it gets copies of sources that have indented ones.
//! The same goes for directives in capitals, for `##`, for macros that name themselves, and for UTF-16, which only
//! its preprocessor cannot read.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use oxacc_fortran_syntax::plain_text;
use oxacc_source::{Location, line_marker, quoted};

use crate::failure::{FileContext, Result};
use crate::scratch::write;

const DIRECTIVES: &[&str] = &[
    "if", "ifdef", "ifndef", "elif", "else", "endif", "define", "undef", "include", "error", "warning",
    "pragma",
];

/// Goes before a macro's name in its own text, until the preprocessor has run.
const OWN_NAME: &str = "oxacc_own_";

/// A source, then every header that it may include.
pub struct Sources {
    files: Vec<Unindented>,
    /// Whether gfortran's preprocessor would misread one of the originals.
    is_unreadable: bool,
}

struct Unindented {
    path: PathBuf,
    /// The same for every name of one file.
    identity: Option<PathBuf>,
    /// At first the user's text. Once it is unindented, it names headers by their places in the list.
    text: Vec<u8>,
}

impl Sources {
    pub fn gather(path: &Path, text: Vec<u8>, include_folders: &[PathBuf]) -> Sources {
        let source = Unindented { path: path.into(), identity: path.canonicalize().ok(), text };
        let mut sources = Sources { files: vec![source], is_unreadable: false };
        let mut next = 0;
        while next < sources.files.len() {
            sources.unindent(next, include_folders);
            next += 1;
        }
        sources
    }

    /// Standard input has been used up.
    pub fn need_copies(&self) -> bool {
        self.is_unreadable || self.files[0].path == Path::new("-")
    }

    /// Returns the copy of the source.
    pub fn write_copies(&self, folder: &Path) -> Result<PathBuf> {
        fs::create_dir(folder).when("make", folder)?;
        for (index, file) in self.files.iter().enumerate() {
            let marker = line_marker(Location { file: &file.path.to_string_lossy(), line: 1 });
            write(folder, copy_name(index), [marker.as_bytes(), &file.text].concat())?;
        }
        Ok(folder.join(copy_name(0)))
    }

    /// Those that the originals lie in.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        let folders = self.files.iter().map(|file| folder_of(&file.path));
        folders.map(|folder| if folder.as_os_str().is_empty() { Path::new(".") } else { folder })
    }

    /// Build tools take the files in the preprocessor's line markers for dependencies.
    pub fn with_original_names(&self, output: &[u8], copies: &Path) -> Vec<u8> {
        let name = |path: &Path| quoted(path.as_os_str().as_bytes());
        let names = self.files.iter().enumerate();
        let names: Vec<_> =
            names.map(|(index, file)| (name(&copies.join(copy_name(index))), name(&file.path))).collect();
        let renamed = |line: &[u8]| {
            let marker = str::from_utf8(line).ok().filter(|line| line.starts_with("# "))?;
            let (copy, original) = names.iter().find(|(copy, _)| marker.contains(copy))?;
            Some(marker.replace(copy, original).into_bytes())
        };
        lines(&output.replace(OWN_NAME, ""))
            .flat_map(|line| renamed(line).unwrap_or_else(|| line.to_vec()))
            .collect()
    }

    fn unindent(&mut self, index: usize, include_folders: &[PathBuf]) {
        let original = std::mem::take(&mut self.files[index].text);
        let beside = folder_of(&self.files[index].path).to_owned();
        let mut text = Vec::with_capacity(original.len());
        self.is_unreadable |= original.contains(&0);
        let mut open_macro = None;
        for line in lines(&plain_text(&original)) {
            let (name, rest) = directive(line).map_or((None, line), |(name, rest)| (Some(name), rest));
            let rest = &macro_line(rest, name == Some("define"), &mut open_macro)[..];
            open_macro.take_if(|_| !line.trim_ascii_end().ends_with(b"\\"));
            let start = name.map_or(String::new(), |name| format!("#{name}"));
            // Blanks after the `#` trouble nothing.
            self.is_unreadable |= !line.ends_with(rest)
                || name.is_some_and(|name| {
                    !line.starts_with(b"#") || !line[1..].trim_ascii_start().starts_with(name.as_bytes())
                });
            let header =
                (name == Some("include")).then(|| find_header(rest, &beside, include_folders)).flatten();
            match header.and_then(|(path, rest)| Some((self.add(path)?, rest))) {
                Some((index, rest)) => {
                    text.extend([format!("#include \"{}\"", copy_name(index)).as_bytes(), rest].concat())
                }
                None => text.extend([start.as_bytes(), rest].concat()),
            }
        }
        self.files[index].text = text;
    }

    fn add(&mut self, path: PathBuf) -> Option<usize> {
        let identity = Some(path.canonicalize().ok()?);
        if let Some(known) = self.files.iter().position(|file| file.identity == identity) {
            return Some(known);
        }
        self.files.push(Unindented { text: fs::read(&path).ok()?, path, identity });
        Some(self.files.len() - 1)
    }
}

/// The name of the line's directive, and what follows it.
fn directive(line: &[u8]) -> Option<(&'static str, &[u8])> {
    let rest = line.trim_ascii_start().strip_prefix(b"#")?.trim_ascii_start();
    let name = rest.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next()?;
    let known = DIRECTIVES.iter().find(|known| known.as_bytes().eq_ignore_ascii_case(name))?;
    Some((known, &rest[name.len()..]))
}

/// `text` as gfortran must see it, if it is part of a macro. `open_macro` is that macro's name.
fn macro_line(text: &[u8], is_start: bool, open_macro: &mut Option<Vec<u8>>) -> Vec<u8> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut pieces = text.chunk_by(|one, next| is_in_word(one) == is_in_word(next));
    let head: Vec<&[u8]> = pieces.by_ref().take(if is_start { 2 } else { 0 }).collect();
    if let [_blanks, name] = head[..] {
        *open_macro = Some(name.to_vec());
    }
    let Some(name) = open_macro else { return text.to_vec() };
    let hidden = |piece| [if piece == *name { OWN_NAME.as_bytes() } else { &[] }, piece];
    pasted(&head.into_iter().chain(pieces.flat_map(hidden)).collect::<Vec<_>>().concat())
}

/// A macro's text with each `##` outside strings as an empty comment, which is how gfortran pastes.
fn pasted(mut text: &[u8]) -> Vec<u8> {
    let (mut result, mut quote) = (Vec::new(), None);
    while let Some((&byte, rest)) = text.split_first() {
        text = rest;
        match (byte, rest.strip_prefix(b"#")) {
            (b'#', Some(rest)) if quote.is_none() && !rest.trim_ascii().is_empty() => {
                result = [result.trim_ascii_end(), b"/**/"].concat();
                text = rest.trim_ascii_start();
                continue;
            }
            (b'"' | b'\'', _) if quote.is_none() => quote = Some(byte),
            _ => quote = quote.filter(|&open| open != byte),
        }
        result.push(byte);
    }
    result
}

/// The file that `"NAME"` or `<NAME>` at the start of `text` means, and the rest of the line.
fn find_header<'a>(
    text: &'a [u8],
    beside: &Path,
    include_folders: &[PathBuf],
) -> Option<(PathBuf, &'a [u8])> {
    let (closer, beside, text) = match text.trim_ascii_start().split_first()? {
        (b'"', text) => (b'"', Some(beside), text),
        (b'<', text) => (b'>', None, text),
        _ => return None,
    };
    let end = text.iter().position(|&byte| byte == closer)?;
    let folders = beside.into_iter().chain(include_folders.iter().map(PathBuf::as_path));
    let path =
        folders.map(|folder| folder.join(OsStr::from_bytes(&text[..end]))).find(|path| path.is_file())?;
    Some((path, &text[end + 1..]))
}

fn copy_name(index: usize) -> String {
    format!("oxacc-copy-{index}")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}
