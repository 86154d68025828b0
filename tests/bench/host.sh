#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Every command that runs on a host, on inputs of many shapes, each at a size and
# at ten times that. It looks for time or memory that grows faster than the input.
# SHAPES selects among them; host-inputs.py says what they are.
# shellcheck disable=SC2154 # measure sets the figures
. "$(dirname "$0")/../harness/bench.sh"
cd "$tmp"

# time(1) may drop 0.01 s from each of user and system time.
LOST_S=0.02

for_any()
{
	cat <<-EOF
		report run.rec
		report run.rec --format json
		report run.rec --format html
		report run.rec --format xlsx
		report run.rec --format perfetto
		report run.rec --format chrome
		report run.rec --view findings
		diff run.rec run.rec
		diff run.rec run.rec --format html
		diff run.rec run.rec --format markdown
		diff run.rec run.rec --format junit --fail time:5%
	EOF
}

for_calls()
{
	for_any
	sed 's/^/report run.rec /' <<-EOF
		--view functions
		--view functions --threads --format csv
		--merge --sort function --top 10
		--view modules
		--view callers --format json
		--view tree --threads
		--view tree --filter leaf --depth 3
		--histogram leaf
		--from leaf --to 1000s --view functions
		--format folded
		--format flame --weight calls
		--format icicle
		--format pprof
	EOF
}

for_regions()
{
	for_any
	sed 's/^/report run.rec /' <<-EOF
		--view regions --threads
		--view slowest
	EOF
}

for_instances()
{
	for_regions
	sed 's/^/report run.rec /' <<-EOF
		--view samples --format csv
		--from 100ms --to 200ms
	EOF
}

for_profile()
{
	for_any
	sed 's/^/report run.rec /' <<-EOF
		--view functions
		--view functions --threads --phases --format csv
		--view functions --process worker --from 100ms --to 200ms
		--view callers
		--view tree
		--view lines
		--view lines --function leaf
		--view instructions
		--view processes
		--format folded
		--format flame
		--format icicle
		--format pprof
	EOF
}

for_samples()
{
	for_any
	sed 's/^/report run.rec /' <<-EOF
		--per-cpu
		--view samples --rates
		--view samples --per-cpu --format csv
		--from 100ms --to 200ms
	EOF
}

for_threads()
{
	for_any
	sed 's/^/report run.rec /' <<-EOF
		--view processes
		--view threads --format csv
		--view threads --phases --format csv
		--process worker --from 100ms --to 200ms
	EOF
}

for_runs()
{
	printf 'diff runs runs --format %s\n' csv html markdown 'junit --fail time:5%'
}

for_trace()
{
	echo "import $(cat arguments) -o run.rec"
	echo "report run.rec --view functions"
	[ "$shape" = elemlog ] || printf 'report run.rec --view %s\n' instructions mix function-mix
}

# run LIST COUNT: prints each command's seconds, megabytes and arguments.
run()
{
	PYTHONPATH=$top/tests/harness:$top/tests/import:$top/tests/export \
		/usr/bin/python3 -B "$top/tests/bench/host-inputs.py" "$shape" "$2" >arguments
	"$1" | while read -r command; do
		measure sh -c "peemu $command 2>messages || ! cat messages >&2"
		echo "$cpu_s $((peak_kb * 1024 / 1000)) $command" | sed 's/ run.rec//g'
	done
}

paint()
{
	peemu report run.rec -o run.html
	PYTHONPATH=$top/tests/export /usr/bin/python3 -B \
		"$top/tests/bench/export-open.py" run.html >open
	read -r _ busy_s _ <open
	target "Chromium's CPU seconds to paint the larger page" "$busy_s" '<=' 2
}

# compare SHAPE COUNT LIST
compare()
{
	shape=$1
	selected "$shape" || return 0
	run "$3" "$2" >small
	run "$3" $((10 * $2)) >large
	echo "$shape: $2, then $((10 * $2)) in $(($(wc -c <run.rec) / 1000)) kB of recording"
	cut -d ' ' -f 1,2 small | paste -d ' ' - large | awk -v lost=$LOST_S '
		function most(a, b) { return a > b ? a : b }
		{
			command = $0
			sub(/^[^a-z]*/, "", command)
			printf "  %-62s %5.2f s %6.1f MB  %5.2f s %6.1f MB\n",
				command, $1, $2 / 1000, $3, $4 / 1000
			time = most(time, $3 / ($1 + lost))
			memory = most(memory, $4 / $2)
		}
		END { print time, memory >"growth" }'
	read -r time memory <growth
	# Sorting, and tables that outgrow the caches, take a little more than 10.
	target "time grows with the input" "$time" '<=' 20
	target "and memory no faster" "$memory" '<=' 10
	[ "$shape" != thread_records ] || target "with no more threads, no more memory" "$memory" '<=' 1.5
	case $shape in
	stacks | marks | cpus) paint ;;
	esac
}

selected()
{
	case " ${SHAPES:-$1} " in
	*" $1 "*) ;;
	*) return 1 ;;
	esac
}

if selected start; then
	echo "start: CPU time of one run, over 100"
	for command in /bin/true 'peemu --version' 'peemu --help' 'peemu list --core a53' \
		'peemu report --help'; do
		measure sh -ec "for run in \$(seq 100); do $command; done"
		figure "$command" "$(calc "$cpu_s * 10" %.1f)" ms
	done
fi
compare stacks 20000 for_calls
compare functions 5000 for_calls
compare templates 1000 for_calls
compare recursion 2000 for_calls
compare threads 1000 for_calls
compare processes 1000 for_calls
compare tasks 1000 for_calls
compare regions 400 for_regions
compare instances 5000 for_instances
compare sampled_stacks 2000 for_profile
compare sampled_code 1000 for_profile
compare sampled_depth 16 for_profile
compare sampled_processes 1000 for_profile
compare sampled_marks 200 for_profile
compare marks 2000 for_samples
compare cpus 25 for_samples
compare counted_threads 1000 for_threads
compare thread_records 10 for_threads
compare runs 10 for_runs
compare elemlog 2000 for_trace
compare ds5 5000 for_trace
compare pctrace 5000 for_trace
compare coresight 10000 for_trace
