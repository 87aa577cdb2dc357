//! Cell fractions: regression of each sample on a panel.
