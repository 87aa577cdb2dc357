cent12CT.m <- epiprism::cent12CT.m # nolint
