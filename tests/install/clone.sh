#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The README's commands for a board, typed into a clone of the last commit.
. ./lib.sh
. ./debian.sh

work_as_typed()
{
	git clone -q --bare --depth 1 "file://$TOP" "$tmp/origin.git"
	in_debian guest-clone.sh "$tmp/origin.git"
}

check_each work_as_typed
finish
