pantissue8CTepic2.m <- epiprism::pantissue8CTepic2.m # nolint
