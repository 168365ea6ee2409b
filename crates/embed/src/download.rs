//! Fetching a model into the Hugging Face cache, where each file appears whole or not at all.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{env, iter, thread};

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError, HFResult};

use crate::config::{CONFIG, Config, SETTINGS_FILES, TOKENIZER, WEIGHTS};
use crate::progress::report;
use crate::{Error, Progress, Watcher};

/// Returns the snapshot's folder. The weights come last, once the model is known to be runnable.
pub(crate) fn download(
    name: &str,
    revision: &str,
    cache: &Path,
    watcher: &Watcher<'_>,
) -> Result<PathBuf, Error> {
    let model = Model { name, revision, cache };
    let required = |file| {
        model.fetch(file, watcher)?.ok_or(Error::MissingFile { encoder: name.to_owned(), file })
    };
    let mut folder =
        (model.fetch(CONFIG, watcher)?).ok_or(Error::NotOnHub { name: name.to_owned() })?;
    folder.pop();
    for file in SETTINGS_FILES {
        model.fetch(file, watcher)?;
    }
    Config::read(name, &folder)?;
    required(TOKENIZER)?;
    required(WEIGHTS)?;
    Ok(folder)
}

struct Model<'a> {
    name: &'a str,
    revision: &'a str,
    cache: &'a Path,
}

enum Event {
    Bytes { done: u64, total: u64 },
    Finished(HFResult<PathBuf>),
}

impl Model<'_> {
    /// `None` if the model has no such file.
    fn fetch(&self, file: &'static str, watcher: &Watcher<'_>) -> Result<Option<PathBuf>, Error> {
        let events = self.start(file);
        let seconds = env::var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|text| text.parse().ok());
        let patience = Duration::from_secs(seconds.unwrap_or(60));
        let (mut progress, mut heard) = (Progress::Download { done: 0, total: 0 }, Instant::now());
        loop {
            match events.recv_timeout(Duration::from_millis(100)) {
                Ok(Event::Bytes { done, total }) => {
                    (progress, heard) = (Progress::Download { done, total }, Instant::now());
                }
                Ok(Event::Finished(Ok(path))) => return Ok(Some(path)),
                Ok(Event::Finished(Err(HFError::EntryNotFound { .. }))) => return Ok(None),
                Ok(Event::Finished(Err(error))) => return Err(self.explain(&error)),
                Err(RecvTimeoutError::Timeout) if heard.elapsed() < patience => {}
                Err(_) => return Err(self.offline("the hub does not answer".to_owned())),
            }
            report(watcher, progress)?;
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
            | HFError::Forbidden { .. } => Error::NotOnHub { name: self.name.to_owned() },
            _ => {
                let first: &dyn std::error::Error = error;
                let root = iter::successors(Some(first), |error| error.source()).last();
                self.offline(root.unwrap_or(first).to_string())
            }
        }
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
        self.0.send(Event::Bytes { done, total }).ok();
    }
}
