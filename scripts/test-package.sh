#!/usr/bin/env bash
# Uses idemsim as a user's project would, outside the checkout: from the .deb's files, and fetched
# from a git URL. The argument is the folder that holds the packages.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
packages=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "test-package: $*" >&2
  exit 1
}

# build_example FOLDER CMAKE_ARGUMENT...
build_example() {
  local folder=$1
  shift
  cmake -S project -B "$folder" -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --log-level=WARNING "$@"
  cmake --build "$folder" -j "$(nproc)" | tail -n 20
  RC_PARAMS="seed=1 max_success=20" ctest --test-dir "$folder" --output-on-failure --no-tests=error
  if grep -E -- '-W(all|extra|error|conversion)|/tests/' "$folder/compile_commands.json"; then
    fail "idemsim's warning flags or tests reached the user's build"
  fi
}

dpkg -x "$packages"/idemsim_*.deb deb
tar -xf "$packages"/idemsim-*.tar.gz
for command in deb/usr/bin/idemsim idemsim-*/bin/idemsim; do
  "$command" compare gc-pause --strategy dedupe-replay --out report >/dev/null
  [[ -s report/index.html ]] || fail "$command wrote no report"
done
if grep -rE '#include <(boost|fmt|nlohmann|toml)' deb/usr/include; then
  fail "a public header includes a library that users need not have"
fi

cp -r "$root/examples/project" project
build_example installed -DCMAKE_PREFIX_PATH="$scratch/deb/usr"
if ldd installed/payments_test | grep -E 'libpq|hiredis'; then
  fail "a user's test links the code for real servers"
fi

# A repository of the files as they are now, so that uncommitted work is tested too.
mkdir origin
cp -r "$root"/{CMakeLists.txt,cmake,src,scenarios} origin
git -C origin init -q -b main
git -C origin add .
git -C origin -c user.name=idemsim -c user.email=idemsim@localhost commit -qm "Add idemsim"
build_example fetched -DIDEMSIM_GIT_URL="file://$scratch/origin"

# shellcheck disable=SC2016
diff <(sed -n '/^```cpp$/,/^```$/{/^```/d;p}' "$root/README.md") project/payments_test.cpp ||
  fail "the README's C++ is not examples/project/payments_test.cpp"
