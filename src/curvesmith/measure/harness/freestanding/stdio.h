/* Unbuffered. The only conversion is %s. */
#include <stdarg.h>
#include <stddef.h>

enum { stdin, stdout, stderr };

size_t fread(void *to, size_t size, size_t count, int file);
size_t fwrite(const void *from, size_t size, size_t count, int file);
int fflush(int file);
int fputc(int byte, int file);
int vfprintf(int file, const char *format, va_list values);
