centBloodSub.m <- epiprism::centBloodSub.m # nolint
