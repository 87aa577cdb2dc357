centDHSbloodDMC.m <- epiprism::centDHSbloodDMC.m # nolint
