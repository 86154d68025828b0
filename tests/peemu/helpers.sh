# SPDX-License-Identifier: GPL-2.0
# For the tests that read the output of peemu's commands.
# shellcheck shell=sh disable=SC2154

# column CSV NAME: its cells, one a line.
column()
{
	awk -F, -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
		!at { print "no column " name; exit }
		{ print $at }' "$1"
}

sum()
{
	awk '{ sum += $1 } END { printf "%.15g\n", sum }'
}

# total TEXT NAME [FIELD]: from the closing table; field 3 is the rate.
total()
{
	printf '%s\n' "$1" | awk -v name="$2" -v field="${3:-2}" '$1 == name { print $field }'
}

# total_of TEXT samples|missed|lost|s: from the line that heads the totals.
total_of()
{
	printf '%s\n' "$1" | sed 's/ 1 sample,/ 1 samples,/' |
		sed -n "s/^Totals.* \\([0-9.]*\\) $2\\([,:].*\\)*\$/\\1/p"
}

# all_periods TEXT: those sampled, missed and lost.
all_periods()
{
	echo $(($(total_of "$1" samples) + $(total_of "$1" missed) + $(total_of "$1" lost)))
}

# background COMMAND...: sets $pid. "collect" then does what "run" does.
background()
{
	: >"$tmp/bg.out"
	: >"$tmp/bg.err"
	"$@" >"$tmp/bg.out" 2>"$tmp/bg.err" &
	pid=$!
	echo "$pid" >>"$tmp/pids"
}

# shellcheck disable=SC2034
collect()
{
	status=0
	wait "$pid" || status=$?
	rm "$tmp/pids"
	out=$(cat "$tmp/bg.out")
	err=$(cat "$tmp/bg.err")
}

has_lines()
{
	[ "$(wc -l <"$1")" -ge "$2" ]
}

recording_has_begun()
{
	wait_for grep -q 'an hour' "$tmp/bg.err"
}

teardown()
{
	[ ! -e "$tmp/pids" ] || xargs kill -KILL <"$tmp/pids" 2>/dev/null
	rm -f "$tmp/pids"
}
