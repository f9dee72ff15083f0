//! Lets a link take PTX from the program that it replaces, for the kernels whose code has not changed.
//!
//! Each image that a link makes starts with a comment, which holds a hash of its input and a checksum of the rest.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::Error;

const MARK: &str = "// oxacc input ";

pub struct EarlierImages<'a>(HashMap<&'a str, &'a str>);

impl<'a> EarlierImages<'a> {
    /// The sound images in a program or library, which may be any bytes.
    pub fn within(program: &'a [u8]) -> EarlierImages<'a> {
        let image_at = |start: usize| {
            let image = std::ffi::CStr::from_bytes_until_nul(&program[start..]).ok()?.to_str().ok()?;
            let (comment, ptx) = image[MARK.len()..].split_once('\n')?;
            let (key, _) = comment.split_once(' ')?;
            (image == marked(key, ptx)).then_some((key, image))
        };
        EarlierImages(memchr::memmem::find_iter(program, MARK).filter_map(image_at).collect())
    }

    /// `input` is all that `compile` depends on.
    pub fn get_or(
        &self,
        input: impl Hash,
        compile: impl FnOnce() -> Result<String, Error>,
    ) -> Result<String, Error> {
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), super::LIBRARY, super::totals::LIBRARY, input).hash(&mut hasher);
        let key = format!("{:016x}", hasher.finish());
        self.0.get(key.as_str()).map_or_else(|| Ok(marked(&key, &compile()?)), |&image| Ok(image.to_owned()))
    }
}

fn marked(key: &str, ptx: &str) -> String {
    format!("{MARK}{key} {:08x}\n{ptx}", crc32fast::hash(ptx.as_bytes()))
}
