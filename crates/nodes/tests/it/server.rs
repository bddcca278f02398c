//! An HTTP server on loopback that plays scripted answers, down to how their bytes are cut.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value as Json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

#[derive(Clone, Default)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    pub byte_by_byte: bool,
    pub end: End,
}

#[derive(Clone, Copy, Default)]
pub enum End {
    #[default]
    Complete,
    Dropped,
    Silent,
}

impl Answer {
    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status, body: body.into(), ..Self::default() }.with("content-type", content_type)
    }

    pub fn json(status: u16, body: Json) -> Self {
        Self::new(status, "application/json", body.to_string())
    }

    pub fn redirect(status: u16, to: &str) -> Self {
        Self::new(status, "text/plain", "").with("location", to)
    }

    /// A JSON string is sent as it is.
    pub fn events(events: impl IntoIterator<Item = Json>) -> Self {
        let event = |event: Json| {
            let name = event["type"].as_str().map(|name| format!("event: {name}\r\n")).unwrap_or_default();
            format!("{name}data: {}\r\n\r\n", event.as_str().map_or_else(|| event.to_string(), str::to_owned))
        };
        Self::new(200, "text/event-stream", events.into_iter().map(event).collect::<String>())
    }

    pub fn with(mut self, header: &'static str, value: &str) -> Self {
        self.headers.push((header, value.into()));
        self
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `GET /path`.
    pub line: String,
    headers: Vec<(String, String)>,
    pub body: String,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(found, _)| found == name).map(|(_, value)| value.as_str())
    }

    pub fn json(&self) -> Json {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// The last answer is repeated.
    pub async fn start(answers: impl Into<Vec<Answer>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (answers, requests) = (answers.into(), server.requests.clone());
        tokio::spawn(async move {
            for answer in answers.iter().chain(std::iter::repeat(answers.last().unwrap())) {
                let mut stream = BufReader::new(listener.accept().await.unwrap().0);
                let request = read(&mut stream).await;
                requests.lock().push(request);
                tokio::spawn(write(stream.into_inner(), answer.clone()));
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().clone()
    }

    pub fn last(&self) -> Request {
        self.requests().pop().unwrap()
    }
}

async fn read(stream: &mut BufReader<TcpStream>) -> Request {
    let mut head = String::new();
    while stream.read_line(&mut head).await.unwrap() > 2 {}
    let headers =
        head.lines().filter_map(|line| line.split_once(": ")).map(|(name, value)| (name.into(), value.into()));
    let line = head.split(" HTTP/").next().unwrap().into();
    let request = Request { line, headers: headers.collect(), body: String::new() };
    let mut body = vec![0; request.header("content-length").map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut body).await.unwrap();
    Request { body: String::from_utf8(body).unwrap(), ..request }
}

async fn write(mut stream: TcpStream, answer: Answer) -> std::io::Result<()> {
    let headers: String = answer.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head =
        format!("HTTP/1.1 {} X\r\nconnection: close\r\ntransfer-encoding: chunked\r\n{headers}\r\n", answer.status);
    stream.write_all(head.as_bytes()).await?;
    for chunk in answer.body.chunks(if answer.byte_by_byte { 1 } else { 1 << 16 }) {
        stream.write_all(&[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat()).await?;
    }
    match answer.end {
        End::Complete => stream.write_all(b"0\r\n\r\n").await,
        End::Dropped => Ok(()),
        End::Silent => stream.read_u8().await.map(drop),
    }
}
