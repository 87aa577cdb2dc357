cent12CT450k.m <- epiprism::cent12CT450k.m # nolint
