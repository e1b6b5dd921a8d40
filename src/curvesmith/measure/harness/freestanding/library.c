/* The routines that a kernel, or its compiler, may call. They count towards its cost. */
#include <stdint.h>
#include <string.h>

typedef uintptr_t __attribute__((may_alias)) word;

void *memcpy(void *to, const void *from, size_t size)
{
    size_t at = 0;
    if (((uintptr_t)to | (uintptr_t)from) % sizeof(word) == 0)
        for (; at + sizeof(word) <= size; at += sizeof(word))
            *(word *)((char *)to + at) = *(const word *)((const char *)from + at);
    for (; at < size; at++)
        ((char *)to)[at] = ((const char *)from)[at];
    return to;
}

void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to <= (uintptr_t)from)
        return memcpy(to, from, size);
    while (size--)
        ((char *)to)[size] = ((const char *)from)[size];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    size_t at = 0;
    if ((uintptr_t)to % sizeof(word) == 0)
        for (; at + sizeof(word) <= size; at += sizeof(word))
            *(word *)((char *)to + at) = (word)-1 / 0xff * (uint8_t)byte;
    for (; at < size; at++)
        ((char *)to)[at] = (char)byte;
    return to;
}

/* Division of two words, a bit at a time. */
#ifdef __aarch64__
typedef unsigned __int128 wide;
#define QUOTIENT __udivti3
#define REMAINDER __umodti3
#else
typedef uint64_t wide;
#define QUOTIENT __udivdi3
#define REMAINDER __umoddi3
#endif

wide QUOTIENT(wide dividend, wide divisor)
{
    wide quotient = 0, bit = 1;
    for (; divisor <= dividend >> 1; bit <<= 1)
        divisor <<= 1;
    for (; bit; bit >>= 1, divisor >>= 1) {
        if (dividend >= divisor) {
            dividend -= divisor;
            quotient |= bit;
        }
    }
    return quotient;
}

wide REMAINDER(wide dividend, wide divisor)
{
    return dividend - QUOTIENT(dividend, divisor) * divisor;
}
