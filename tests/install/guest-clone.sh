#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What clone.sh does inside the emulated Debian.
set -eux

# types COMMAND: as an ordinary user, who may use sudo. Ctrl-C follows after
# $patience seconds, if that is set.
types()
{
	timeout --preserve-status -s INT "${patience:-0}" \
		setpriv --reuid user --regid user --init-groups --reset-env \
		bash -c "$1" </dev/null
}

useradd --create-home user
echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user
chown -R user origin.git
cd /home/user
types 'sudo true'
types 'git clone file:///job/origin.git peemuperf'
cd peemuperf
types 'cp /bin/true program'

awk '/guest-clone.sh types/ { on = 1 } on && /^```/ { fence++; next } fence == 1 && NF' \
	README.md >/job/commands
while read -r command; do
	case $command in
	*'peemu stat '*) patience=20 ;;
	*) patience= ;;
	esac
	types "$command" >>/job/output
done </job/commands
grep "^Checks: .* 0 failed" /job/output
grep '^PMU.CCNT= [1-9]' /job/output
grep -E '^ *time_s .* cycles' /job/output
types 'test -r run.rec -a -s run.rec'

# The two ways of Documentation/guide/install.rst.
for way in modules_install dkms-install; do
	types 'sudo rmmod peemuperf'
	find /lib/modules/ -name 'peemuperf.ko*' -delete
	types "sudo make $way && sudo modprobe peemuperf"
	types 'grep "^PMU.CCNT= [1-9]" /proc/peemuperf'
done
dkms status | grep 'peemuperf.*installed'
types 'sudo rmmod peemuperf && sudo make dkms-uninstall'
[ -z "$(find /lib/modules/ /usr/src /var/lib/dkms -name 'peemuperf*')" ]
