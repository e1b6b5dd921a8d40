#include <stddef.h>

long read(int file, void *to, size_t size);
