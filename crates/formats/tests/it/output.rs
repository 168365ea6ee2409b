use std::assert_matches;
use std::fs;
use std::io::Write;

use mlc_formats::{Error, Output, check_writable, write_atomically};

use crate::support::parse;

#[test]
fn an_unfinished_or_refused_file_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    Output::create(folder.path().join("a.csv")).unwrap().write_all(b"part").unwrap();
    check_writable(folder.path().join("b.csv")).unwrap();
    let table = parse("a.csv", "a,b\nx,y\n");
    assert_matches!(table.write(folder.path().join("a.pdf")), Err(Error::UnknownOutput { .. }));
    assert_matches!(table.write(folder.path().join("a.svm")), Err(Error::Unwritable { .. }));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    assert!(check_writable(folder.path().join("none/a.csv")).is_err());
    assert!(check_writable(folder.path()).is_err());
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "old").unwrap();
    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    assert!(write_atomically(&file, |out| out.write_all(b"new")).is_err());
    assert_eq!(fs::read(&file).unwrap(), b"old");
}

#[cfg(target_os = "linux")]
#[test]
fn an_open_stream_is_appended_to() {
    use std::os::fd::AsRawFd;

    let mut log = tempfile::NamedTempFile::new().unwrap();
    log.write_all(b"old ").unwrap();
    write_atomically(format!("/dev/fd/{}", log.as_raw_fd()), |out| out.write_all(b"new")).unwrap();
    assert_eq!(fs::read(&log).unwrap(), b"old new");
}
