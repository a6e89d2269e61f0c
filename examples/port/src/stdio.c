// Buffered streams that any thread may print to.

#include <gpu_rt.h>
#include <stdbool.h>
#include <stdio.h>

struct file {
  int number;
  bool buffered;
  __gpu_rt_lock lock;
  unsigned length;
  char buffer[1024];
};

static FILE files[] = {{.number = 1, .buffered = true}, {.number = 2}};
FILE *const stdout = &files[0], *const stderr = &files[1];

// One call of vfprintf. A lock takes a function, so its state travels in this.
struct call {
  FILE *file;
  const char *format;
  va_list arguments;
  int written;
};

static void flush(void *stream) {
  FILE *file = stream;
  __gpu_rt_write(file->number, file->buffer, file->length);
  file->length = 0;
}

static void put(struct call *call, char character) {
  FILE *file = call->file;
  if (file->length == sizeof file->buffer)
    flush(file);
  file->buffer[file->length++] = character;
  call->written++;
}

static void put_number(struct call *call, unsigned number) {
  unsigned unit = 1;
  while (number / unit >= 10)
    unit *= 10;
  for (; unit; unit /= 10)
    put(call, '0' + number / unit % 10);
}

static void put_argument(struct call *call, char kind) {
  if (kind == 's') {
    for (const char *text = va_arg(call->arguments, const char *); *text; text++)
      put(call, *text);
  } else if (kind == 'd') {
    int number = va_arg(call->arguments, int);
    if (number < 0)
      put(call, '-');
    put_number(call, number < 0 ? 0u - number : 0u + number);
  } else if (kind == 'u') {
    put_number(call, va_arg(call->arguments, unsigned));
  } else {
    put(call, kind == 'c' ? va_arg(call->arguments, int) : kind);
  }
}

static void print(void *state) {
  struct call *call = state;
  for (const char *next = call->format; *next; next++) {
    if (next[0] == '%' && next[1])
      put_argument(call, *++next);
    else
      put(call, *next);
  }
  if (!call->file->buffered)
    flush(call->file);
}

int vfprintf(FILE *file, const char *format, va_list arguments) {
  struct call call = {.file = file, .format = format};
  va_copy(call.arguments, arguments);
  __gpu_rt_with_lock(&file->lock, print, &call);
  va_end(call.arguments);
  return call.written;
}

int fprintf(FILE *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int written = vfprintf(file, format, arguments);
  va_end(arguments);
  return written;
}

int printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int written = vfprintf(stdout, format, arguments);
  va_end(arguments);
  return written;
}

// This replaces gpu-rt's, which would overtake what is in the buffer.
int puts(const char *text) { return printf("%s\n", text); }

int fflush(FILE *file) {
  __gpu_rt_with_lock(&file->lock, flush, file);
  return 0;
}

// The last destructor, whether main returns or calls exit. Handlers that other destructors register
// run later still, so they find the stream without a buffer.
__attribute__((destructor(0))) static void finish(void) {
  stdout->buffered = false;
  fflush(stdout);
}
