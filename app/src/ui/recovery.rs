//! Copies unsaved work to a file soon after each edit, so that a crash doesn't lose it.

use std::io;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::Duration;

use super::editor::Editor;
use crate::model::Workspace;

/// Seconds from an edit to its being written.
const DELAY: f64 = 0.5;
/// Enough for the deepest tree, in a debug build.
const WRITER_STACK_BYTES: usize = 16 << 20;

pub struct Recovery {
    folder: PathBuf,
    /// When the file must next be written, on egui's clock.
    due: Option<f64>,
    /// Writing out a large tree takes several frames, so another thread does it.
    writer: Option<JoinHandle<io::Result<()>>>,
}

impl Recovery {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, due: None, writer: None }
    }

    /// Named by a checksum of our own, since the standard hash may differ in the next version of the program.
    pub fn file(&self, workspace: &Workspace) -> PathBuf {
        let root = workspace.root().as_os_str().as_encoded_bytes();
        let sum = root.iter().fold(0u64, |sum, &byte| sum.wrapping_mul(131).wrapping_add(byte.into()));
        self.folder.join(format!("{sum:016x}.json"))
    }

    pub fn note_edit(&mut self, now: f64) {
        self.due.get_or_insert(now + DELAY);
    }

    /// For each frame.
    pub fn update(&mut self, editor: &mut Editor, now: f64) {
        if self.writer.as_ref().is_some_and(JoinHandle::is_finished) {
            self.wait_for_writer(editor);
        }
        match self.due {
            Some(due) if due <= now && self.writer.is_none() => self.start_writer(editor),
            Some(due) => editor.ctx.request_repaint_after(Duration::from_secs_f64((due - now).max(0.01))),
            None => {}
        }
    }

    /// Writes the file, and waits until that is done.
    pub fn write_now(&mut self, editor: &mut Editor) {
        self.wait_for_writer(editor);
        self.start_writer(editor);
        self.wait_for_writer(editor);
    }

    fn start_writer(&mut self, editor: &mut Editor) {
        debug_assert!(self.writer.is_none(), "two writers would race for the file");
        self.due = None;
        let job = editor.workspace.recovery_job(self.file(&editor.workspace));
        let ctx = editor.ctx.clone();
        // A failure is reported by a frame that comes after the thread has ended.
        let write = move || job().inspect_err(|_| ctx.request_repaint_after(Duration::from_millis(50)));
        match std::thread::Builder::new().stack_size(WRITER_STACK_BYTES).spawn(write) {
            Ok(writer) => self.writer = Some(writer),
            Err(error) => report_failure(editor, &error),
        }
    }

    fn wait_for_writer(&mut self, editor: &mut Editor) {
        if let Some(Ok(Err(error))) = self.writer.take().map(JoinHandle::join) {
            report_failure(editor, &error);
        }
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        if let Some(writer) = self.writer.take() {
            // The program is ending, and there is no window left to report a failure in.
            writer.join().ok();
        }
    }
}

fn report_failure(editor: &mut Editor, error: &io::Error) {
    editor.report(Err(tr!("Unsaved work can't be protected against a crash: {0}", error)));
}
