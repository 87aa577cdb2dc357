centEpiFibIC.m <- epiprism::centEpiFibIC.m # nolint
