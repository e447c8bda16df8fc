//! Finds the games that run on a project, and connects to one, on a thread of its own.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use regraft::live::{Announcement, Connection};

use super::Wake;

const POLL: Duration = Duration::from_millis(150);
/// How many polls it lets pass after a failed attempt.
const BACKOFF: u32 = 6;

pub enum Found {
    Games(Vec<Announcement>),
    Connected(Announcement, Connection),
    Failed(String),
}

#[derive(Clone, Default)]
pub struct Wish {
    /// The game that the designer picked. If it stops, any other will do.
    pub picked: Option<Announcement>,
    /// A game on another machine, which is tried until the designer gives up on it.
    pub remote: Option<Announcement>,
    pub is_connected: bool,
}

impl Wish {
    /// The game to connect to, given those that are `running` here.
    pub fn target(&self, running: &[Announcement]) -> Option<Announcement> {
        self.remote.as_ref().or(self.picked.as_ref().filter(|it| running.contains(it))).or(running.first()).cloned()
    }
}

pub struct Finder {
    wish: Arc<Mutex<Wish>>,
    pub found: Receiver<Found>,
}

impl Finder {
    pub fn new(root: PathBuf, wake: Wake) -> Self {
        let (wish, (sender, found)) = (Arc::new(Mutex::default()), channel());
        let shared = wish.clone();
        // Without the thread no game is found, and the rest of the editor works.
        std::thread::Builder::new()
            .name("regraft finder".into())
            .spawn(move || search(&root, &shared, &sender, &wake))
            .ok();
        Self { wish, found }
    }

    pub fn wish(&self) -> MutexGuard<'_, Wish> {
        lock(&self.wish)
    }
}

fn lock(wish: &Mutex<Wish>) -> MutexGuard<'_, Wish> {
    wish.lock().unwrap_or_else(PoisonError::into_inner)
}

fn search(root: &std::path::Path, wish: &Arc<Mutex<Wish>>, found: &Sender<Found>, wake: &Wake) {
    let (mut known, mut rest) = (Vec::new(), 0u32);
    let tell = |news| found.send(news).map(|()| wake()).ok();
    while Arc::strong_count(wish) > 1 {
        let games = Announcement::find(root);
        if games != known {
            (known, rest) = (games.clone(), 0);
            tell(Found::Games(games));
        }
        let wished = lock(wish).clone();
        rest = rest.saturating_sub(1);
        if let Some(game) = wished.target(&known).filter(|_| !wished.is_connected && rest == 0) {
            let wake = wake.clone();
            match Connection::open(&game, move || wake()) {
                Ok(connection) => {
                    lock(wish).is_connected = true;
                    tell(Found::Connected(game, connection));
                }
                Err(error) => {
                    rest = BACKOFF;
                    tell(Found::Failed(format!("{}: {error}", game.address)));
                }
            }
        }
        std::thread::sleep(POLL);
    }
}
