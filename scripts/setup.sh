# shellcheck shell=bash
# Sourced by the other scripts: finds or installs the tools, and builds epiprism under out/.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
out=$root/out
mkdir -p "$out/library"
export R_LIBS=$out/library${R_LIBS:+:$R_LIBS}
# One Rust build serves the install, the tests and R CMD check.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$out/cargo}
export PATH=$PATH:$HOME/.cargo/bin

have() { command -v "$1" >/dev/null; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

refresh_apt() {
  have apt-get || { echo "Please install, then run this again: $*" >&2; exit 1; }
  [ -n "${apt_refreshed:-}" ] || as_root apt-get update -qq
  apt_refreshed=yes
}

apt_install() {
  refresh_apt "$@"
  echo "Installing $*"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

check_rust() { (cd "$root/src" && sh ../tools/rust.sh check >/dev/null); }

need_compilers() {
  { have R && have make && have cc; } || apt_install r-base-dev ca-certificates
  check_rust 2>/dev/null && return
  # Debian's plain rustc is too old; it keeps a current one under this name.
  if have apt-get && refresh_apt && apt-cache show cargo-web >/dev/null 2>&1; then
    apt_install cargo-web rustc-web
  fi
  check_rust
}

need_rust_linters() {
  cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1 && return
  if have rustup; then rustup component add rustfmt clippy; else apt_install rustfmt-web rust-web-clippy; fi
}

# Arguments are R packages, or fields of DESCRIPTION that list some.
need_r_packages() {
  local missing debian=() name
  missing=$(Rscript -e 'fields <- read.dcf(commandArgs(TRUE)[1])[1, ]; asked <- commandArgs(TRUE)[-1]' \
    -e 'asked <- ifelse(asked %in% names(fields), fields[asked], asked)' \
    -e 'asked <- scan(text = gsub("[(][^)]*[)]|,", " ", asked), what = "", quiet = TRUE)' \
    -e 'cat(Filter(function(p) !nzchar(system.file(package = p)), asked))' "$root/DESCRIPTION" "$@")
  [ -n "$missing" ] || return 0
  refresh_apt "the R packages $missing"
  for name in $(tr '[:upper:]' '[:lower:]' <<<"$missing"); do
    if apt-cache show "r-bioc-$name" >/dev/null 2>&1; then debian+=("r-bioc-$name"); else debian+=("r-cran-$name"); fi
  done
  apt_install "${debian[@]}"
}

need_vignette_tools() {
  have pandoc || apt_install pandoc
  need_r_packages Imports Suggests
}

# Runs a command with its output in the file $1, which is shown only if it fails.
logged() { "${@:2}" >"$1" 2>&1 || { cat "$1" >&2; return 1; }; }

fresh_folder() { rm -rf "$1" && mkdir -p "$1"; }

install_epiprism() {
  echo "Installing epiprism into $out/library. The first build takes a few minutes."
  logged "$out/install.log" R CMD INSTALL -l "$out/library" "$root"
}

# R CMD build and pkgdown copy or change their whole folder, so they get one without the builds.
copy_sources() {
  fresh_folder "$1"
  tar -C "$root" --exclude=./out --exclude=./.git --exclude='./src/rust/target' \
    --exclude='./src/rust/*/target' -cf - . | tar -C "$1" -xf -
}

# Leaves the source tarball, with its vignettes, in out/tarball.
build_tarball() {
  echo "Building the tarball and its vignettes."
  fresh_folder "$out/tarball"
  copy_sources "$out/tarball/source"
  (cd "$out/tarball" && logged build.log R CMD build source)
}

need_compilers
