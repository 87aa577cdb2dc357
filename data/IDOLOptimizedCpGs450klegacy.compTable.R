IDOLOptimizedCpGs450klegacy.compTable <- epiprism::IDOLOptimizedCpGs450klegacy.compTable # nolint
