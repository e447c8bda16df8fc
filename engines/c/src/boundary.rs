//! What every function does at the boundary: pointers in, results and text out, and no panic.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use regraft::{ErrorKind, Value};

use crate::RegraftValue;

/// REGRAFT_OK, or what went wrong. Later versions may add to these.
pub type RegraftResult = i32;
/// It worked.
pub const REGRAFT_OK: RegraftResult = 0;
/// A handle is zero, destroyed, of another sort, or another runtime's.
pub const REGRAFT_BAD_HANDLE: RegraftResult = 1;
/// A pointer is null, text isn't UTF-8, or a value makes no sense.
pub const REGRAFT_BAD_ARGUMENT: RegraftResult = 2;
/// Nothing has that name.
pub const REGRAFT_NOT_FOUND: RegraftResult = 3;
/// The value doesn't fit the key.
pub const REGRAFT_WRONG_TYPE: RegraftResult = 4;
/// A tree has errors, or its contract isn't met.
pub const REGRAFT_INVALID_TREE: RegraftResult = 5;
/// A folder can't be read or watched, or the link can't be opened.
pub const REGRAFT_IO: RegraftResult = 6;
/// A callback can't do this, or another thread has been in a call on the agent for five seconds.
pub const REGRAFT_BUSY: RegraftResult = 7;
/// The data comes from a newer version, or this build lacks the `live` feature.
pub const REGRAFT_UNSUPPORTED: RegraftResult = 8;
/// There are 16 million handles of this sort already.
pub const REGRAFT_LIMIT: RegraftResult = 9;
/// A bug in Regraft. The call stopped part of the way.
pub const REGRAFT_INTERNAL: RegraftResult = 10;
/// The bytes aren't a bundle, or it is damaged, or an older version has packed it.
pub const REGRAFT_INVALID_BUNDLE: RegraftResult = 11;

/// Why a call failed: what it returns, and what `regraft_last_error` then says.
pub(crate) struct Failure {
    result: RegraftResult,
    message: Box<dyn Display>,
}

pub(crate) type CallResult<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn new(result: RegraftResult, message: impl Into<String>) -> Self {
        Self { result, message: Box::new(message.into()) }
    }

    pub fn argument(message: impl Display) -> Self {
        Self::new(REGRAFT_BAD_ARGUMENT, message.to_string())
    }

    /// For a call that was queued, and so has nobody to answer.
    pub fn log(self) {
        regraft::log_fault(None, &format!("a callback's call has failed: {}", self.message));
    }
}

impl From<regraft::Error> for Failure {
    fn from(error: regraft::Error) -> Self {
        let result = match error.kind() {
            ErrorKind::Io => REGRAFT_IO,
            ErrorKind::NotFound => REGRAFT_NOT_FOUND,
            ErrorKind::WrongType => REGRAFT_WRONG_TYPE,
            ErrorKind::InvalidTree => REGRAFT_INVALID_TREE,
            ErrorKind::InvalidBundle => REGRAFT_INVALID_BUNDLE,
            _ => REGRAFT_UNSUPPORTED,
        };
        Self { result, message: Box::new(error) }
    }
}

thread_local! {
    /// The latest failure's message, until it is asked for. Wording it can cost far more than the call did.
    static UNREAD_ERROR: RefCell<Option<Box<dyn Display>>> = RefCell::default();
    static LAST_ERROR: RefCell<CString> = RefCell::default();
    static LAST_ANSWER: RefCell<AnswerStorage> = RefCell::default();
}

/// Why this thread's latest failed call failed. It is never null, and stays valid until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_last_error() -> *const c_char {
    if let Ok(Some(message)) = UNREAD_ERROR.try_with(RefCell::take) {
        LAST_ERROR.try_with(|error| error.replace(c_text(&message.to_string()))).ok();
    }
    LAST_ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of a C function. A failure or a panic becomes its result, and this thread's last error.
#[inline]
pub(crate) fn guarded(work: impl FnOnce() -> CallResult) -> RegraftResult {
    let Failure { result, message } = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return REGRAFT_OK,
        Ok(Err(failure)) => failure,
        Err(_) => Failure::new(REGRAFT_INTERNAL, "Regraft has panicked, which is a bug"),
    };
    // A global's destructor may call us after this thread's own storage has gone.
    UNREAD_ERROR.try_with(|error| error.replace(Some(message))).ok();
    result
}

/// As [`guarded`], for a call with an answer. Nothing is done unless there is a place for that.
pub(crate) fn guarded_with_answer<T>(
    out: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce() -> CallResult<T>,
) -> RegraftResult {
    guarded(|| {
        let out = out.ok_or_else(|| Failure::argument("the pointer for the answer is null"))?;
        out.write(work()?);
        Ok(())
    })
}

/// As [`guarded_with_answer`], for an answer that the caller may do without.
pub(crate) fn guarded_with_optional_answer<T>(
    out: Option<&mut MaybeUninit<T>>,
    work: impl FnOnce() -> CallResult<T>,
) -> RegraftResult {
    guarded_with_answer(out.or(Some(&mut MaybeUninit::uninit())), work)
}

pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{FFFD}")).unwrap_or_default()
}

/// Owns the texts and lists that an answer points to.
#[derive(Default)]
pub(crate) struct AnswerStorage {
    texts: Vec<CString>,
    pub lists: Vec<Vec<RegraftValue>>,
    pub bytes: Vec<u8>,
}

impl AnswerStorage {
    pub fn text(&mut self, text: &str) -> *const c_char {
        self.texts.push_mut(c_text(text)).as_ptr()
    }
}

/// Makes an answer that may point to text and lists. If it does, they take the place of the last such answer's.
pub(crate) fn with_answer_storage<T>(make: impl FnOnce(&mut AnswerStorage) -> T) -> T {
    let mut storage = AnswerStorage::default();
    let answer = make(&mut storage);
    if !storage.texts.is_empty() || !storage.lists.is_empty() || !storage.bytes.is_empty() {
        let mut storage = Some(storage);
        LAST_ANSWER.try_with(|last| last.replace(storage.take().unwrap_or_default())).ok();
        // With this thread's storage gone, leaking is the only way to keep the answer valid.
        std::mem::forget(storage);
    }
    answer
}

pub(crate) fn text_answer(text: &str) -> *const c_char {
    with_answer_storage(|storage| storage.text(text))
}

pub(crate) fn value_answer(value: &Value) -> RegraftValue {
    with_answer_storage(|storage| RegraftValue::of(value, storage))
}

/// # Safety
/// `text` is null, or points to bytes that end in a zero and outlive `'a`.
pub(crate) unsafe fn optional_text<'a>(text: *const c_char) -> CallResult<Option<&'a str>> {
    if text.is_null() {
        return Ok(None);
    }
    let text = unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| Failure::argument("the text isn't UTF-8"))?;
    Ok(Some(text))
}

/// # Safety
/// As for [`optional_text`].
pub(crate) unsafe fn text<'a>(text: *const c_char) -> CallResult<&'a str> {
    unsafe { optional_text(text) }?.ok_or_else(|| Failure::argument("a pointer to text is null"))
}

/// # Safety
/// `items` is null, or points to `count` items that outlive `'a`.
pub(crate) unsafe fn slice<'a, T>(items: *const T, count: usize) -> CallResult<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if items.is_null() || count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::argument("an array is null or too long"));
    }
    Ok(unsafe { std::slice::from_raw_parts(items, count) })
}
