# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that ./dev installs, and how.

build_packages=(
  g++ cmake ninja-build pkg-config libboost1.81-dev libcli11-dev libfmt-dev libhiredis-dev
  libkainjow-mustache-dev liblua5.1-0-dev libmd-dev libpg-query-dev libpq-dev libprotobuf-c-dev
  libtomlplusplus-dev lua-cjson-dev nlohmann-json3-dev
)
test_packages=(
  clang-19 libclang-rt-19-dev libgmock-dev libgtest-dev librapidcheck-dev parallel postgresql
  redis-server chromium libxml2-utils
)
lint_packages=(clang-format-19 clang-tidy-19 node-typescript shellcheck)

is_debian_12() {
  # shellcheck source=/dev/null
  [[ -r /etc/os-release ]] && (source /etc/os-release && [[ $ID == debian && ${VERSION_ID:-} == 12 ]])
}

# Installs those of the named packages that are missing, and never removes one.
need() {
  if ! is_debian_12; then
    [[ -d ${root:?}/build ]] ||
      echo "dev: this is not Debian 12, so install your system's equivalents of: $*" >&2
    return 0
  fi
  local installed package missing=() as_root=()
  # shellcheck disable=SC2016
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0

  [[ $EUID -eq 0 ]] || as_root=(sudo)
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  echo "dev: installing ${missing[*]}" >&2
  if ! { "${apt[@]}" update && "${apt[@]}" install -y --no-remove --no-install-recommends "${missing[@]}"; } >&2; then
    cat >&2 <<END
dev: could not install these without removing another package, or without root. Install them with:
  sudo apt-get install ${missing[*]}
libboost1.81-dev replaces Debian's default Boost headers (libboost-dev, 1.74), if you have those.
END
    exit 2
  fi
}

# need_program PROGRAM PACKAGE...: many developers have their own Node or Maven, which will do.
need_program() {
  command -v "$1" >/dev/null || need "${@:2}"
}
