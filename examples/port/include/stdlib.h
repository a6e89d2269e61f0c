#ifndef STDLIB_H
#define STDLIB_H

#ifdef __cplusplus
extern "C" {
#endif

/* These are gpu-rt's own. */
int atexit(void (*handler)(void));
__attribute__((noreturn)) void exit(int status);

/* This one also flushes standard output. */
__attribute__((noreturn)) void abort(void);

#ifdef __cplusplus
}
#endif

#endif
