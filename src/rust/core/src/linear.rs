//! Per-probe linear models on a shared design.
