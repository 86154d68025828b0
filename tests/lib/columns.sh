# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154

# value FIRST SIZE COLUMN: from the CSV in $out, by its first two cells.
value()
{
	echo "$out" | tr -d '\r' | awk -F, -v row="$1,$2" -v column="$3" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$1 "," $2 == row { print !(column in at) ? "no column" : $at[column] == "" ? "n/a" : $at[column] }'
}

rows()
{
	echo "$out" | sed 1d | cut -d, -f1,2 | tr '\n' ' '
}

bench()
{
	workload=$1
	shift
	run peemu bench "$workload" --format csv "$@"
}
