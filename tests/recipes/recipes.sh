#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs the commands of Documentation/recipes.rst, taken from the page, and holds
# what they show against the workloads of board.sh.
. ./lib.sh

"$TOP/scripts/setup" prometheus || exit
PATH=$PEEMU_CACHE/prometheus/usr/bin:$PATH
page=$TOP/Documentation/recipes.rst
here=$PWD
cd "$tmp" || exit

# Each block becomes a file of its name.
awk '/^[^ ]/ { name = "" }
	/^   :name: / { name = $2; next }
	name { print substr($0, 4) >name }' "$page"

# on_board RECIPE BOARD [OPTION]...
on_board()
{
	recipe=$1
	shift
	echo "$recipe-board" >>ran
	run "$TOP/scripts/vm" "$@" --icount --timeout 120 --out "$tmp" \
		--add "$here/board.sh" --add "$recipe-board" -- "./board.sh $recipe"
	assert_status 0
}

# on_host RECIPE [STATUS]
on_host()
{
	echo "$1-host" >>ran
	run sh -e "$1-host"
	assert_status "${2:-0}"
}

# cell ROW COLUMN [PHASE]: from $out.
cell()
{
	echo "$out" | awk -v row="$1" -v column="$2" -v wanted="${3:+$3:}" '
		$1 == "Phase" { phase = $2 }
		$1 == row && (!wanted || phase == wanted) { value = $column }
		END { sub(/^~/, "", value); print value }'
}

findings()
{
	echo "$out" | grep '^- '
}

finds_the_stage_that_fills_the_bus()
{
	on_board ddr a8-emif
	on_host ddr
	assert_match "$(findings)" '^- scale: the DDR is about (89|90|91)% busy, at about 7[012][0-9] MB/s'
	# 3M of 31M reads.
	assert_match "$(findings)" 'the CPU makes about (9|10)% of its reads'
	assert_eq "$(findings | wc -l)" 1 findings
	assert_near "$(cell ddr_util_pct 3 decode)" 12 2
}

the_board_ends_with_the_same_findings()
{
	out=$(peemu report full.rec)
	assert_match "$(findings)" '^- The DDR is about 90% busy, at about 720 MB/s'
	assert_eq "$(grep '^- ' record.txt)" "$(findings)" record
	assert_eq "$(grep '^- ' stat.txt)" "$(findings)" stat
	assert_no_match "$(cat quiet.txt stat.csv)" 'Findings|DDR is'
	assert_eq "$(wc -l <stat.csv)" 4 "lines of CSV"
}

# build BOARD ARGUMENT...: a program that uses libpeemu.
build()
{
	board=$1
	shift
	vm="$TOP/scripts/vm"
	"$("$vm" "$board" --cross)gcc" -O2 -I"$TOP/include" "$@" \
		-L"$TOP/build/$("$vm" "$board" --arch)" -lpeemu
}

names_the_slow_frame_and_the_burst()
{
	build a8-emif -o player "$here/player.c"
	on_board frame a8-emif --add player
	on_host frame
	assert_match "$(findings)" \
		'^- frame #41 took 6.[56][0-9]* ms, 9 times the median, during a DDR burst'
	assert_eq "$(findings | wc -l)" 1 findings
}

catches_the_stall_and_its_task()
{
	on_board stall a53 --cpus 1
	assert_match "$err" 'armed again'
	assert_match "$err" 'samples were missed'
	assert_no_match "$err" ' -I ' # capture has no such option
	on_host stall
	assert_eq "$(cell trigger_task 2)" culprit
	assert_range "$(cell trigger_late_us 2)" 1500 2050
	assert_match "$(findings)" 'timer ran [12][.0-9]* ms late at .* found culprit running'
	out=$(peemu report stall.rec --from trigger --view samples -A)
	assert_range "$(echo "$out" | awk '/ trigger .* culprit/ { print $5 }')" \
		2000000 2550000 "instructions in the stall's row"
}

fails_the_slower_build_only()
{
	"$TOP/scripts/vm" a53 --icount --cpus 1 --timeout 120 -- true # builds libpeemu
	for build in old:50000 new:52000; do
		build a53 -DTURNS="${build#*:}" -o "codec-${build%:*}" "$here/codec.c"
	done
	on_board ci a53 --cpus 1 --add codec-old --add codec-new
	on_host ci 1
	row=$(echo "$out" | awk '$2 == "decode" && $3 == "instructions" { print $4, $7 }')
	assert_near "${row% *}" 1000000 0.1 instructions
	assert_near "${row#* }" 4 1 "change in percent"
	cp old/* new
	on_host ci 0
}

times_each_step_of_the_boot()
{
	on_board boot a8-emif
	on_host boot
	assert_eq "$err" ""
	assert_near "$(cell S10network 3)" 2 1
	assert_near "$(cell S30ui 3)" 0.5 2
	assert_near "$(cell S10network 4)" "$(calc "200 / (2.5 + $(cell S20keys 3))")" 1 share
	assert_range "$(cell ipc 2 S10network)" 0 0.05 "waiting"
	assert_range "$(cell ipc 2 S20keys)" 0.8 1 "computing"
	assert_range "$(calc "$(cell since_boot_s 2) - $(cat uptime)")" 0 0.1
	assert_match "$(findings)" '^- S10network: it takes 2(\.0[0-9])? s, .* about [0-2]% busy'
	assert_match "$(findings)" '^- S20keys: the CPU is about (9.|100)% busy.* Busiest: (head|md5sum)'
	assert_match "$(echo "$out" | sed -n '/^Phase S20keys/,/^Phase S30ui/p')" md5sum
}

# series INSTANCE BEFORE AFTER: a board that goes on as between two snapshots.
series()
{
	awk -v instance="$1" '
		NR == FNR { before[$1] = $2; next }
		/^peemu_(up|ddr_|(missed_)?samples|period)/ {
			step = /_total/ ? $2 - before[$1] : 0
			if (!sub(/{/, "{instance=\"" instance "\",", $1))
				$1 = $1 "{instance=\"" instance "\"}"
			printf "  - {series: \047%s\047, values: %s+%.0fx240}\n", $1, $2, step
		}' "$2.prom" "$3.prom"
}

alerts_on_the_busy_board_and_the_silent_one()
{
	on_board fleet a8-emif --add "$TOP/tools/examples/prometheus/peemu-metrics.inittab"
	on_host fleet
	cat >fleet.yml <<END
rule_files: [peemu-rules.yml]
tests:
- interval: 5s
  input_series:
$(series quiet 0 quiet && series busy 1 busy && series down down down)
  alert_rule_test:
  - {eval_time: 20m, alertname: DdrBusy, exp_alerts: [exp_labels: {instance: busy}]}
  - eval_time: 20m
    alertname: NotCounting
    exp_alerts: [exp_labels: {instance: down, source: pmu}]
  # The model makes 6M and 45M accesses of 16 bytes a second.
  promql_expr_test:
  - expr: round(instance:peemu_ddr:mb_s, 4)
    eval_time: 20m
    exp_samples:
    - {labels: '{instance="quiet", event="ddr_accesses", estimate="1"}', value: 96}
    - {labels: '{instance="busy", event="ddr_accesses", estimate="1"}', value: 720}
END
	promtool test rules fleet.yml
}

every_block_of_the_page_has_run()
{
	assert_eq "$(sort -u ran)" "$(sed -n 's/^   :name: //p' "$page" | sort)"
	assert_eq "$(sort -u ran | wc -l)" "$(grep -c '^\.\. code::' "$page")" blocks
}

check_each finds_the_stage_that_fills_the_bus the_board_ends_with_the_same_findings \
	names_the_slow_frame_and_the_burst catches_the_stall_and_its_task \
	fails_the_slower_build_only times_each_step_of_the_boot \
	alerts_on_the_busy_board_and_the_silent_one every_block_of_the_page_has_run
finish
