#!/bin/sh
# Writes random secrets to infra/.env, or to the file named, readable only by its owner.
# It never overwrites: Postgres keeps the password that it was first started with.
set -euC
umask 077
for name in POSTGRES_PASSWORD PREFECT_PASSWORD S3_SECRET_KEY; do
    echo "$name=$(od -An -N20 -tx1 /dev/urandom | tr -d ' \n')"
done >"${1:-$(dirname "$0")/.env}"
