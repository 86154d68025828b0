#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The board's commands on a serial console, which reports no size.
. ./lib.sh
. ./helpers.sh

# fits STATUS ARGUMENT...: no line fills 80 columns. Messages may be longer.
fits()
{
	wanted=$1
	shift
	run ./on-terminal peemu "$@"
	assert_status "$wanted"
	assert_no_match "$(echo "$out" | grep -v '^peemu [a-z]*: ')" '.{80}'
}

a_row_is_one_line()
{
	load_module emifcnt=1
	fits 0 stat -I 10 -n 30
	assert_eq "$(echo "$out" | grep -cE '^  0\.[0-9]{6}  all  ~9[56]\...  +[0-9.]+M .* ddr_estimate$')" 30
	assert_eq "$(echo "$out" | grep -c '^ *time_s ')" 2 "a heading for each screen of 24 lines"
	assert_match "$out" '^Hidden \(see --columns\): '
	assert_match "$out" '^cycles +[23][0-9]{2},[0-9]{3},[0-9]{3} '
}

columns_can_be_chosen()
{
	load_module emifcnt=1
	fits 0 stat -I 10 -n 2 --columns ddr_reads,time_s
	assert_match "$out" '^ +(39|40),[0-9]{3} +0\.0(19|20)[0-9]{3}$'
	fits 0 stat -I 10 -n 2 --columns all
	assert_no_match "$out" Hidden
	for rows in --per-process --interval=10; do
		fits 2 stat "$rows" --columns cycels -- touch "$tmp/ran"
		assert_match "$out" 'did you mean cycles\?'
		refute test -e "$tmp/ran"
	done
}

every_table_fits()
{
	load_module emifcnt=1
	long=$tmp/$(printf %070d 0)
	echo "#!/bin/sh" >"$long"
	chmod +x "$long"
	fits 0 stat -I 10 -n 2 -A --tasks --rates
	fits 0 stat -I 50 -n 2 -e cache,branch,ddr
	fits 0 stat -I 10 -n 2 -e topdown
	fits 0 stat -I 10 -n 2 --per-thread
	fits 0 stat --per-process -- true
	fits 0 stat -r 2 -- "$long"
	fits 0 stat -- "$long"
	fits 0 list
	fits 0 bench memory --sizes 1K --time 1ms
	fits 0 bench offload --sizes 4K -n 10
	# QEMU counts no cache events, so there are causes and remedies to wrap.
	fits 1 doctor
}

check_each a_row_is_one_line columns_can_be_chosen every_table_fits
finish
