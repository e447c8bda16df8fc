//! Lines of JSON over a socket. Only its own threads ever wait for the other side.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use serde::Serialize;

use super::protocol::MAX_MESSAGE;
use super::thread::Thread;

/// How often an idle side sends an empty line, to show that it lives.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A side that neither speaks nor listens for this long is dead.
const SILENCE: Duration = Duration::from_secs(5);
/// How long the first message may take.
pub const GREETING: Duration = Duration::from_secs(2);
/// How many messages may wait to be written before the other side counts as lost.
const BACKLOG: usize = 1024;

/// The sending half of a connection. Dropping it ends the connection.
pub struct Wire<Out> {
    outgoing: Sender<Out>,
    socket: TcpStream,
    _writer: Thread,
}

impl<Out: Serialize + Send + 'static> Wire<Out> {
    pub fn new(socket: &TcpStream) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        let (outgoing, queue) = crossbeam_channel::bounded(BACKLOG);
        let writer = socket.try_clone()?;
        let socket = socket.try_clone()?;
        let thread = Thread::spawn("link writer", move || {
            write_all(&writer, &queue).ok();
            writer.shutdown(Shutdown::Both).ok();
        })?;
        Ok(Self { outgoing, socket, _writer: thread })
    }

    /// Never waits. A side that has fallen too far behind is cut off.
    pub fn send(&self, message: Out) {
        if self.outgoing.try_send(message).is_err() {
            self.socket.shutdown(Shutdown::Both).ok();
        }
    }
}

impl<Out> Drop for Wire<Out> {
    fn drop(&mut self) {
        self.socket.shutdown(Shutdown::Both).ok();
    }
}

fn write_all(mut socket: &TcpStream, queue: &Receiver<impl Serialize>) -> io::Result<()> {
    loop {
        match queue.recv_timeout(HEARTBEAT) {
            Ok(message) => write(socket, &message)?,
            Err(RecvTimeoutError::Timeout) => socket.write_all(b"\n")?,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

/// Writes one message, unless it is over the limit.
pub fn write(mut socket: &TcpStream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    socket.set_write_timeout(Some(SILENCE))?;
    if line.len() <= MAX_MESSAGE { socket.write_all(&line) } else { Ok(()) }
}

/// Reads the first line and no further, within [`GREETING`] however slowly it drips.
pub fn read_greeting(mut socket: &TcpStream, limit: usize) -> io::Result<Vec<u8>> {
    let deadline = Instant::now() + GREETING;
    let mut line = Vec::new();
    let mut chunk = [0; 1024];
    while line.last() != Some(&b'\n') {
        let left = deadline.saturating_duration_since(Instant::now());
        socket.set_read_timeout(Some(left)).map_err(|_| io::ErrorKind::TimedOut)?;
        let seen = socket.peek(&mut chunk)?;
        let length = chunk[..seen].iter().position(|&byte| byte == b'\n').map_or(seen, |end| end + 1);
        if length == 0 || line.len() + length > limit {
            return Err(io::ErrorKind::InvalidData.into());
        }
        socket.read_exact(&mut chunk[..length])?;
        line.extend_from_slice(&chunk[..length]);
    }
    Ok(line)
}

/// Hands over each message until `take` says no, or the other side closes, falls silent or passes the size limit.
pub fn read_all(socket: &TcpStream, mut take: impl FnMut(&[u8]) -> bool) {
    let mut reader = BufReader::new(socket);
    let is_timed = socket.set_read_timeout(Some(SILENCE)).is_ok();
    loop {
        let mut line = Vec::new();
        let read = reader.by_ref().take(MAX_MESSAGE as u64).read_until(b'\n', &mut line);
        let is_whole = read.is_ok() && line.ends_with(b"\n");
        let is_heartbeat = line.trim_ascii().is_empty();
        if !(is_timed && is_whole && (is_heartbeat || take(&line))) {
            socket.shutdown(Shutdown::Both).ok();
            return;
        }
    }
}
