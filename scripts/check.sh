# shellcheck shell=bash disable=SC2154
# Sourced by scripts/test: the two runs of R CMD check, and what counts as clean.

# Checks a tarball in the new folder $1. The other arguments go to R CMD check.
run_check() (
  fresh_folder "$1" && cd "$1" || exit
  # The check would otherwise ask CRAN for its lists of packages.
  mkdir -p repository/src/contrib repository/web/packages
  touch repository/src/contrib/PACKAGES
  Rscript -e 'saveRDS(cbind(Package = "", Maintainer = ""), "repository/web/packages/packages.rds")'
  echo "options(repos = c(CRAN = paste0('file://', Sys.getenv('EMPTY_REPOSITORY'))))" >profile.R
  EMPTY_REPOSITORY=$PWD/repository R_PROFILE_USER=$PWD/profile.R _R_CHECK_TESTS_NLINES_=0 \
    R CMD check --no-manual "${@:2}" >output.log 2>&1
)

# This machine's R, with every suggested package.
check_with_own_r() { NOT_CRAN=true run_check "$out/check" "$1"; }

install_conda_r() {
  [ ! -e "$out/r45/complete" ] || return 0
  echo "Installing conda-forge's R 4.5 into $out/r45."
  rm -rf "$out/r45"
  logged "$out/r45.log" micromamba create --yes --prefix "$out/r45" --override-channels \
    --channel conda-forge r-base=4.5 r-{cli,ggplot2,glmnet,knitr,rmarkdown,testthat,withr} qpdf
  touch "$out/r45/complete"
}

# As CRAN would check a release: a cold build, an empty home, few suggested packages, no real data.
check_as_cran() (
  unset R_LIBS R_LIBS_USER R_LIBS_SITE NOT_CRAN EPIPRISM_TEST_DATA CARGO_HOME CARGO_TARGET_DIR
  fresh_folder "$out/empty-home"
  export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}
  export HOME=$out/empty-home PATH=$out/r45/bin:$PATH
  export _R_CHECK_FORCE_SUGGESTS_=false
  # These two need the network.
  export _R_CHECK_CRAN_INCOMING_=false _R_CHECK_SYSTEM_CLOCK_=false
  # The flag is conda-forge's own.
  export _R_CHECK_COMPILATION_FLAGS_KNOWN_=-march=nocona
  run_check "$out/check-as-cran" --as-cran "$1"
)

# Prints testthat's failures, warnings, skips and passes in the check in folder $1.
count_tests() {
  grep -aho '\[ FAIL.*\]' "$1"/epiprism.Rcheck/tests/testthat.Rout* | tail -n 1 | tr -cs '0-9\n' ' '
}

# Whether the check in folder $1 ran to its end with no error, warning or unexpected note.
# One note is expected: before 4.5, R notes any package over 5 MB, and the Rust library is larger.
check_is_clean() {
  local log=$1/epiprism.Rcheck/00check.log allowed=OK
  if grep -q '^\* checking installed package size \.\.\. NOTE' "$log"; then allowed="1 NOTE"; fi
  # "Error loading dataset" means that naming a data set tried to download it.
  grep -qx "Status: $allowed" "$log" && ! grep -q 'Error loading dataset' "$log"
}
