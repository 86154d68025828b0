#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# peemu record --remote beside the same steps by hand, through dropbear on an
# emulated Cortex-A53.
. "$(dirname "$0")/../harness/bench.sh"

TOP=$top PEEMU_CACHE=$cache PYTHONPATH=$top/tests/remote:$top/tests/harness \
	"$top/tests/bench/remote-trips.py" >"$tmp/trips"
echo "Seconds for a whole trip, the best of three"
while read -r ours by_hand trip; do
	figure "$trip: --remote" "$ours" s
	figure "$trip: by hand" "$by_hand" s
	target "half the time by hand" "$ours" '<=' "$by_hand / 2"
done <"$tmp/trips"
