//! Copies unsaved work to a file soon after each edit, so that a crash doesn't lose it.

use std::io;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::Duration;

use regraft_formats::Severity;

use super::Editor;

/// Seconds from an edit to its being written.
const DELAY: f64 = 0.5;
/// Enough for the deepest tree, in a debug build.
const WRITER_STACK: usize = 16 << 20;

pub struct Recovery {
    folder: PathBuf,
    due: Option<f64>,
    /// Writing out a large tree takes several frames, so another thread does it.
    writer: Option<JoinHandle<io::Result<()>>>,
}

impl Recovery {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, due: None, writer: None }
    }

    /// Named by a checksum of our own, since the standard hash may differ in the next version of the program.
    pub fn file(&self, editor: &Editor) -> PathBuf {
        let path = editor.workspace.root().as_os_str().as_encoded_bytes();
        let sum = path.iter().fold(0u64, |sum, &byte| sum.wrapping_mul(131).wrapping_add(byte.into()));
        self.folder.join(format!("{sum:016x}.json"))
    }

    pub fn note_edit(&mut self, now: f64) {
        self.due.get_or_insert(now + DELAY);
    }

    /// For each frame.
    pub fn keep_up(&mut self, editor: &mut Editor, now: f64) {
        if self.writer.as_ref().is_some_and(JoinHandle::is_finished) {
            self.finish(editor);
        }
        match self.due {
            Some(due) if due <= now && self.writer.is_none() => self.begin(editor),
            Some(due) => editor.ctx.request_repaint_after(Duration::from_secs_f64((due - now).max(0.01))),
            None => {}
        }
    }

    /// Writes the file now, and waits for it.
    pub fn write(&mut self, editor: &mut Editor) {
        self.finish(editor);
        self.begin(editor);
        self.finish(editor);
    }

    fn begin(&mut self, editor: &mut Editor) {
        let (job, ctx) = (editor.workspace.recovery_job(self.file(editor)), editor.ctx.clone());
        let thread = std::thread::Builder::new().stack_size(WRITER_STACK);
        let writer = thread.spawn(move || job().inspect_err(|_| ctx.request_repaint_after(Duration::from_millis(50))));
        (self.due, self.writer) = (None, writer.map_err(|error| warn(editor, &error)).ok());
    }

    fn finish(&mut self, editor: &mut Editor) {
        if let Some(Ok(Err(error))) = self.writer.take().map(JoinHandle::join) {
            warn(editor, &error);
        }
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        self.writer.take().map(JoinHandle::join);
    }
}

fn warn(editor: &mut Editor, error: &io::Error) {
    editor.tell(Some(Severity::Error), tr!("Unsaved work can't be protected against a crash: {0}", error));
}
