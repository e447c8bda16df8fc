//! Finds the games that run on a project, and connects to one, on a thread of its own.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use regraft::live::{Announcement, Connection};

use super::Wake;

const POLL_INTERVAL: Duration = Duration::from_millis(150);
/// How many polls it lets pass after a failed attempt.
const POLLS_BEFORE_RETRY: u32 = 6;

/// What the finder's thread reports.
pub enum Found {
    Games(Vec<Announcement>),
    Connected(Announcement, Connection),
    Failed(String),
}

/// Which game the editor wants. It is shared with the finder's thread.
#[derive(Clone, Default)]
pub struct Preference {
    /// The game that the designer picked. If it stops, any other will do.
    pub picked: Option<Announcement>,
    /// A game on another machine, which is tried until the designer gives up on it.
    pub remote: Option<Announcement>,
    pub is_connected: bool,
}

impl Preference {
    /// The game to connect to, given those that are `running` here.
    pub fn target(&self, running: &[Announcement]) -> Option<Announcement> {
        let picked = self.picked.as_ref().filter(|game| running.contains(game));
        self.remote.as_ref().or(picked).or(running.first()).cloned()
    }
}

pub struct Finder {
    preference: Arc<Mutex<Preference>>,
    pub found: Receiver<Found>,
}

impl Finder {
    pub fn new(root: PathBuf, wake: Wake) -> Self {
        let preference = Arc::new(Mutex::default());
        let (sender, found) = channel();
        let shared = preference.clone();
        // Without the thread no game is found, and the rest of the editor works.
        std::thread::Builder::new()
            .name("regraft finder".into())
            .spawn(move || search(&root, &shared, &sender, &wake))
            .ok();
        Self { preference, found }
    }

    pub fn preference(&self) -> MutexGuard<'_, Preference> {
        lock(&self.preference)
    }
}

fn lock(preference: &Mutex<Preference>) -> MutexGuard<'_, Preference> {
    preference.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The thread. It ends when the [`Finder`] is dropped, which leaves it the only owner of `preference`.
fn search(root: &Path, preference: &Arc<Mutex<Preference>>, found: &Sender<Found>, wake: &Wake) {
    let mut known = Vec::new();
    let mut polls_to_skip = 0u32;
    let report = |news: Found| {
        if found.send(news).is_ok() {
            wake();
        }
    };
    while Arc::strong_count(preference) > 1 {
        let games = Announcement::find(root);
        if games != known {
            known = games.clone();
            polls_to_skip = 0;
            report(Found::Games(games));
        }
        let wanted = lock(preference).clone();
        polls_to_skip = polls_to_skip.saturating_sub(1);
        if !wanted.is_connected
            && polls_to_skip == 0
            && let Some(game) = wanted.target(&known)
        {
            let wake = wake.clone();
            match Connection::open(&game, move || wake()) {
                Ok(connection) => {
                    lock(preference).is_connected = true;
                    report(Found::Connected(game, connection));
                }
                Err(error) => {
                    polls_to_skip = POLLS_BEFORE_RETRY;
                    report(Found::Failed(format!("{}: {error}", game.address)));
                }
            }
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}
