//! The flags that choose a sentence encoder, and its progress on the terminal.

use std::sync::{Mutex, PoisonError};

use clap::Args;
use mlc::data::{Embedder, EmbedderProgress};

use crate::console::{Console, Progress};

/// For the commands that train.
#[derive(Args, Clone)]
pub(crate) struct EmbedArgs {
    /// Also read the text with a pretrained encoder, which is more accurate. The first use downloads
    /// it: 90 MB for English, 480 MB for other languages
    #[arg(help_heading = "Text", long)]
    embed: bool,

    #[command(flatten)]
    pub(crate) source: EmbedderArgs,
}

/// For the commands that load a model, too.
#[derive(Args, Clone)]
pub(crate) struct EmbedderArgs {
    /// The sentence-transformers model to embed with, on the Hugging Face hub or in a folder. For a
    /// trained model: where its encoder is now
    #[arg(help_heading = "Text", long, value_name = "NAME|DIR")]
    embedder: Option<String>,

    /// Neither read nor write the cache of text vectors
    #[arg(help_heading = "Text", long)]
    no_cache: bool,
}

impl EmbedArgs {
    /// The embedder to train with, if one was asked for.
    pub(crate) fn embedder(&self, console: Console) -> Option<Embedder> {
        (self.embed || self.source.embedder.is_some()).then(|| self.source.embedder(console))
    }
}

impl EmbedderArgs {
    pub(crate) fn embedder(&self, console: Console) -> Embedder {
        let display = Mutex::new(Display::default());
        let show = move |progress| {
            display.lock().unwrap_or_else(PoisonError::into_inner).show(progress, console);
        };
        let embedder = self.embedder.as_ref().map_or_else(Embedder::default, Embedder::named);
        embedder.with_cache(!self.no_cache).with_progress(show)
    }
}

#[derive(Default)]
struct Display {
    has_downloaded: bool,
    bar: Option<Progress>,
}

impl Display {
    fn show(&mut self, progress: EmbedderProgress, console: Console) {
        let EmbedderProgress { is_download, done, total } = progress;
        if is_download && !std::mem::replace(&mut self.has_downloaded, true) {
            console.say("Downloading the text encoder from the Hugging Face hub.");
        }
        if done >= total {
            self.bar = None;
            return;
        }
        let (activity, detail) = match is_download {
            true => ("Downloading", format!("{} of {} MB", done / 1_000_000, total / 1_000_000)),
            false => ("Embedding", format!("{done} of {total} texts")),
        };
        let bar = self.bar.get_or_insert_with(|| console.bar(activity));
        bar.set(done as f64 / total as f64);
        bar.describe(detail);
    }
}
