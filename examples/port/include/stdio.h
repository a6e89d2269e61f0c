#ifndef STDIO_H
#define STDIO_H

#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct file FILE;
extern FILE *const stdout, *const stderr;

/* The formats are %d, %u, %s, %c and %%. */
int vfprintf(FILE *file, const char *format, va_list arguments);
int fprintf(FILE *file, const char *format, ...);
int printf(const char *format, ...);
int puts(const char *text);
int fflush(FILE *file);

#ifdef __cplusplus
}
#endif

#endif
