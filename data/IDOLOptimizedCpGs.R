IDOLOptimizedCpGs <- epiprism::IDOLOptimizedCpGs # nolint
