//! Marker selection from sorted cells.
