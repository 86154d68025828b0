#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# "make soak": chaos.sh on the debug kernel for half an hour of the host's time,
# with a new seed for each board. SOAK_MINUTES and SEED change that.

set -eu
cd "$(dirname "$0")/../.."
: "${SOAK_MINUTES:=30}" "${SEED:=$(date +%s)}"
end=$(($(date +%s) + SOAK_MINUTES * 60))

# This builds the collection too.
tests/run --board a53 stress/chaos.sh
while [ "$(date +%s)" -lt "$end" ]; do
	echo "# five rounds from SEED=$SEED"
	scripts/vm a53 --kernel debug --icount --perf --timeout 3000 \
		--add build/tests/arm64/stress/. -- "SEED=$SEED ROUNDS=5 ./chaos.sh"
	SEED=$((SEED + 1))
done
