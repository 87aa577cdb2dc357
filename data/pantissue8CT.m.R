pantissue8CT.m <- epiprism::pantissue8CT.m # nolint
