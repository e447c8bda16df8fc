//! An editor's end of the link.

use std::io;
use std::net::TcpStream;

use crossbeam_channel::{Receiver, TryRecvError};

use super::Announcement;
use super::protocol::{Hello, MAX_MESSAGE, ToEditor, ToGame, VERSION, Welcome};
use super::thread::Thread;
use super::wire::{self, Wire};

/// How many messages may wait for [`Connection::receive`] before the game has to hold the rest.
const BACKLOG: usize = 1024;

/// A connection to a running game. Dropping it releases whatever it paused, forced or tried there.
pub struct Connection {
    wire: Wire<ToGame>,
    incoming: Receiver<ToEditor>,
    welcome: Welcome,
    _reader: Thread,
}

impl Connection {
    /// Connects, which can take seconds. `wake` is called on another thread when there is something to receive.
    ///
    /// # Errors
    /// If the game can't be reached. If it refuses, the kind is `PermissionDenied` and the text is its reason.
    pub fn open(game: &Announcement, wake: impl Fn() + Send + 'static) -> io::Result<Self> {
        let socket = TcpStream::connect_timeout(&game.address, wire::GREETING)?;
        wire::write(&socket, &Hello { version: VERSION, token: game.token.clone() })?;
        let welcome = match serde_json::from_slice(&wire::read_greeting(&socket, MAX_MESSAGE)?)? {
            ToEditor::Welcome(welcome) => welcome,
            ToEditor::Refused(reason) => return Err(io::Error::new(io::ErrorKind::PermissionDenied, reason)),
            _ => return Err(io::ErrorKind::InvalidData.into()),
        };
        let wire = Wire::new(&socket)?;
        let (sender, incoming) = crossbeam_channel::bounded(BACKLOG);
        let reader = Thread::spawn("link reader", move || {
            wire::read_all(&socket, |line| {
                // A newer game may say things that this version doesn't know.
                let is_heard = serde_json::from_slice(line).map_or(true, |message| sender.send(message).is_ok());
                wake();
                is_heard
            });
            drop(sender);
            wake();
        })?;
        Ok(Self { wire, incoming, welcome, _reader: reader })
    }

    /// How the game introduced itself.
    pub fn welcome(&self) -> &Welcome {
        &self.welcome
    }

    /// Queues a request. It never waits.
    pub fn send(&self, request: ToGame) {
        self.wire.send(request);
    }

    /// What the game has said since the last call, or none once the connection has ended. It never waits.
    pub fn receive(&self) -> Option<Vec<ToEditor>> {
        match self.incoming.try_recv() {
            Ok(first) => Some([first].into_iter().chain(self.incoming.try_iter().take(BACKLOG)).collect()),
            Err(TryRecvError::Empty) => Some(Vec::new()),
            Err(TryRecvError::Disconnected) => None,
        }
    }
}
