#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# From a board's metrics to a query, through Debian's node_exporter and
# Prometheus. Both listen on loopback only, on ports that the kernel chooses.
. ./lib.sh

"$TOP/scripts/setup" prometheus || exit
PATH=$PEEMU_CACHE/prometheus/usr/bin:$PATH
mkdir "$tmp/textfiles"
: >"$tmp/pids"
trap 'xargs -r kill -KILL <"$tmp/pids"; rm -rf "$tmp"' EXIT
trap 'exit 1' INT TERM HUP

# serve NAME COMMAND...: its address goes to $tmp/NAME.
serve()
{
	name=$1
	shift
	"$@" --web.listen-address=127.0.0.1:0 >"$tmp/$name.log" 2>&1 &
	echo $! >>"$tmp/pids"
	wait_for grep -qs 'Listening on.*127.0.0.1:[1-9]' "$tmp/$name.log"
	sed -n 's/.*Listening on.*\(127.0.0.1:[0-9]*\).*/\1/p' "$tmp/$name.log" >"$tmp/$name"
}

query()
{
	curl -s --noproxy '*' --data-urlencode "query=$1" \
		"http://$(cat "$tmp/prometheus")/api/v1/query" |
		jq -r '.data.result[].value[1]' 2>/dev/null
}

answers()
{
	[ "$(query "$1")" = "$2" ]
}

publish()
{
	cp "$tmp/$1.prom" "$tmp/textfiles/peemu.new"
	mv "$tmp/textfiles/peemu.new" "$tmp/textfiles/peemu.prom"
}

the_busybox_line_writes_metrics_that_promtool_accepts()
{
	"$TOP/scripts/vm" a15-ddr --icount --add snapshots.sh \
		--add peemu-metrics.inittab --out "$tmp" -- ./snapshots.sh
	for n in 1 2 3; do
		promtool check metrics <"$tmp/$n.prom"
	done
	assert_match "$(cat "$tmp/1.prom")" '^peemu_up\{source="ddr"\} 1$'
}

prometheus_scrapes_them()
{
	serve exporter prometheus-node-exporter --collector.disable-defaults \
		--web.disable-exporter-metrics --collector.textfile \
		--collector.textfile.directory="$tmp/textfiles"
	cat >"$tmp/prometheus.yml" <<-END
		global: {scrape_interval: 500ms}
		scrape_configs:
		- {job_name: board, static_configs: [targets: ["$(cat "$tmp/exporter")"]]}
	END
	publish 1
	serve prometheus prometheus --config.file="$tmp/prometheus.yml" \
		--storage.tsdb.path="$tmp/data"
	for n in 1 2 3; do
		publish "$n"
		wait_for answers 'peemu_samples_total{cpu="0"}' \
			"$(sed -n 's/^peemu_samples_total{cpu="0"} //p' "$tmp/$n.prom")"
	done
	assert_eq "$(query node_textfile_scrape_error)" 0
	assert_eq "$(query 'count(peemu_events_total{event="cycles"})')" 2 "CPUs"
	assert_eq "$(query 'sum(resets(peemu_events_total[10m]))')" 0 "totals that fell"
}

# The board's time is not the host's, so rates are per second of the board.
rate_gives_the_models_traffic()
{
	seconds='sum(rate(peemu_samples_total{cpu="0"}[10m])) * 0.1'
	assert_near "$(query "sum(rate(peemu_ddr_events_total{event=\"ddr_reads\"}[10m])) / ($seconds)")" 12e6 2
	assert_near "$(query "avg(rate(peemu_events_total{event=\"cycles\"}[10m])) / ($seconds)")" 1e9 2
	assert_near "$(query 'peemu_ddr_events_peak_per_second{event="ddr_reads"}')" 12e6 2
}

# Each is an indented paragraph under "Queries".
the_manuals_queries_give_numbers()
{
	sed -n '/^Queries/,$p' "$TOP/Documentation/guide/prometheus.rst" |
		awk -v RS= '/^    / { gsub(/\n/, ""); print }' >"$tmp/queries"
	assert_eq "$(wc -l <"$tmp/queries")" 3
	while read -r text; do
		assert_range "$(query "$text" | head -n 1)" 1e-6 1e12 "$text"
	done <"$tmp/queries"
}

an_unloaded_module_reads_up_0()
{
	publish unloaded
	wait_for answers 'peemu_up{source="pmu"}' 0
	assert_eq "$(query peemu_events_total)" ""
}

# The host has no module, so the unit's command must write the same.
the_units_are_valid()
{
	run systemd-analyze verify ./peemu-metrics.timer ./peemu-metrics.service
	assert_status 0
	assert_empty_or_no_match "$out$err" peemu-metrics
	command=$(sed -n 's/\$\$/$/g; s/^ExecStart=//p' peemu-metrics.service)
	(cd "$tmp" && sh -c "$command")
	cmp "$tmp/peemu.prom" "$tmp/unloaded.prom"
}

check_each the_busybox_line_writes_metrics_that_promtool_accepts \
	prometheus_scrapes_them rate_gives_the_models_traffic \
	the_manuals_queries_give_numbers an_unloaded_module_reads_up_0 the_units_are_valid
finish
