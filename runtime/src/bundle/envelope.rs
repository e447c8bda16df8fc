//! The header in front of a bundle's contents. Its numbers are little-endian.
//!
//! ```text
//! 8 bytes  MAGIC
//! 8 bytes  FORMAT
//! 8 bytes  how many bytes the contents have
//! 8 bytes  their checksum
//! ```

use crate::base::{Error, ErrorKind, TextHash};

/// Its line ending shows when a tool has taken the file for text.
const MAGIC: [u8; 8] = *b"\x89RGRFT\r\n";
/// It goes up with any change to what is stored, or to what that means. A test says when the bytes have changed.
const FORMAT: u64 = 1;
const HEADER_BYTES: usize = 32;

#[cfg(feature = "files")]
pub(super) fn wrap(contents: &[u8]) -> Vec<u8> {
    let numbers = [FORMAT, contents.len() as u64, checksum(contents)].map(u64::to_le_bytes);
    [&MAGIC, numbers.as_flattened(), contents].concat()
}

/// The contents, if the header vouches for them.
pub(super) fn unwrap(bytes: &[u8]) -> Result<&[u8], Error> {
    if !bytes.starts_with(&MAGIC) {
        return Err(Error::new(ErrorKind::InvalidBundle, what_else(bytes)));
    }
    let Some((header, contents)) = bytes.split_at_checked(HEADER_BYTES) else {
        return Err(damaged("it ends inside its header"));
    };
    let number = |index: usize| u64::from_le_bytes(header.as_chunks().0[index]);
    let format = number(1);
    if format != FORMAT {
        let kind = if format > FORMAT { ErrorKind::NewerFormat } else { ErrorKind::InvalidBundle };
        let fix = concat!("pack the project again with Regraft ", env!("CARGO_PKG_VERSION"));
        return Err(Error::new(kind, format!("the bundle has format {format}, and this game reads {FORMAT}: {fix}")));
    }
    if number(2) != contents.len() as u64 {
        let expected = number(2).saturating_add(HEADER_BYTES as u64);
        return Err(damaged(&format!("it has {} bytes, and was packed with {expected}", bytes.len())));
    }
    if number(3) != checksum(contents) {
        return Err(damaged("its checksum doesn't match"));
    }
    Ok(contents)
}

pub(super) fn damaged(cause: &str) -> Error {
    Error::new(ErrorKind::InvalidBundle, format!("the bundle is damaged: {cause}"))
}

fn what_else(bytes: &[u8]) -> &'static str {
    if bytes.is_empty() {
        "the bundle is empty"
    } else if bytes.iter().take(MAGIC.len() + 2).copied().skip_while(|&byte| byte != b'R').take(5).eq(*b"RGRFT") {
        "the bundle is damaged: something has changed it as if it were text"
    } else if bytes.starts_with(b"version https://git-lfs") {
        "this is a Git LFS pointer, not a bundle: run `git lfs pull`"
    } else {
        "this isn't a Regraft bundle: make one with `regraft pack`"
    }
}

/// Each step can be undone, so no change within one word goes unseen.
fn checksum(contents: &[u8]) -> u64 {
    let (words, rest) = contents.as_chunks();
    let words = words.iter().map(|&word| u64::from_le_bytes(word));
    words.chain(rest.iter().map(|&byte| byte.into())).fold(TextHash(FORMAT), TextHash::with_number).0
}
