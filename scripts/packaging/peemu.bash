# SPDX-License-Identifier: GPL-2.0
# Bash completion. The words come from the program's own help and lists.
# shellcheck shell=bash

# _peemu_section HEADING COMMAND...: the first column under a heading of its help.
_peemu_section()
{
	"${@:2}" --help 2>/dev/null | sed -n "/^$1/,/^\$/s/^  \([a-z-]\+\) .*/\1/p"
}

_peemu()
{
	local peemu=$1 word=$2 previous=$3 command=${COMP_WORDS[1]}
	local words='' prefix='' workload=''

	COMPREPLY=()
	[[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0
	if ((COMP_CWORD == 1)); then
		words="--help --version $("$peemu" --help | sed -n '/^Examples/q; s/^  \([a-z]\+\) .*/\1/p')"
	elif [[ $previous == -e || $previous == --event ]]; then
		words=$("$peemu" list --format csv 2>/dev/null | sed 's/^"[^"]*"//' |
			awk -F , 'NR > 1 && $4 !~ /["?]/ { print $4 }')
		prefix=${word%"${word##*,}"}
	elif [[ $previous == --remote ]]; then
		words=$(awk 'tolower($1) == "host" { for (i = 2; i <= NF; i++) print $i }' \
			~/.ssh/config 2>/dev/null | grep -x '[[:alnum:]._-]*'; compgen -A hostname)
		prefix=${word%"${word##*@}"}
	elif [[ $previous == --view ]]; then
		words=$(_peemu_section Views: "$peemu" "$command")
	elif [[ $previous == --format ]]; then
		words=$(_peemu_section Formats: "$peemu" "$command")
		words=${words:-table csv json}
	elif [[ $command == bench && $COMP_CWORD == 2 && $word != -* ]]; then
		words=$(_peemu_section '  memory' "$peemu" bench)
	elif [[ $word == -* ]]; then
		[[ $command == bench && $COMP_CWORD != 2 ]] && workload=${COMP_WORDS[2]}
		words=$("$peemu" "$command" ${workload:+"$workload"} --help 2>/dev/null |
			grep -oE -- '--[a-z][a-z-]*')
	elif [[ $command == set && $previous != = ]]; then
		words=$(ls /sys/module/peemuperf/parameters 2>/dev/null)
	fi
	mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$words" -- "${word#"$prefix"}" | sort -u)
}

complete -o default -F _peemu peemu
