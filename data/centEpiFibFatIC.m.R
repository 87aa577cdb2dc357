centEpiFibFatIC.m <- epiprism::centEpiFibFatIC.m # nolint
