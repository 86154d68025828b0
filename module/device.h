/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEEMU_DEVICE_H
#define PEEMU_DEVICE_H

int peemu_device_init(void);
void peemu_device_exit(void);

#endif /* PEEMU_DEVICE_H */
