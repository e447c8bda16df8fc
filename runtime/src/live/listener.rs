//! The link's threads in a game: they let an editor in, and turn its lines into work that is ready for a frame.

use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

use super::protocol::{Hello, MAX_REQUEST, ToEditor, ToGame, VERSION, Welcome};
use super::reloader::{Compiled, Compiler, Trial};
use super::wire::{self, Wire};

const MAX_HELLO: usize = 1024;
const MAX_CONNECTIONS: usize = 8;
/// How many requests may wait for a frame. Beyond that the editor has to wait, not the game.
pub const BACKLOG: usize = 16;
const POLL: Duration = Duration::from_millis(20);

pub enum Work {
    Request(ToGame),
    Save(Compiled),
    Try(Trial),
    Refuse(String),
}

/// An editor that has been let in.
pub struct Peer {
    pub wire: Wire<ToEditor>,
    pub work: Receiver<Work>,
    /// Set by the reader as it ends, so that agents are let go even if the game has stopped serving.
    pub is_lost: Arc<AtomicBool>,
}

/// What the threads share. They end once the link has dropped it.
pub struct Door {
    pub token: String,
    pub welcome: Welcome,
    pub watches_files: AtomicBool,
    pub compiler: Compiler,
    pub peers: Sender<Peer>,
    pub is_taken: Arc<AtomicBool>,
}

pub fn listen(listener: TcpListener, door: Weak<Door>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let count = Arc::new(());
    super::spawn("link", move || {
        while door.strong_count() > 0 {
            match listener.accept() {
                Ok((socket, _)) if Arc::strong_count(&count) <= MAX_CONNECTIONS => {
                    let (door, counted) = (door.clone(), count.clone());
                    super::spawn("link reader", move || drop((attend(&socket, &door), counted))).ok();
                }
                Ok(_) => {}
                Err(_) => std::thread::sleep(POLL),
            }
        }
    })
}

fn attend(socket: &TcpStream, door: &Weak<Door>) -> io::Result<()> {
    socket.set_nonblocking(false)?;
    let hello = serde_json::from_slice(&wire::read_greeting(socket, MAX_HELLO)?)?;
    let door = door.upgrade().ok_or(io::ErrorKind::NotConnected)?;
    if let Err(reason) = door.admit(&hello) {
        return wire::write(socket, &ToEditor::Refused(reason));
    }
    let is_taken = door.is_taken.clone();
    let result = converse(socket, door);
    is_taken.store(false, Ordering::Release);
    result
}

impl Door {
    fn admit(&self, hello: &Hello) -> Result<(), String> {
        if !constant_time_eq::constant_time_eq(hello.token.as_bytes(), self.token.as_bytes()) {
            Err("the token is wrong: a game makes a new one each time it starts".into())
        } else if hello.version != VERSION {
            Err(format!("the game speaks version {VERSION} of the link, not {}", hello.version))
        } else if self.is_taken.swap(true, Ordering::AcqRel) {
            Err("another editor is connected".into())
        } else {
            Ok(())
        }
    }
}

fn converse(socket: &TcpStream, door: Arc<Door>) -> io::Result<()> {
    let welcome = Welcome { watches_files: door.watches_files.load(Ordering::Relaxed), ..door.welcome.clone() };
    wire::write(socket, &ToEditor::Welcome(welcome))?;
    let ((sender, work), is_lost) = (crossbeam_channel::bounded(BACKLOG), Arc::new(AtomicBool::new(false)));
    let peer = Peer { wire: Wire::new(socket)?, work, is_lost: is_lost.clone() };
    let (compiler, peers) = (door.compiler.clone(), door.peers.clone());
    drop(door);
    peers.send(peer).map_err(|_| io::ErrorKind::NotConnected)?;
    wire::read_all(socket, |line| {
        let work = match serde_json::from_slice(line) {
            Ok(ToGame::Save(files)) => compiler.push(&files).map_or_else(Work::Refuse, Work::Save),
            Ok(ToGame::Try(files)) if !files.is_empty() => compiler.trial(&files).map_or_else(Work::Refuse, Work::Try),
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
