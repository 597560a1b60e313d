#!/bin/sh
# Creates Temporal's two databases, or brings them up to this version's schema. It is safe to run again.
set -eu

for pair in temporal:temporal temporal_visibility:visibility; do
  set -- temporal-sql-tool --plugin postgres12 --ep postgres --port 5432 --user temporal --db "${pair%:*}"
  "$@" create
  "$@" setup-schema -v 0.0
  "$@" update-schema -d "/etc/temporal/schema/postgresql/v12/${pair#*:}/versioned"
done
