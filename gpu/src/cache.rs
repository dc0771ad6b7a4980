//! Built programs on disk. The cache only saves time, so any failure here counts as a miss.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

pub(crate) struct CacheEntry(PathBuf);

impl CacheEntry {
    /// The entry for everything that decides a binary: source, options, device and driver.
    pub fn new(folder: &Path, key: &[&str]) -> Self {
        Self(folder.join(format!("{:032x}.bin", xxh3_128(key.join("\0").as_bytes()))))
    }

    /// The binary, if it is whole. Drivers can crash on a damaged one, so it carries a hash.
    pub fn load(&self) -> Option<Vec<u8>> {
        let file = std::fs::read(&self.0).ok()?;
        let (hash, binary) = file.split_first_chunk()?;
        (u64::from_le_bytes(*hash) == xxh3_64(binary)).then(|| binary.to_vec())
    }

    pub fn store(&self, binary: &[u8]) -> io::Result<()> {
        let folder = self.0.parent().ok_or(io::ErrorKind::NotFound)?;
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&xxh3_64(binary).to_le_bytes())?;
        file.write_all(binary)?;
        file.persist(&self.0)?;
        Ok(())
    }
}
