# Turns the output of `cargo metadata` into a list of the crates' authors and licences.
crates <- jsonlite::fromJSON(file("stdin"))$packages
crates <- crates[!is.na(crates$source), ]
if (anyNA(crates$license)) stop("No licence is stated by ", crates$name[is.na(crates$license)])

authors <- vapply(crates$authors, function(people) toString(sub(" *<.*", "", people)), "")
writeLines(c(
  "The Rust crates in src/rust/vendor.tar.xz, as their own manifests describe them.",
  sprintf(
    "\n%s %s\n  Authors: %s\n  Licence: %s\n  Source:  %s",
    crates$name, crates$version, ifelse(nzchar(authors), authors, "not stated"), crates$license,
    ifelse(is.na(crates$repository), "not stated", crates$repository)
  )
), useBytes = TRUE)
