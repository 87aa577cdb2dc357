IDOLOptimizedCpGs450klegacy <- epiprism::IDOLOptimizedCpGs450klegacy # nolint
