#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# An unprivileged user gets nothing finer than 100 ms.
. ./module.sh

public="/proc/peemuperf $proc/status $proc/metrics"

user=$(awk -F: '$3 >= 1000 { print $1; exit }' /etc/passwd)
[ -n "$user" ] || skip_all "the board has no unprivileged user"

as_user()
{
	su -s /bin/sh "$user" -c "$*"
}

coarse_files_are_public()
{
	load_module evdelay=100
	for file in $public; do
		as_user cat "$file" | grep -q .
	done
}

fine_files_are_not()
{
	load_module evdelay=99
	for file in $public; do
		run as_user cat "$file"
		assert_eq "$out" "" "$file"
		assert_match "$err" 'Permission denied'
		grep -q . "$file"
	done
}

an_open_file_gives_no_way_round()
{
	load_module evdelay=500
	as_user "exec </proc/peemuperf; touch /tmp/opened.$$; sleep 1; cat" >"$tmp/got" &
	wait_for test -e "/tmp/opened.$$"
	set_parameter evdelay 1
	refute wait $!
	rm "/tmp/opened.$$"
	assert_eq "$(cat "$tmp/got")" ""
}

the_rest_is_roots()
{
	load_module
	refute as_user cat "$proc/history"
	refute as_user "echo x >$proc/mark"
	refute as_user "echo 1 >$parameters/evdelay"
	chmod 666 /dev/peemuperf
	run as_user cat /dev/peemuperf
	assert_match "$err" 'Permission denied'
}

a_fast_tool_shows_in_no_public_file()
{
	load_module evdelay=60s evlist=17
	peemu record -I 1ms -o /dev/null 2>/dev/null &
	trap 'kill $!; wait' EXIT
	wait_for status_has '^tools: 1'
	first=$(as_user cat "$proc/metrics" "$proc/status")
	sleep 1
	assert_eq "$(as_user cat "$proc/metrics" "$proc/status")" "$first"
}

check_each coarse_files_are_public fine_files_are_not \
	an_open_file_gives_no_way_round the_rest_is_roots \
	a_fast_tool_shows_in_no_public_file
finish
