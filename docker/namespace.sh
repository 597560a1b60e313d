#!/bin/sh
# Creates TEMPORAL_NAMESPACE, which keeps closed runs for 90 days, and its search attributes. It is safe to run again.
set -eu

# The server opens its port before it is ready, and takes some seconds to learn of a new namespace.
patiently() {
  for _ in $(seq 60); do
    "$@" && return
    sleep 1
  done
  return 1
}

patiently temporal operator cluster health
temporal operator namespace describe --namespace "$TEMPORAL_NAMESPACE" >/dev/null 2>&1 ||
  temporal operator namespace create --namespace "$TEMPORAL_NAMESPACE" --retention 2160h

set --
for name in Run Repository Flow State Verdict Owner Host; do
  set -- "$@" --name "Ouroboros$name" --type Keyword
done
patiently temporal operator search-attribute create --namespace "$TEMPORAL_NAMESPACE" "$@"
