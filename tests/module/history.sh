#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# "history" and "mark": a profile with insmod, echo and cat alone.
. ./module.sh

marks_bound_the_work()
{
	load_module evdelay=10 evlist=instructions evcpus=0
	sleep 0.1
	echo begin >"$proc/mark"
	taskset 1 ./spin 500
	sleep 0.02
	echo end >"$proc/mark"
	sleep 0.1
	cat "$proc/history" >"$tmp/history"
	assert_eq "$(head -n 1 "$tmp/history")" \
		time_s,interval_s,cpu,cycles,instructions,late_ns,pid,task,flags,pc,mark
	assert_eq "$(grep -Evc '^[0-9]+\.[0-9]{9},([0-9]+\.[0-9]{9})?,' "$tmp/history")" 1
	assert_eq "$(awk -F, '{ print NF }' "$tmp/history" | sort -u)" 11 columns
	sed 1d "$tmp/history" | cut -d, -f1 | sort -c -n
	assert_near "$(sed -n '/"begin"/,/"end"/p' "$tmp/history" | cut -d, -f5 | sum)" 5e8 5
	grep -q ',"spin",' "$tmp/history"
}

# span KEEP: the first and last time of a small history, from the load.
span()
{
	start=$(cut -d ' ' -f 1 /proc/uptime)
	load_module evdelay=10 evlist=none evbuffer=4K evkeep="$1" evcpus=0
	sleep 3
	column "$proc/history" time_s >"$tmp/times"
	# Each record is 80 bytes, and the oldest is only a baseline.
	assert_eq "$(wc -l <"$tmp/times")" 50
	first=$(calc "$(head -n 1 "$tmp/times") - $start")
}

last_keeps_the_end()
{
	span last
	assert_range "$first" 2 4
	assert_eq "$(tally lost)" 0
}

first_keeps_the_start_and_proc_goes_on()
{
	span first
	assert_range "$first" -0.5 0.5
	assert_range "$(tally lost)" 200 1000
	before=$(total cycles)
	sleep 0.1
	assert_range "$(total cycles)" $((before + 1)) 1e12
	assert_range "$(figure PMU.CCNT)" 1 1e9
}

the_mark_before_a_wrapped_history_stays()
{
	load_module evdelay=10 evlist=none evbuffer=4K evcpus=0
	echo older >"$proc/mark"
	echo old >"$proc/mark"
	sleep 1
	echo new >"$proc/mark"
	sleep 0.1
	assert_eq "$(sed -n 's/.*,,"\(.*\)"$/\1/p' "$proc/history" | xargs)" "old new"
	assert_match "$(sed -n 2p "$proc/history")" '"old"$'
}

labels_stay_text()
{
	load_module evdelay=60s evlist=none
	printf '=1+1, "x"\r\n' >"$proc/mark"
	printf 'a\033[2J\nb\377\302\233 \303\251' >"$proc/mark"
	echo >"$proc/mark"
	assert_eq "$(sed '1d; s/^[0-9.]*,*//' "$proc/history")" \
		"$(printf '%s\n"a?[2J?b??? \303\251"' "\"'=1+1, \"\"x\"\"\"")"
}

a_label_cannot_turn_the_text_round()
{
	load_module evdelay=60s evlist=none
	printf 'a\342\200\256b\342\200\217' >"$proc/mark"
	assert_eq "$(sed '1d; s/^[0-9.]*,*//' "$proc/history")" '"a???b???"'
}

# kept KEEP PARAMETER=VALUE...: these writes lose no row of a full history.
kept()
{
	load_module evdelay=10 evlist=instructions evbuffer=4K evkeep="$1" evcpus=0
	shift
	echo first >"$proc/mark"
	sleep 1
	for setting; do
		set_parameter "${setting%%=*}" "${setting#*=}"
	done
	cat "$proc/history" >"$tmp/before"
	assert_range "$(wc -l <"$tmp/before")" 46 60
	sleep 1
	cat "$proc/history" >"$tmp/after"
	assert_eq "$(head -n 46 "$tmp/after")" "$(head -n 46 "$tmp/before")"
	assert_match "$(cat "$tmp/after")" '"first"'
	rows=$(wc -l <"$tmp/after")
}

the_same_meaning_keeps_the_history()
{
	kept first evdelay=0.01s evlist=8 evlist=INST_RETIRED evbuffer=4096 evcpus=0-0 \
		evkeep=FIRST evtrigger=none evdirect=no evdebug=0 emiflist=3 emifbytes=8
	assert_eq "$rows" 47
}

a_larger_buffer_keeps_the_history()
{
	kept last evbuffer=1M
	assert_range "$rows" 146 165
	kept first evbuffer=1M
	assert_range "$rows" 146 165
	# One long row stands for the time in which the history was full.
	assert_eq "$(column "$tmp/after" interval_s | awk '$1 > 0.1' | wc -l)" 1
	assert_range "$(column "$tmp/after" interval_s | awk '{ s += $1 } END { print s }')" 2 2.2
}

a_long_label_is_refused_whole()
{
	load_module evdelay=60s
	printf '%0111d\n' 1 >"$proc/mark"
	forget_log
	refute sh -c "printf '%0112d\n' 1 >$proc/mark"
	assert_match "$(log)" 'at most 111 bytes'
	assert_eq "$(grep -c '1"$' "$proc/history")" 1
}

a_slow_reader_gets_the_history_as_it_was()
{
	load_module evdelay=1 evlist=none evbuffer=16K evcpus=0
	sleep 0.5
	{ sleep 1; cat; } <"$proc/history" >"$tmp/history"
	assert_eq "$(column "$tmp/history" time_s | wc -l)" 203
	assert_near "$(column "$tmp/history" interval_s | awk '{ s += $1 } END { print s }')" 0.203 10
}

the_largest_history_can_be_read()
{
	load_module evdelay=10 evlist=none
	size=64
	until set_parameter evbuffer "${size}M"; do
		status_has '^refused: .*would take [0-9]+ KiB, and may take'
		size=$((size - 2))
	done
	set_parameter evdelay 20
	sleep 0.1
	grep -q '^[0-9]' "$proc/history"
}

check_each the_largest_history_can_be_read marks_bound_the_work last_keeps_the_end \
	first_keeps_the_start_and_proc_goes_on labels_stay_text \
	the_mark_before_a_wrapped_history_stays a_label_cannot_turn_the_text_round \
	the_same_meaning_keeps_the_history a_larger_buffer_keeps_the_history \
	a_long_label_is_refused_whole a_slow_reader_gets_the_history_as_it_was
finish
