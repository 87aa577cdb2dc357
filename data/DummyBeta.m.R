DummyBeta.m <- epiprism::DummyBeta.m # nolint
