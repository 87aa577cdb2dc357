# Sourced by the other scripts: finds or installs the tools, then installs epiprism into out/library.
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

rust_is_recent() {
  have cargo && have rustc && [ "$(rustc --version | cut -d. -f2)" -ge 89 ]
}

need_compilers() {
  { have R && have make && have cc; } || apt_install r-base-dev ca-certificates
  rust_is_recent && return
  refresh_apt "Rust 1.89 or later (https://rustup.rs)"
  # Debian's plain rustc is too old; it keeps a current one under this name.
  if apt-cache show cargo-web >/dev/null 2>&1; then apt_install cargo-web rustc-web; fi
  rust_is_recent || { echo "epiprism needs Rust 1.89 or later: see https://rustup.rs" >&2; exit 1; }
}

need_rust_linters() {
  cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1 && return
  if have rustup; then rustup component add rustfmt clippy; else apt_install rustfmt-web rust-web-clippy; fi
}

# The packages that the given fields of DESCRIPTION name.
described() {
  Rscript -e 'fields <- read.dcf(commandArgs(TRUE)[1], commandArgs(TRUE)[-1])' \
    -e 'cat(gsub("[(][^)]*[)]|,", " ", fields))' "$root/DESCRIPTION" "$@"
}

need_r_packages() {
  local missing debian=() name
  missing=$(Rscript -e 'cat(Filter(function(p) !nzchar(system.file(package = p)), commandArgs(TRUE)))' "$@")
  [ -n "$missing" ] || return 0
  refresh_apt "the R packages $missing"
  for name in $(tr '[:upper:]' '[:lower:]' <<<"$missing"); do
    if apt-cache show "r-bioc-$name" >/dev/null 2>&1; then debian+=("r-bioc-$name"); else debian+=("r-cran-$name"); fi
  done
  apt_install "${debian[@]}"
}

install_epiprism() {
  echo "Installing epiprism into $out/library. The first build takes a few minutes."
  R CMD INSTALL -l "$out/library" "$root" >"$out/install.log" 2>&1 || { cat "$out/install.log" >&2; exit 1; }
}

need_compilers
