centUniLIFE.m <- epiprism::centUniLIFE.m # nolint
