//! The tests that need only the public API.

mod api;
mod replay;
mod table;
