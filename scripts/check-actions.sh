#!/usr/bin/env bash
# Lints the GitHub Actions workflow in docs/scripts.md, as it is printed there.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/ouroboros/actionlint"
if [[ ! -x "$prefix/bin/actionlint" ]]; then
  command -v micromamba >/dev/null || { echo "Install micromamba, which fetches actionlint." >&2; exit 1; }
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge actionlint shellcheck
fi

# actionlint refuses an empty workflow, so a page that has lost its example fails too.
awk '/^```/ { inside = ($0 == "```yaml"); next } inside' docs/scripts.md |
  "$prefix/bin/actionlint" -shellcheck "$prefix/bin/shellcheck" -stdin-filename docs/scripts.md -
echo "The workflow in docs/scripts.md is valid."
