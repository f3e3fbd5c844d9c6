# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts: what each needs from Debian or Ubuntu, and how to get it.

BUILD_PACKAGES=(ca-certificates gcc libc6-dev pkg-config libxkbcommon-dev)
# For the default features, `portal` and `xcap`. Both need PipeWire.
FEATURE_PACKAGES=(libclang-dev libpipewire-0.3-dev libegl-dev libgbm-dev libwayland-dev libxcb-randr0-dev)
LEAST_PIPEWIRE=0.3.65
# A desktop of our own, for a machine that has none.
DESKTOP_PACKAGES=(xvfb openbox x11-utils chromium fonts-dejavu-core)

# Installs those of the given packages that are missing, and says which.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. If the next step fails, install its equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing: ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "That needs root. As root, run: apt-get install ${missing[*]}" >&2; exit 1; }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -- "${missing[@]}" >&2
}

# Prints the version of the PipeWire that is installed, or that apt would install, if that is too old to build
# with. Otherwise it fails.
outdated_pipewire() {
  local version
  version=$(pkg-config --modversion libpipewire-0.3 2>/dev/null) ||
    version=$(LC_ALL=C apt-cache policy libpipewire-0.3-dev 2>/dev/null | sed -n 's/^ *Candidate: \([0-9.]*\).*/\1/p')
  [[ -n $version ]] && ! printf '%s\n' "$LEAST_PIPEWIRE" "$version" | sort -C -V && echo "$version"
}

require_rust() {
  command -v cargo >/dev/null || PATH=$PATH:$HOME/.cargo/bin
  command -v cargo >/dev/null || { echo "Rust is missing. Install 1.95 or later from https://rustup.rs" >&2; exit 1; }
}
