use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use mlc_embed::{Cache, Options, Precision, Progress};

use crate::{fixture, load, poolings, texts};

fn cached(folder: &Path, max_bytes: u64) -> Options {
    Options { cache: Some(Cache { folder: folder.to_owned(), max_bytes }), ..Options::default() }
}

/// How many texts had to be computed. Their vectors must be those of a run with no cache.
fn computed(kind: &str, options: &Options, texts: &[String]) -> u64 {
    let count = AtomicU64::new(0);
    let watcher = |progress| {
        if let Progress::Embed { total, .. } = progress {
            count.store(total, Ordering::Relaxed);
        }
        ControlFlow::Continue(())
    };
    let found = load(&fixture(kind), options.clone()).unwrap().embed_with(texts, &watcher).unwrap();
    let fresh = load(&fixture(kind), Options { cache: None, ..*options }).unwrap().embed(texts);
    assert_eq!(poolings(&found), poolings(&fresh.unwrap()));
    count.into_inner()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn only_new_texts_are_computed_and_encoders_do_not_mix() {
    let scratch = tempfile::tempdir().unwrap();
    let options = cached(scratch.path(), u64::MAX);
    assert_eq!(computed("bert", &options, &texts(30)), 30);
    assert_eq!(computed("bert", &options, &texts(35)[10..]), 5);
    assert_eq!(computed("bert", &options, &texts(35)), 0);
    assert_eq!(computed("roberta", &options, &texts(35)), 35);
    assert_eq!(computed("bert", &Options { precision: Precision::F32, ..options }, &texts(35)), 35);
}

#[test]
fn a_cancelled_run_keeps_the_rounds_that_it_finished() {
    let scratch = tempfile::tempdir().unwrap();
    let (options, texts) = (cached(scratch.path(), u64::MAX), texts(2300));
    let stop = |progress| match progress {
        Progress::Embed { done: 2100.., .. } => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    load(&fixture("bert"), options.clone()).unwrap().embed_with(&texts, &stop).unwrap_err();
    assert_eq!(computed("bert", &options, &texts), 2300 - 2048);
}

#[test]
fn it_is_private_and_holds_no_text() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("vectors");
    computed("bert", &cached(&folder, u64::MAX), &texts(30));
    let [file] = &files(&folder)[..] else { panic!("one call writes one file") };
    assert!(!String::from_utf8_lossy(&fs::read(file).unwrap()).contains("card"));
    #[cfg(unix)]
    for path in [&folder, file] {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn damage_costs_only_time() {
    let scratch = tempfile::tempdir().unwrap();
    let options = cached(scratch.path(), u64::MAX);
    computed("bert", &options, &texts(30));
    let file = files(scratch.path()).remove(0);
    let mut bytes = fs::read(&file).unwrap();
    bytes[1000] ^= 1;
    fs::write(&file, &bytes).unwrap();
    assert_eq!(computed("bert", &options, &texts(30)), 1);
    fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
    assert_eq!(computed("bert", &options, &texts(30)), 29);
    assert_eq!(computed("bert", &cached(&file, u64::MAX), &texts(30)), 30);
}

#[test]
fn what_was_used_longest_ago_makes_room() {
    let scratch = tempfile::tempdir().unwrap();
    let (texts, other) = (texts(30), scratch.path().join("notes.txt"));
    // Ten texts take 2,120 bytes.
    let options = cached(scratch.path(), 5000);
    computed("bert", &options, &texts[..10]);
    computed("bert", &options, &texts[10..20]);
    fs::write(&other, [0; 9000]).unwrap();
    for file in files(scratch.path()) {
        let file = fs::File::options().write(true).open(file).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    }
    assert_eq!(computed("bert", &options, &texts[..10]), 0);
    computed("bert", &options, &texts[20..]);
    assert_eq!(computed("bert", &options, &texts[..10]), 0);
    assert_eq!(computed("bert", &options, &texts[10..20]), 10);
    assert!(other.exists());
}
