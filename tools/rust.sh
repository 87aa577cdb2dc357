#!/bin/sh
# The Rust half of the build, for src/Makevars and src/Makevars.win. Run it in src/.
#
#   check [TARGET]          say plainly if Rust is missing or too old, or cannot build for TARGET
#   build FOLDER [TARGET]   check, then build the static library in FOLDER
#   linker-flags            print what links that library on this Unix
#   tidy                    remove what the build left among the sources
set -eu

# RStudio's PATH often lacks rustup's folder, and Homebrew's.
PATH="$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin"
[ "$(uname -s)" != Darwin ] || PATH="$PATH:/opt/homebrew/bin"

rustc=${RUSTC:-rustc}
minimum=$(sed -n 's/^rust-version = "\([0-9.]*\)".*/\1/p' rust/Cargo.toml)

refuse() {
  printf '\n%s\n%s\n\n' "epiprism needs Rust $minimum or later, but $1." "$2" >&2
  exit 1
}

# Whether version $1 is at least version $2.
at_least() {
  [ "$(printf '%s\n' "$1" "$2" | sort -t . -k 1,1n -k 2,2n -k 3,3n | head -n 1)" = "$2" ]
}

check_program() {
  place=$(command -v "$1") ||
    refuse "$1 was not found" "Install Rust from https://rustup.rs, then install epiprism again."
  if banner=$("$1" --version); then
    version=$(echo "$banner" | sed -n 's/^[a-z]* \([0-9][0-9.]*\).*/\1/p')
  else
    refuse "$place does not run" "If it came from rustup, run: rustup default stable"
  fi
  at_least "$version" "$minimum" || refuse "$place is ${version:-of no known version}" \
    "Run 'rustup update stable', or install Rust from https://rustup.rs and put it first on PATH."
  echo "Using $banner"
}

check() {
  check_program cargo
  check_program "$rustc"
  [ -z "$1" ] || [ -d "$("$rustc" --print target-libdir --target "$1")" ] ||
    refuse "yours cannot build for $1" "Run: rustup target add $1"
}

build() {
  set -- --release --locked --manifest-path rust/Cargo.toml --target-dir "$1" ${2:+--target "$2"}
  # Cargo takes every core, but CRAN allows two. R CMD check sets the second variable as it installs.
  if [ -n "${_R_CHECK_LIMIT_CORES_:-}${_R_SHLIB_BUILD_OBJECTS_SYMBOL_TABLES_:-}" ]; then
    set -- "$@" --jobs 2
  fi
  # A release carries its crates, so it needs neither the network nor the user's ~/.cargo.
  if [ -f rust/vendor.tar.xz ]; then
    "$R_HOME/bin/Rscript" --vanilla -e "untar('rust/vendor.tar.xz', exdir = 'rust', tar = 'internal')"
    export CARGO_HOME="$PWD/rust/cargo-home"
    set -- "$@" --offline --config "source.crates-io.replace-with='vendored'" \
      --config "source.vendored.directory='rust/vendor'"
  fi
  echo cargo build "$@"
  cargo build "$@"
}

# R needs one symbol, so the linker may drop all that it does not reach, and the debugging data of
# Rust's standard library. The symbol table stays: R CMD check and profilers read it.
linker_flags() {
  case $(uname -s) in
    Linux) echo "-lpthread -ldl -Wl,--gc-sections,--exclude-libs,ALL,--strip-debug" ;;
    Darwin) echo "-Wl,-dead_strip,-exported_symbol,_R_init_epiprism,-S" ;;
    *) echo "-lpthread" ;;
  esac
}

# A git checkout keeps its build for next time.
tidy() {
  rm -rf rust/vendor rust/cargo-home
  [ -e ../.git ] || rm -rf rust/target
}

case $1 in
  check) check "${2:-}" ;;
  build) check "${3:-}"; build "$2" "${3:-}" ;;
  linker-flags) linker_flags ;;
  tidy) tidy ;;
  *) echo "Unknown step: $1" >&2; exit 2 ;;
esac
