//! Streaming readers of text tables.
