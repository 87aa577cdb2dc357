//! Coordinate descent over a penalty.
