# Repeats the calls that record-calls.R kept. Usage: Rscript replay-calls.R FOLDER [torture].
# With `torture`, each must give the same value when R collects garbage at every allocation.
package <- asNamespace("epiprism")
calls <- readRDS(file.path(commandArgs(TRUE)[1L], "calls.rds"))
torture <- identical(commandArgs(TRUE)[2L], "torture")
invisible(compiler::enableJIT(0L))

replay <- function(routine, bytes, torture) {
  args <- unserialize(bytes)
  set.seed(1)
  gctorture(torture)
  on.exit(gctorture(FALSE))
  .Call(package[[routine]], args)
}

routines <- sub(" .*", "", names(calls))
for (i in seq_along(calls)) {
  message(names(calls)[i])
  for (bytes in calls[[i]]) {
    value <- replay(routines[i], bytes, FALSE)
    if (torture && !identical(replay(routines[i], bytes, TRUE), value)) {
      stop("Garbage collection changed the value of ", routines[i])
    }
  }
}
missed <- setdiff(grep("^wrap__(?!make_|get_.*_metadata)", ls(package), TRUE, TRUE, TRUE), routines)
cat(sum(lengths(calls)), "calls of", length(unique(routines)), "routines\n")
if (length(missed) > 0L) stop("No test makes a small call of ", toString(missed))
