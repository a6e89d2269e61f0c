/* What gpu-rt offers a C library. Each __gpu_rt_NAME is the runtime's NAME, and stays so when the
   program defines a NAME of its own. */
#ifndef GPU_RT_H
#define GPU_RT_H

#ifdef __HIP__
#define __GPU_RT __attribute__((device))
#else
#define __GPU_RT
#endif
#define __GPU_RT_ENDS __GPU_RT __attribute__((__noreturn__))

#ifdef __cplusplus
extern "C" {
#endif

/* The caller's index in the grid, and the number of threads there. */
__GPU_RT __UINT64_TYPE__ __gpu_rt_thread_index(void);
__GPU_RT __UINT64_TYPE__ __gpu_rt_thread_count(void);

#ifndef __OPENCL_C_VERSION__
#ifndef __OPENCL_CPP_VERSION__ /* OpenCL has no function pointers. */

/* A lock in global memory. All zero is unlocked. */
typedef struct {
  __UINT32_TYPE__ __state[2];
} __gpu_rt_lock;

/* Calls work(argument) while holding the lock. There is no separate lock and unlock, because a lane
   that has won cannot return while others of its wave still wait. It is not recursive. */
__GPU_RT void __gpu_rt_with_lock(__gpu_rt_lock *lock, void (*work)(void *), void *argument);

__GPU_RT int __gpu_rt_atexit(void (*handler)(void));
__GPU_RT int __gpu_rt_at_quick_exit(void (*handler)(void));
__GPU_RT int __gpu_rt___cxa_atexit(void (*handler)(void *), void *argument, void *handle);

extern __GPU_RT char **__gpu_rt_environ;

#endif
#endif

__GPU_RT void __gpu_rt___cxa_finalize(void *handle);
__GPU_RT_ENDS void __gpu_rt___cxa_pure_virtual(void);
__GPU_RT int __gpu_rt___cxa_guard_acquire(__UINT64_TYPE__ *guard);
__GPU_RT void __gpu_rt___cxa_guard_release(__UINT64_TYPE__ *guard);
__GPU_RT void __gpu_rt___cxa_guard_abort(__UINT64_TYPE__ *guard);

__GPU_RT_ENDS void __gpu_rt_exit(int status);
__GPU_RT_ENDS void __gpu_rt_quick_exit(int status);
__GPU_RT_ENDS void __gpu_rt__Exit(int status);
__GPU_RT_ENDS void __gpu_rt__exit(int status);
__GPU_RT_ENDS void __gpu_rt_abort(void);

__GPU_RT char *__gpu_rt_getenv(const char *name);

/* The bytes of one call, up to 1 MiB, arrive in one piece. A file other than 1 and 2 gives -1. */
__GPU_RT __PTRDIFF_TYPE__ __gpu_rt_write(int file, const void *bytes, __SIZE_TYPE__ count);
__GPU_RT int __gpu_rt_puts(const char *text);

__GPU_RT void *__gpu_rt_sbrk(__PTRDIFF_TYPE__ increment);
__GPU_RT void *__gpu_rt_malloc(__SIZE_TYPE__ size);
__GPU_RT void *__gpu_rt_calloc(__SIZE_TYPE__ count, __SIZE_TYPE__ size);
__GPU_RT void *__gpu_rt_realloc(void *memory, __SIZE_TYPE__ size);
__GPU_RT void *__gpu_rt_aligned_alloc(__SIZE_TYPE__ alignment, __SIZE_TYPE__ size);
__GPU_RT void __gpu_rt_free(void *memory);

#ifdef __cplusplus
}
#endif

#undef __GPU_RT
#undef __GPU_RT_ENDS
#endif
