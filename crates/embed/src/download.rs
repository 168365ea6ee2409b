//! Fetching a model into the Hugging Face cache, where each file appears whole or not at all.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{env, fs, iter, thread};

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError, HFResult};

use crate::config::{CONFIG, Config, SETTINGS_FILES, TOKENIZER, WEIGHTS};
use crate::progress::report;
use crate::{Error, Progress, Watcher};

/// One revision of a model on the hub.
pub(crate) struct Download<'a> {
    pub(crate) name: &'a str,
    pub(crate) revision: &'a str,
    pub(crate) cache: &'a Path,
    /// The model's folder in the cache.
    pub(crate) folder: &'a Path,
}

enum Event {
    /// Those so far, and those in the file.
    Bytes(u64, u64),
    Finished(HFResult<PathBuf>),
}

impl Download<'_> {
    /// Returns the snapshot's folder. The weights come last, once the model is known to be runnable.
    pub(crate) fn run(&self, watcher: &Watcher<'_>) -> Result<PathBuf, Error> {
        let mut snapshot = self.fetch(CONFIG, watcher)?.ok_or_else(|| self.not_on_hub())?;
        snapshot.pop();
        for file in SETTINGS_FILES {
            self.fetch(file, watcher)?;
        }
        Config::read(self.name, &snapshot)?;
        for file in [TOKENIZER, WEIGHTS] {
            let missing = || Error::MissingFile { encoder: self.name.to_owned(), file };
            self.fetch(file, watcher)?.ok_or_else(missing)?;
        }
        Ok(snapshot)
    }

    /// `None` if the model has no such file.
    fn fetch(&self, file: &'static str, watcher: &Watcher<'_>) -> Result<Option<PathBuf>, Error> {
        let events = self.start(file);
        let seconds = env::var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|text| text.parse().ok());
        let patience = Duration::from_secs(seconds.unwrap_or(60));
        let (mut done, mut total, mut heard) = (0, 0, Instant::now());
        let error = loop {
            match events.recv_timeout(Duration::from_millis(100)) {
                Ok(Event::Bytes(now, of)) => (done, total, heard) = (now, of, Instant::now()),
                Ok(Event::Finished(Ok(path))) => return Ok(Some(path)),
                Ok(Event::Finished(Err(HFError::EntryNotFound { .. }))) => return Ok(None),
                Ok(Event::Finished(Err(error))) => break self.explain(&error),
                Err(RecvTimeoutError::Timeout) if heard.elapsed() < patience => {}
                Err(_) => break self.offline("the hub does not answer".to_owned()),
            }
            if let Err(cancelled) = report(watcher, Progress::Download { done, total }) {
                break cancelled;
            }
        };
        // Until bytes arrive, the part may be another process's.
        if done > 0 {
            self.remove_parts();
        }
        Err(error)
    }

    /// The client never resumes from these, and does not delete them.
    fn remove_parts(&self) {
        let blobs = fs::read_dir(self.folder.join("blobs")).into_iter().flatten().flatten();
        for path in blobs.map(|entry| entry.path()) {
            if path.extension().is_some_and(|end| end == "incomplete") {
                fs::remove_file(path).ok();
            }
        }
    }

    /// The client can neither be cancelled nor time out, so it gets a thread that can be left.
    fn start(&self, file: &'static str) -> mpsc::Receiver<Event> {
        let (sender, events) = mpsc::channel();
        let client = HFClient::builder().cache_dir(self.cache).retry_max_attempts(2);
        let (name, revision) = (self.name.to_owned(), self.revision.to_owned());
        thread::spawn(move || {
            let fetched = client.build_sync().and_then(|client| {
                let (owner, model) = hf_hub::split_id(&name);
                (client.model(owner, model).download_file().filename(file).revision(revision))
                    .progress(Forward(sender.clone()))
                    .send()
            });
            sender.send(Event::Finished(fetched)).ok();
        });
        events
    }

    fn explain(&self, error: &HFError) -> Error {
        match error {
            HFError::RepoNotFound { .. }
            | HFError::AuthRequired { .. }
            | HFError::Forbidden { .. } => self.not_on_hub(),
            _ => {
                let first: &dyn std::error::Error = error;
                let root = iter::successors(Some(first), |error| error.source()).last();
                self.offline(root.unwrap_or(first).to_string())
            }
        }
    }

    fn not_on_hub(&self) -> Error {
        let at =
            if self.revision == "main" { String::new() } else { format!("@{}", self.revision) };
        Error::NotOnHub { name: format!("{}{at}", self.name) }
    }

    fn offline(&self, cause: String) -> Error {
        Error::Offline { name: self.name.to_owned(), cache: self.cache.to_owned(), cause }
    }
}

struct Forward(Sender<Event>);

impl ProgressHandler for Forward {
    fn on_progress(&self, event: &ProgressEvent) {
        let (done, total) = match event {
            ProgressEvent::Download(DownloadEvent::Progress { files }) if !files.is_empty() => {
                (files[0].bytes_completed, files[0].total_bytes)
            }
            &ProgressEvent::Download(DownloadEvent::AggregateProgress {
                bytes_completed,
                total_bytes,
                ..
            }) => (bytes_completed, total_bytes),
            _ => return,
        };
        self.0.send(Event::Bytes(done, total)).ok();
    }
}
