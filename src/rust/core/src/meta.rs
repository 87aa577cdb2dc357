//! Meta-analysis over rows.
