#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# usage: board.sh FOLDER
#
# Runs dropbear on an emulated board, until the host removes FOLDER/calls. The
# board has no network device, so each connection is a pair of files in FOLDER,
# which proxy.py serves on the host.
set -e
folder=$1

cp lib/* /lib
mkdir -m 700 /root/.ssh /home/user/.ssh
cp key.pub /root/.ssh/authorized_keys
echo "user:$(cat password):1:0:99999:7:::" >/etc/shadow
echo "root:*:1:0:99999:7:::" >>/etc/shadow
insmod peemuperf.ko
ifconfig lo up
bin/dropbearkey -t ed25519 -f host.key | sed -n 's/^ssh-/board &/p' >known_hosts
bin/dropbear -r /work/host.key -p 127.0.0.1:22
hostio put "$folder/known_hosts" <known_hosts

hostio follow "$folder/calls" | while read -r call; do
	{
		hostio follow "$call.in" | nc 127.0.0.1 22 | hostio put "$call.out" || :
		hostio put "$call.done" </dev/null
	} &
done
