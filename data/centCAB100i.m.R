centCAB100i.m <- epiprism::centCAB100i.m # nolint
