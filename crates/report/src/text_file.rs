//! Reading a text file of limited size.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The text of a file of at most `limit` bytes. Bytes that are no character read as U+FFFD.
pub fn read_text(path: &Path, limit: u64) -> std::io::Result<String> {
    let too_large = || std::io::Error::from(std::io::ErrorKind::FileTooLarge);
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return Err(too_large());
    }
    // A pipe or a device has no length to ask for.
    let mut bytes = Vec::new();
    if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large());
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
