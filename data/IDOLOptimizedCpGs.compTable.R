IDOLOptimizedCpGs.compTable <- epiprism::IDOLOptimizedCpGs.compTable # nolint
