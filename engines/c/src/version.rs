//! Which library this is.

use std::ffi::c_char;

/// Goes up with each release that adds to this header. A library with a lower one lacks some of it.
pub const REGRAFT_API_VERSION: i32 = 2;

/// Gives the REGRAFT_API_VERSION that the library was built with.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_api_version() -> i32 {
    REGRAFT_API_VERSION
}

/// Gives the library's release, such as `1.2.0`.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
