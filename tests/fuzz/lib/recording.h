/* SPDX-License-Identifier: GPL-2.0 */
/* Gets a fuzzer's bytes past the framing of a recording. */
#ifndef FUZZ_RECORDING_H
#define FUZZ_RECORDING_H

#include <stddef.h>
#include <stdint.h>

/* libFuzzer's; its header is C++. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Where in an input the recording starts. The harness defines it. */
extern const size_t recording_offset;

/*
 * Puts right each checksum that is not 0, and keeps the paths of binaries
 * inside the current folder. Leaves out the last @fewer SAMPLES and CALLS.
 */
void save_recording(const char *name, const uint8_t *data, size_t size,
		    unsigned int fewer);

#endif /* FUZZ_RECORDING_H */
