//! The link's threads in a game: they let an editor in, and turn its lines into work that is ready for a frame.

use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

use super::protocol::{Hello, MAX_REQUEST, ToEditor, ToGame, VERSION, Welcome};
use super::reloader::{Reloader, Trial};
use super::thread::Thread;
use super::wire::{self, Wire};
use crate::project::PreparedReload;

const MAX_HELLO: usize = 1024;
const MAX_CONNECTIONS: usize = 8;
/// How many requests may wait for a frame. Beyond that the editor has to wait, not the game.
pub const BACKLOG: usize = 16;
const POLL: Duration = Duration::from_millis(20);

/// One line from the editor, with any compiling done.
pub enum Work {
    Request(ToGame),
    Save(PreparedReload),
    Try(Trial),
    /// Tell the editor this reason.
    Refuse(String),
}

/// An editor that has been let in.
pub struct Peer {
    pub wire: Wire<ToEditor>,
    pub work: Receiver<Work>,
    /// Set by the reader as it ends, so that agents are let go even if the game has stopped serving.
    pub is_lost: Arc<AtomicBool>,
}

/// What it takes to let an editor in. The threads end once the server has dropped it.
pub struct Admission {
    pub token: String,
    pub welcome: Welcome,
    pub watches_files: AtomicBool,
    pub reloader: Reloader,
    pub peers: Sender<Peer>,
    pub has_editor: Arc<AtomicBool>,
}

/// One connection. Dropping it cuts that off, and waits for its thread.
struct Reader {
    socket: Arc<TcpStream>,
    thread: Thread,
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.socket.shutdown(Shutdown::Both).ok();
    }
}

pub fn listen(listener: TcpListener, admission: Weak<Admission>) -> io::Result<Thread> {
    listener.set_nonblocking(true)?;
    Thread::spawn("link", move || {
        let mut readers: Vec<Reader> = Vec::new();
        while admission.strong_count() > 0 {
            readers.retain(|reader| !reader.thread.has_ended());
            match listener.accept() {
                Ok((socket, _)) if readers.len() < MAX_CONNECTIONS => {
                    let socket = Arc::new(socket);
                    let admission = admission.clone();
                    let own_socket = socket.clone();
                    let thread = Thread::spawn("link reader", move || drop(greet(&own_socket, &admission)));
                    readers.extend(thread.map(|thread| Reader { socket, thread }));
                }
                Ok(_) => {}
                Err(_) => std::thread::park_timeout(POLL),
            }
        }
    })
}

fn greet(socket: &TcpStream, admission: &Weak<Admission>) -> io::Result<()> {
    socket.set_nonblocking(false)?;
    let hello = serde_json::from_slice(&wire::read_greeting(socket, MAX_HELLO)?)?;
    let admission = admission.upgrade().ok_or(io::ErrorKind::NotConnected)?;
    if let Err(reason) = admission.admit(&hello) {
        return wire::write(socket, &ToEditor::Refused(reason));
    }
    let has_editor = admission.has_editor.clone();
    let result = read_requests(socket, admission);
    has_editor.store(false, Ordering::Release);
    result
}

impl Admission {
    fn admit(&self, hello: &Hello) -> Result<(), String> {
        if !constant_time_eq::constant_time_eq(hello.token.as_bytes(), self.token.as_bytes()) {
            Err("the token is wrong: a game makes a new one each time it starts".into())
        } else if hello.version != VERSION {
            Err(format!("the game speaks version {VERSION} of the link, not {}", hello.version))
        } else if self.has_editor.swap(true, Ordering::AcqRel) {
            Err("another editor is connected".into())
        } else {
            Ok(())
        }
    }
}

fn read_requests(socket: &TcpStream, admission: Arc<Admission>) -> io::Result<()> {
    let welcome =
        Welcome { watches_files: admission.watches_files.load(Ordering::Relaxed), ..admission.welcome.clone() };
    wire::write(socket, &ToEditor::Welcome(welcome))?;
    let (sender, work) = crossbeam_channel::bounded(BACKLOG);
    let is_lost = Arc::new(AtomicBool::new(false));
    let peer = Peer { wire: Wire::new(socket)?, work, is_lost: is_lost.clone() };
    let reloader = admission.reloader.clone();
    let peers = admission.peers.clone();
    drop(admission);
    peers.send(peer).map_err(|_| io::ErrorKind::NotConnected)?;
    // A peer that the game never takes must go with the server, or this thread would wait for it.
    drop(peers);
    wire::read_all(socket, |line| {
        let work = match serde_json::from_slice(line) {
            Ok(ToGame::Save(files)) => reloader.prepare_sent(&files, Vec::new()).map_or_else(Work::Refuse, Work::Save),
            Ok(ToGame::SaveAndRemove { files, removed }) => {
                reloader.prepare_sent(&files, removed).map_or_else(Work::Refuse, Work::Save)
            }
            Ok(ToGame::Try(files)) if !files.is_empty() => {
                reloader.prepare_trial(&files).map_or_else(Work::Refuse, Work::Try)
            }
            Ok(_) if line.len() > MAX_REQUEST => Work::Refuse("the request is too large".into()),
            Ok(request) => Work::Request(request),
            // It is JSON, so it may be a newer editor's.
            Err(error) if error.is_data() => Work::Refuse("the game doesn't know this request".into()),
            Err(_) => return false,
        };
        sender.send(work).is_ok()
    });
    is_lost.store(true, Ordering::Release);
    Ok(())
}
