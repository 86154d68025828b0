# SPDX-License-Identifier: GPL-2.0

SUMMARY = "Read and record the CPU and DDR counters of an ARM board"
require peemuperf.inc

EXTRA_OEMAKE = "PREFIX=${prefix} BINDIR=${bindir} LIBDIR=${libdir} INCLUDEDIR=${includedir}"
CLEANBROKEN = "1"
RRECOMMENDS:${PN} = "kernel-module-peemuperf"

do_compile() {
	oe_runmake board-tools
}

do_install() {
	oe_runmake DESTDIR=${D} install-board
}
