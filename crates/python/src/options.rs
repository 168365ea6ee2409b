//! The dataclasses of `_options.py`, as the libraries' options.

use mlc::data::{Embedder, Format, ReadOptions};
use mlc::{FitOptions, Method};
use pyo3::prelude::*;

use crate::error::{Result, invalid};
use crate::workers;

#[derive(FromPyObject)]
pub(crate) struct Reading {
    labels: Option<String>,
    tags: Option<String>,
    tag_separator: Option<String>,
    id: Option<String>,
    group: Option<String>,
    time: Option<String>,
    ignore: Vec<String>,
    text: Vec<String>,
    category: Vec<String>,
    numeric: Vec<String>,
    untagged: Option<String>,
    no_header: bool,
    decimal: Option<String>,
    encoding: Option<String>,
    format: Option<String>,
    sheet: Option<String>,
}

impl Reading {
    pub(crate) fn options(self) -> Result<ReadOptions> {
        Ok(ReadOptions {
            labels: self.labels.as_deref().map(str::parse).transpose()?,
            tags: self.tags,
            tag_separator: self.tag_separator,
            id: self.id,
            group: self.group,
            time: self.time,
            ignore: self.ignore,
            text: self.text,
            category: self.category,
            numeric: self.numeric,
            untagged: self.untagged.as_deref().map(str::parse).transpose()?,
            no_header: self.no_header,
            decimal: self.decimal.as_deref().map(str::parse).transpose()?,
            encoding: self.encoding,
            format: self
                .format
                .as_deref()
                .map(str::parse::<Format>)
                .transpose()
                .map_err(invalid)?,
            sheet: self.sheet,
            allow_unlabelled: true,
            ..ReadOptions::default()
        })
    }
}

#[derive(FromPyObject)]
pub(crate) struct Training {
    method: String,
    settings: Vec<(String, String)>,
    seed: u64,
    optimize: Option<String>,
    missing: Option<f32>,
    blanks_are_unknown: bool,
    no_limits: bool,
    embed: bool,
    embedder: Option<String>,
    embedding_cache: bool,
    threads: usize,
    progress: Option<Py<PyAny>>,
}

impl Training {
    pub(crate) fn method(&self) -> Result<Method> {
        let mut method: Method = self.method.parse()?;
        self.settings.iter().try_for_each(|(key, value)| method.set(key, value))?;
        Ok(method)
    }

    /// Runs a job that trains, which shows its progress and stops on Ctrl-C.
    pub(crate) fn run<T: Send + 'static>(
        mut self,
        py: Python<'_>,
        job: impl FnOnce(&Method, &FitOptions<'_>) -> std::result::Result<T, mlc::Error>
        + Send
        + 'static,
    ) -> Result<T> {
        let embedder = (self.embedder.as_ref().map(Embedder::named))
            .or_else(|| self.embed.then(Embedder::default))
            .map(|embedder| embedder.with_cache(self.embedding_cache));
        let progress = self.progress.take();
        workers::watch(py, self.threads, progress.as_ref(), move |control| {
            let options = FitOptions {
                seed: self.seed,
                optimize: self.optimize.as_deref().map(str::parse).transpose()?,
                missing: self.missing,
                blanks_are_unknown: self.blanks_are_unknown,
                no_limits: self.no_limits,
                embedder: embedder.as_ref(),
                progress: Some(&|share| control.advance(share)),
                cancel: Some(&|| control.is_cancelled()),
                ..FitOptions::default()
            };
            Ok(job(&self.method()?, &options)?)
        })
    }
}
