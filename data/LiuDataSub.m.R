LiuDataSub.m <- epiprism::LiuDataSub.m # nolint
