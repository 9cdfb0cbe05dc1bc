/* A fast 64-bit hash of bytes. Inline, because the recorder links nothing but libc. Not for input
 * that an adversary picks. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Both halves of the full product, so that every input bit reaches every output bit. */
static inline uint64_t hash_mix(uint64_t state, uint64_t word)
{
    __uint128_t product = (__uint128_t)(state ^ word) * 0x9e3779b97f4a7c15;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) + state;
}

static inline uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    uint64_t state = hash_mix(seed + 0x243f6a8885a308d3, size);
    uint64_t word = 0;
    if (size < sizeof word) {
        for (size_t i = 0; i < size; i++)
            word = word << 8 | at[i];
        return hash_mix(state, word);
    }
    for (size_t i = 0; i + sizeof word < size; i += sizeof word) {
        memcpy(&word, at + i, sizeof word);
        state = hash_mix(state, word);
    }
    memcpy(&word, at + size - sizeof word, sizeof word);
    return hash_mix(state, word);
}

/* NULL is as the empty string. */
static inline uint64_t hash_text(uint64_t seed, const char *text)
{
    return hash_bytes(seed, text, text ? strlen(text) : 0);
}

#endif
