IDOLOptimizedCpGsCordBlood <- epiprism::IDOLOptimizedCpGsCordBlood # nolint
