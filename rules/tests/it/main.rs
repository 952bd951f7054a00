//! The tests that need only the public API.

mod table;
