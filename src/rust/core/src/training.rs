//! Training methylation models from mQTL statistics.
