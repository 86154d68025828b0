/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for the header and the intrinsics of TI's C6000 compiler. */
#ifndef C6X_H
#define C6X_H

unsigned int *model_tscl(void);
#define TSCL (*model_tscl())

unsigned int _disable_interrupts(void);
void _restore_interrupts(unsigned int state);

#endif /* C6X_H */
