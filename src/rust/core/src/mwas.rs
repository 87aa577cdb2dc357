//! Genotypes, summary statistics, methylation models and their association test.
