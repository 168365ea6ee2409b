//! Fetching an encoder, from a hub that the test serves.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use crate::embed::with_texts;
use crate::scratch::{Scratch, assert_mentions, expect_exit};

#[derive(Default)]
struct Hub {
    cuts_weights_short: bool,
    requests: Vec<String>,
}

/// Serves the scratch folder's `bert` as every model, and returns the address.
fn serve(scratch: &Scratch, hub: Arc<Mutex<Hub>>) -> String {
    let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), scratch.path("bert"));
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let file = request[0].split(' ').nth(1).unwrap().splitn(6, '/').last().unwrap();
            let (status, mut body) = match fs::read(folder.join(file)) {
                Ok(body) => ("200 OK", body),
                Err(_) => ("404 Not Found", Vec::new()),
            };
            let (tag, commit, len) = (file.replace('/', "-"), "c".repeat(40), body.len());
            let head = format!(
                "HTTP/1.1 {status}\r\netag: \"{tag}\"\r\nx-repo-commit: {commit}\r\n\
                 content-length: {len}\r\nconnection: close\r\n\r\n"
            );
            let mut hub = hub.lock().unwrap();
            if request[0].starts_with("HEAD") {
                body.clear();
            } else if hub.cuts_weights_short && file == "model.safetensors" {
                body.truncate(len / 2);
            }
            hub.requests.push(request.join("\n"));
            stream.write_all(&[head.as_bytes(), &body].concat()).ok();
        }
    });
    address
}

#[test]
fn an_encoder_is_fetched_whole_once_and_only_on_request() {
    let (scratch, hub) = (with_texts(), Arc::<Mutex<Hub>>::default());
    let address = serve(&scratch, Arc::clone(&hub));
    let train = |code, flags: &str| {
        let mut command = scratch.command(&format!("train notes.csv --tags tags -o m {flags}"));
        command.env_clear().env("HF_ENDPOINT", &address).env("HF_HOME", scratch.path("home"));
        let said = expect_exit(code, command.arg("--no-cache")).stderr;
        (said, std::mem::take(&mut hub.lock().unwrap().requests))
    };
    assert!(train(0, "").1.is_empty());

    hub.lock().unwrap().cuts_weights_short = true;
    assert_mentions(&train(1, "--embedder our/bert").0, "cannot be downloaded");
    let blobs = scratch.list("home/hub/models--our--bert/blobs");
    assert!(!blobs.is_empty() && blobs.iter().all(|blob| !blob.starts_with("model.")), "{blobs:?}");

    hub.lock().unwrap().cuts_weights_short = false;
    let (said, requests) = train(0, "--embedder our/bert");
    assert_mentions(&said, "Downloading");
    assert!(requests.iter().all(|request| request.contains(" /our/bert/resolve/main/")));
    assert!(train(0, "--embedder our/bert").1.is_empty());
}
