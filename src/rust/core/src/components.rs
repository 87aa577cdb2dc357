//! Principal components of a large table.
