#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Parameters: their forms, their refusals, and changes while the module runs.
. ./module.sh

# Each is refused, and the line in the log holds the word after the colon.
bad='evdelay=0:50us
evdelay=-5:50us
evdelay=soon:50us
evdelay=49us:50us
evdelay=3601s:3600s
evdelay=1,5:50us
evdelay=99999999999999999999999:50us
evlist=-1:codes
evlist=1x:codes
evlist=,:codes
evlist=1,1,1,1,1,1,1,1,1,1,1,1,1,1:counters
evlist=1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1:counters
evlist=0x10000:wide
evlist=l1d_cache_refull:l1d_cache_refill
evdebug=2:0 or 1
evdebug=-1:0 or 1
evdirect=maybe:0 or 1
emifcnt=text:0 or 1
emiflist=11:reserved
emifunits=0:auto
emifunits=5:auto
emifbytes=-16:auto
evcpus=4000:CPUs
evcpus=first:CPUs
evbuffer=0:4K
evbuffer=65M:64M
evkeep=middle:first
evtrigger=late:late:TIME
evtrigger=late:0:late:TIME
evtrigger=late:5s:4 s
evtrigger=cycles:-1:COUNT
evtrigger=br_mis_pred:5:evlist'

split_bad()
{
	case $1 in
	*:late:TIME) setting=${1%:late:TIME} word=late:TIME ;;
	*) setting=${1%:*} word=${1##*:} ;;
	esac
}

assert_nothing_left()
{
	for left in /sys/module/peemuperf /proc/peemuperf "$proc" /dev/peemuperf; do
		[ ! -e "$left" ] || fail "$left is left behind"
	done
	# A kernel with no SMP has no such file.
	states=/sys/devices/system/cpu/hotplug/states
	[ ! -e "$states" ] || refute grep -q peemuperf "$states"
}

has_the_lines_of_the_original()
{
	load_module evdelay=500 evlist=1,68,3,4 evdebug=1
	assert_eq "$(sed 's/= \([0-9][0-9]*\|n\/a\)$//' /proc/peemuperf | xargs)" \
		"PMU.counter[0] PMU.counter[1] PMU.counter[2] PMU.counter[3] PMU.overflow PMU.CCNT EMIF.readcount EMIF.writecount"
	assert_eq "$(figure PMU.overflow) $(figure EMIF.readcount)" "0 0"
	assert_range "$(figure PMU.CCNT)" 1 1e9
}

defaults_fit_the_core()
{
	load_module
	assert_eq "$(cd "$parameters" && cat evdelay evdebug emifcnt emiflist evkeep | xargs)" \
		"500 0 0 2,3 last"
	if status_has Cortex-A8; then
		assert_eq "$(cat "$parameters/evlist")" 1,68,3,4
	elif status_has 'Cortex-A(7|15|53|72) '; then
		assert_eq "$(cat "$parameters/evlist")" 1,23,3,4
	fi
	status_has '^clock: delayed work'
}

bad_values_fail_the_load()
{
	echo "$bad" | while read -r line; do
		split_bad "$line"
		forget_log
		refute insmod ./peemuperf.ko "$setting"
		# BusyBox tries a second system call after the first fails.
		assert_eq "$(log | uniq | wc -l)" 1 "lines for $setting"
		assert_match "$(log)" "^refused $setting: .*$word"
		assert_nothing_left
	done
}

bad_writes_change_nothing()
{
	load_module evdelay=200 evlist=17
	before=$(cat "$parameters"/*)
	sleep 1
	echo "$bad" | while read -r line; do
		split_bad "$line"
		forget_log
		refute set_parameter "${setting%%=*}" "${setting#*=}"
		assert_eq "$(log | wc -l)" 1 "lines for $setting"
		assert_match "$(log)" "^refused $setting: .*$word"
		status_has "^refused: $setting: "
	done
	assert_eq "$(cat "$parameters"/*)" "$before"
	assert_range "$(tally samples)" 4 1e6 "samples since the load"
}

a_list_must_fit_the_counters()
{
	load_module evlist=none
	count=$(counters)
	list=$(yes 3 | head -n "$count" | xargs)
	set_parameter evlist "$list cycles"
	assert_eq "$(grep -c '^PMU.counter' /proc/peemuperf)" $((count + 1))
	refute set_parameter evlist "$list 3"
	status_has "the core has $count counters"
}

a_code_must_fit_the_core()
{
	load_module
	if status_has 'Cortex-A(5|7|8|9|15|17) '; then
		refute set_parameter evlist 256
		status_has 'up to 0xff$'
	else
		set_parameter evlist 256
	fi
}

no_controller_fails_the_load()
{
	load_module
	status_has '^ddr: no known controller' || skip "this board has a controller"
	unload_module
	forget_log
	refute insmod ./peemuperf.ko emifcnt=1
	assert_match "$(log)" '^refused emifcnt=1: .*controller'
	assert_nothing_left
}

takes_values_as_people_type_them()
{
	load_module
	for text in 1500 1500ms '1500 MS' 1.5s ' 1500000us ' 01500 "1500$(printf '\r')"; do
		set_parameter evdelay 7
		set_parameter evdelay "$text"
		status_has '^period: 1500 ms$' || fail "evdelay=$text"
	done
	for text in 3,4 '0x3, 0X04' '03;4' 'L1D_CACHE_REFILL l1d-cache' cache-misses,r4; do
		set_parameter evlist "$text"
		assert_eq "$(head -n 1 "$proc/history" | cut -d, -f4-6)" \
			cycles,l1d_cache_refill,l1d_cache "evlist=$text"
	done
}

# reads_as PARAMETER LINE TEXT...: each text gives this line in the status.
reads_as()
{
	name=$1 line=$2
	shift 2
	for text; do
		set_parameter "$name" "$text" || fail "$name=$text: $(log)"
		status_has "$line" || fail "$name=$text: $(cat "$proc/status")"
	done
}

takes_the_spellings_of_the_tools()
{
	load_module evlist=none
	reads_as evdelay '^period: 90 s$' 1.5min 1m30s '90 seconds' 0.025h
	reads_as evdelay '^period: 3600 s$' 1h
	reads_as evdelay '^period: 100 us$' "$(printf '100\302\265s')" 100usec
	reads_as evdelay '^period: 1 s$' +1sec
	reads_as evcpus '^cpu0: ' '0;' '0 - 0' ALL
	reads_as evtrigger '^trigger: none$' off NO 0
	for text in true False ON no; do
		set_parameter evdebug "$text"
	done
	set_parameter evbuffer '8192 bytes'
	set_parameter evbuffer 0.001G

	# A period of 1 s has under 4,000 million cycles, and over 4,000.
	set_parameter evtrigger cycles:4G
	./spin 1500
	sleep 1
	status_has armed
	set_parameter evtrigger cycles:4k
	sleep 1.5
	status_has fired
}

every_set_fits_the_core()
{
	load_module
	for set in cache branch tlb memory ipc; do
		set_parameter evlist "$set"
		assert_range "$(grep -c '^PMU.counter' /proc/peemuperf)" 1 "$(counters)" "$set"
	done
}

none_and_off()
{
	load_module evlist=none evdelay=100
	assert_eq "$(grep -c '^PMU.counter' /proc/peemuperf || :)" 0
	assert_range "$(figure PMU.CCNT)" 1 1e9
	set_parameter evlist OFF
	assert_eq "$(figure PMU.CCNT)" n/a
	status_has 'cycles: n/a, evlist is off'
}

a_missing_event_warns_once_and_reads_na()
{
	need_cycles_twice
	forget_log
	load_module evlist=0x3f,17 evdelay=100
	set_parameter evdelay 200
	assert_eq "$(figure 'PMU.counter[0]')" n/a
	assert_range "$(figure 'PMU.counter[1]')" 1 1e10
	assert_eq "$(log | grep -c 'does not implement')" 1
	refute grep -q r3f "$proc/metrics"
}

totals_carry_over_a_change()
{
	need_cycles_twice
	load_module evlist=17 evdelay=100
	./spin 500
	before=$(total cpu_cycles)
	assert_range "$before" 1 1e12
	set_parameter evdelay 10
	set_parameter evlist 3,17
	assert_range "$(total cpu_cycles)" "$before" 1e12
}

users_text_stays_text_in_the_log()
{
	load_module
	forget_log
	refute set_parameter evkeep "$(printf 'a\033[2J\nb\377')"
	assert_eq "$(log)" 'refused evkeep=a?[2J?b?: give last or first'
	forget_log
	refute set_parameter evkeep "$(printf 'a\342\200\256b')"
	assert_eq "$(log)" 'refused evkeep=a???b: give last or first'
	refute set_parameter evlist "$(yes 1 | head -n 300 | xargs)"
	status_has 'at most 255 characters'
}

check_each has_the_lines_of_the_original defaults_fit_the_core \
	bad_values_fail_the_load bad_writes_change_nothing \
	a_list_must_fit_the_counters a_code_must_fit_the_core \
	no_controller_fails_the_load takes_values_as_people_type_them \
	takes_the_spellings_of_the_tools every_set_fits_the_core none_and_off \
	a_missing_event_warns_once_and_reads_na totals_carry_over_a_change \
	users_text_stays_text_in_the_log
finish
