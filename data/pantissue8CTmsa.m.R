pantissue8CTmsa.m <- epiprism::pantissue8CTmsa.m # nolint
