/* What the runner needs of a C library, over Linux's system calls. Debian has none for RV32. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { READ = 63, WRITE = 64, EXIT = 93 };

int main(void);

static long system_call(long number, long a, const void *b, size_t c)
{
#ifdef __aarch64__
    register long which __asm__("x8") = number, first __asm__("x0") = a;
    register long second __asm__("x1") = (long)b, third __asm__("x2") = (long)c;
    __asm__ volatile("svc 0" : "+r"(first) : "r"(which), "r"(second), "r"(third) : "memory");
#else
    register long which __asm__("a7") = number, first __asm__("a0") = a;
    register long second __asm__("a1") = (long)b, third __asm__("a2") = (long)c;
    __asm__ volatile("ecall" : "+r"(first) : "r"(which), "r"(second), "r"(third) : "memory");
#endif
    return first;
}

static size_t transfer(long number, int file, const char *data, size_t size)
{
    size_t done = 0;
    long step;
    while (done < size && (step = system_call(number, file, data + done, size - done)) > 0)
        done += (size_t)step;
    return done;
}

long read(int file, void *to, size_t size)
{
    return system_call(READ, file, to, size);
}

size_t fread(void *to, size_t size, size_t count, int file)
{
    return transfer(READ, file, to, size * count) / size;
}

size_t fwrite(const void *from, size_t size, size_t count, int file)
{
    return transfer(WRITE, file, from, size * count) / size;
}

int fflush(int file)
{
    return 0;
}

int fputc(int byte, int file)
{
    return (int)fwrite(&(char){(char)byte}, 1, 1, file);
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

int vfprintf(int file, const char *format, va_list values)
{
    for (; *format; format++) {
        if (format[0] == '%' && format[1] == 's') {
            const char *text = va_arg(values, const char *);
            fwrite(text, 1, strlen(text), file);
            format++;
        } else {
            fputc(*format, file);
        }
    }
    return 0;
}

void exit(int status)
{
    for (;;)
        system_call(EXIT, status, NULL, 0);
}

void _start(void)
{
    exit(main());
}
