/* SPDX-License-Identifier: GPL-2.0 */
/* For arrays that remember the latest answer for each address of code. */
#ifndef REPORT_ADDRESS_CACHE_H
#define REPORT_ADDRESS_CACHE_H

#include <stddef.h>
#include <stdint.h>

#define ADDRESS_CACHE_BITS 16
#define ADDRESS_CACHE_SIZE (1 << ADDRESS_CACHE_BITS)

/*
 * Neighbouring instructions get neighbouring entries. So they never push each other
 * out, and they spare the CPU's cache. @owner tells address spaces apart.
 */
static inline size_t address_cache_index(uint64_t address, uint64_t owner)
{
	uint64_t rest = (address >> ADDRESS_CACHE_BITS & ~3ULL) +
			(address & 2) + (owner << 32);
	uint64_t start = rest * 0x9e3779b97f4a7c15ULL >>
			 (64 - ADDRESS_CACHE_BITS);

	return (start + (address >> 2)) % ADDRESS_CACHE_SIZE;
}

#endif /* REPORT_ADDRESS_CACHE_H */
