# SPDX-License-Identifier: GPL-2.0

SUMMARY = "PMU and DDR counter sampler for ARM"
require peemuperf.inc
inherit module

EXTRA_OEMAKE += "KDIR=${STAGING_KERNEL_DIR}"
MODULES_INSTALL_TARGET = "modules_install INSTALL_MOD_PATH=${D}"
RPROVIDES:${PN} += "kernel-module-peemuperf"
