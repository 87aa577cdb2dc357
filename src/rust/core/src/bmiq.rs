//! Beta-mixture quantile normalisation.
