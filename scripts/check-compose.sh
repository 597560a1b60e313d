#!/usr/bin/env bash
# Validates docker-compose.yml, with the worker. It needs no container engine, and starts nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/ouroboros/docker-compose"
if [[ ! -x "$prefix/bin/docker-compose" ]]; then
  command -v micromamba >/dev/null || { echo "Install micromamba, which fetches docker-compose." >&2; exit 1; }
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge docker-compose
fi

# Without the developer's own settings, so that it is the defaults that are checked.
config=$(env -i HOME="$prefix" "$prefix/bin/docker-compose" --env-file /dev/null --profile worker config --format json)
node --input-type=module --eval '
  import assert from "node:assert";
  import { existsSync } from "node:fs";
  for (const [name, service] of Object.entries(JSON.parse(process.argv[1]).services)) {
    const { image, build, ports = [], volumes = [], healthcheck, restart } = service;
    assert(build || /:\d+\.\d+/.test(image), `${name}: its image is not pinned`);
    assert(healthcheck || restart !== "unless-stopped", `${name}: it has no health check`);
    for (const { host_ip } of ports) assert(host_ip === "127.0.0.1", `${name}: a port is not on loopback`);
    for (const { type, source } of volumes) assert(type !== "bind" || existsSync(source), `${name}: no ${source}`);
  }
' "$config"
for script in docker/*.sh; do sh -n "$script"; done
echo "docker-compose.yml is valid."
