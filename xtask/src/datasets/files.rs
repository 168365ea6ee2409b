//! Finding, checking and downloading a data set's files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::TlsConfig;
use ureq::typestate::AgentScope;

use super::manifest::Entry;

/// Far above the largest file in the manifest.
const LARGEST_FILE: u64 = 256 << 20;

/// The places to look for a data set, in order.
pub(super) struct Places {
    /// The user's own folder, which is never written to.
    pub(super) data_dir: Option<PathBuf>,
    pub(super) cache: PathBuf,
    /// `None` when offline.
    pub(super) agent: Option<Agent>,
}

pub(super) fn agent_config() -> ConfigBuilder<AgentScope> {
    #[allow(
        deprecated,
        reason = "ring lacks only post-quantum key exchange, and the files are public"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .timeout_resolve(Some(Duration::from_secs(10)))
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_global(Some(Duration::from_secs(300)))
}

impl Places {
    /// A folder that holds all of the data set's files, each with the right checksum.
    pub(super) fn folder_of(&self, entry: &Entry) -> Result<&Path> {
        if let Some(folder) = &self.data_dir
            && entry.sha256.keys().all(|file| folder.join(file).exists())
        {
            entry
                .sha256
                .iter()
                .try_for_each(|(file, sha256)| check_file(&folder.join(file), sha256))?;
            return Ok(folder);
        }
        for (file, sha256) in &entry.sha256 {
            let path = self.cache.join(file);
            if let Err(fault) = check_file(&path, sha256) {
                let Some(agent) = &self.agent else {
                    return Err(if path.exists() { fault } else { self.absent(entry) });
                };
                let name = file.rsplit('/').next().unwrap_or(file);
                let url = format!("{}/{name}", entry.source);
                download(agent, &url, &path, sha256)
                    .with_context(|| format!("cannot download {url}"))?;
            }
        }
        Ok(&self.cache)
    }

    fn absent(&self, entry: &Entry) -> anyhow::Error {
        let files: Vec<&str> = entry.sha256.keys().map(String::as_str).collect();
        let folders = self.data_dir.iter().chain([&self.cache]);
        let folders: Vec<String> = folders.map(|folder| folder.display().to_string()).collect();
        anyhow::anyhow!(
            "it needs {} in {}, and --offline rules out a download",
            files.join(" and "),
            folders.join(" or ")
        )
    }
}

/// The file appears only once all of it has arrived and its checksum is right.
fn download(agent: &Agent, url: &str, path: &Path, sha256: &str) -> Result<()> {
    let bytes =
        agent.get(url).call()?.body_mut().with_config().limit(LARGEST_FILE).read_to_vec()?;
    check(&bytes, sha256)?;
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
    }
    Ok(mlc::data::write_atomically(path, |output| output.write_all(&bytes))?)
}

fn check_file(path: &Path, sha256: &str) -> Result<()> {
    let checked = fs::read(path).map_err(Into::into).and_then(|bytes| check(&bytes, sha256));
    checked.with_context(|| format!("cannot use {}", path.display()))
}

fn check(bytes: &[u8], sha256: &str) -> Result<()> {
    let found: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    ensure!(found == sha256, "its SHA-256 is {found}, but the manifest has {sha256}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::net::TcpListener;
    use std::thread;

    use tempfile::{TempDir, tempdir};

    use super::*;

    /// The SHA-256 of `abc`, from FIPS 180.
    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    const WHOLE: &str = "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabc";

    /// A data set on a loopback server that answers one request, and then hangs up or stalls.
    fn served(response: &'static str, stall: bool) -> Entry {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let source = format!("http://{}/data", listener.local_addr().unwrap());
        thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            assert_eq!(request[0], "GET /data/toy.txt HTTP/1.1");
            stream.write_all(response.as_bytes()).unwrap();
            if stall {
                stream.read_to_end(&mut Vec::new()).ok();
            }
        });
        Entry { source, ..toy() }
    }

    fn toy() -> Entry {
        Entry { sha256: [("toy/toy.txt".into(), ABC.into())].into(), ..Entry::default() }
    }

    fn places(cache: &TempDir, timeout_seconds: Option<f64>) -> Places {
        let agent = timeout_seconds.map(Duration::from_secs_f64).map(|timeout| {
            agent_config().proxy(None).timeout_global(Some(timeout)).build().new_agent()
        });
        Places { data_dir: None, cache: cache.path().into(), agent }
    }

    #[test]
    fn a_download_fills_the_cache_and_repairs_it() {
        let cache = tempdir().unwrap();
        let (online, offline) = (places(&cache, Some(60.0)), places(&cache, None));
        assert!(offline.folder_of(&toy()).unwrap_err().to_string().contains("--offline"));
        let file = online.folder_of(&served(WHOLE, false)).unwrap().join("toy/toy.txt");
        assert_eq!(offline.folder_of(&toy()).unwrap(), cache.path());

        fs::write(&file, "abd").unwrap();
        assert!(format!("{:#}", offline.folder_of(&toy()).unwrap_err()).contains("SHA-256"));
        online.folder_of(&served(WHOLE, false)).unwrap();
        assert_eq!(fs::read(file).unwrap(), b"abc");
    }

    #[test]
    fn a_bad_download_leaves_no_file() {
        let cut_short = "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nab";
        for (entry, timeout, reason) in [
            (served("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabd", false), 60.0, "SHA-256"),
            (served("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", false), 60.0, "404"),
            (served(cut_short, false), 60.0, "disconnected"),
            (served(cut_short, true), 0.3, "timeout"),
        ] {
            let cache = tempdir().unwrap();
            let error =
                format!("{:#}", places(&cache, Some(timeout)).folder_of(&entry).unwrap_err());
            assert!(error.contains("/data/toy.txt") && error.contains(reason), "{error}");
            assert_eq!(fs::read_dir(&cache).unwrap().count(), 0);
        }
    }

    #[test]
    fn the_users_folder_comes_first_and_is_checked() {
        let (own, cache) = (tempdir().unwrap(), tempdir().unwrap());
        let places = Places { data_dir: Some(own.path().into()), ..places(&cache, None) };
        fs::create_dir(own.path().join("toy")).unwrap();
        fs::write(own.path().join("toy/toy.txt"), "abc").unwrap();
        assert_eq!(places.folder_of(&toy()).unwrap(), own.path());
        fs::write(own.path().join("toy/toy.txt"), "edited").unwrap();
        assert!(format!("{:#}", places.folder_of(&toy()).unwrap_err()).contains("SHA-256"));
    }
}
