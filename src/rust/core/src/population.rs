//! Population scores.
