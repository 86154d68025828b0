#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What deb.sh does inside the emulated Debian.
set -eux

dpkg -i ./*.deb
dkms status | grep 'peemuperf.*installed'
cp /usr/share/doc/peemu/examples/modprobe.conf /etc/modprobe.d/peemuperf.conf
modprobe peemuperf
peemu stat -n 3 --format json >rows
[ "$(grep -c '"cycles": *[1-9]' rows)" -ge 3 ]
grep instructions /sys/module/peemuperf/parameters/evlist
peemu record -o recording --functions -- sh -c 'grep libpeemu-preload /proc/$$/maps'
for example in /usr/share/doc/peemu/examples/*.c; do
	# shellcheck disable=SC2046 # flags
	gcc -o example "$example" $(pkg-config --cflags --libs peemu)
done
./example

rmmod peemuperf
dpkg --purge peemuperf-dkms
[ -z "$(find /lib/modules/ -name 'peemuperf*')" ]
