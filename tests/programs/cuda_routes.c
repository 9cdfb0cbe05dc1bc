/* Does the same small job by each way of reaching the driver: `PROGRAM ROUTE [LIBRARY]`. It is
 * linked to the driver if LINKED is defined, and is also built as a library that does the job. */
#include "../drivers/cuda/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUNCTIONS(X) \
    X(cuInit)        \
    X(cuDeviceGet)   \
    X(cuCtxCreate) X(cuMemAlloc) X(cuMemcpyHtoD) X(cuMemcpyDtoH) X(cuMemFree) X(cuCtxDestroy)
#define TEXT(name) #name
#define VERSIONED(name) TEXT(name)

#define FIELD(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
__attribute__((unused)) static struct {
    FUNCTIONS(FIELD)
} table;

#define JOB(CALL)                                                                           \
    do {                                                                                    \
        CUdevice device;                                                                    \
        CUcontext context;                                                                  \
        CUdeviceptr block;                                                                  \
        int sent = 42, received = 0;                                                        \
        if (CALL cuInit(0) || CALL cuDeviceGet(&device, 1) ||                               \
            CALL cuCtxCreate(&context, NULL, 0, device) || CALL cuMemAlloc(&block, 1234) || \
            CALL cuMemcpyHtoD(block, &sent, sizeof sent) ||                                 \
            CALL cuMemcpyDtoH(&received, block, sizeof sent) || CALL cuMemFree(block) ||    \
            CALL cuCtxDestroy(context))                                                     \
            abort();                                                                        \
        dprintf(STDOUT_FILENO, "%d\n", received);                                           \
    } while (0)

#ifdef LINKED
static void job(void)
{
    JOB();
}
#else
static void job(void)
{
    JOB(table.);
}
#endif

#ifdef IN_LIBRARY
void plugin_job(void)
{
    job();
}

__attribute__((constructor)) static void at_start(void)
{
    if (getenv("JOB_AT_START"))
        job();
}

__attribute__((destructor)) static void at_end(void)
{
    if (getenv("JOB_AT_END"))
        job();
}
#else
static void *must(void *found)
{
    if (!found) {
        fprintf(stderr, "%s\n", dlerror());
        exit(3);
    }
    return found;
}

static void look_up(void *library)
{
#define BY_DLSYM(name) table.name = must(dlsym(library, VERSIONED(name)));
    FUNCTIONS(BY_DLSYM)
}

/* As the runtime does, it first asks cuGetProcAddress for itself. */
static void ask_driver(void *library, cuuint64_t flags)
{
    CUresult (*first)(const char *, void **, int, cuuint64_t) =
        must(dlsym(library, "cuGetProcAddress"));
    __typeof__(cuGetProcAddress) *ask;
    first("cuGetProcAddress", (void **)&ask, CUDA_VERSION, 0);
#define BY_ASKING(name) ask(#name, (void **)&table.name, CUDA_VERSION, flags, NULL);
    FUNCTIONS(BY_ASKING)
    if (table.cuInit != dlsym(library, "cuInit"))
        abort();
}

enum { THREADS = 8 };
static pthread_barrier_t barrier;

static void *job_at_once(void *unused)
{
    pthread_barrier_wait(&barrier);
    job();
    return unused;
}

static void in_threads(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, job_at_once, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void in_child(char **command)
{
    if (fork() != 0) {
        wait(NULL);
        return;
    }
    if (command)
        execv(command[0], command);
    job();
    exit(0);
}

static void find_functions(const char *route, const char *path)
{
    int flags = strcmp(route, "default") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
    void *library = must(dlopen(path, RTLD_LAZY | flags));
    if (strcmp(route, "asked") == 0)
        ask_driver(library, CU_GET_PROC_ADDRESS_DEFAULT);
    else if (strcmp(route, "per-thread") == 0)
        ask_driver(library, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    else
        look_up(flags == RTLD_GLOBAL ? RTLD_DEFAULT : library);
}

/* More often than the gate has places. Only the last two times does it call the driver. */
static void reopen(const char *path)
{
    for (int left = 20; left > 0; left--) {
        void *library = must(dlopen(path, RTLD_NOW));
        look_up(library);
        if (left <= 2)
            job();
        dlclose(library);
    }
}

int main(int argc, char **argv)
{
    const char *route = argv[1], *path = argc > 2 ? argv[2] : "libcuda.so.1";
#define IS(name) (strcmp(route, name) == 0)
    if (IS("nothing"))
        return 0;
    if (IS("plugin") || IS("deep-plugin")) {
        void *plugin = must(dlopen(path, RTLD_LAZY | (IS("plugin") ? 0 : RTLD_DEEPBIND)));
        ((void (*)(void))must(dlsym(plugin, "plugin_job")))();
        return dlclose(plugin);
    }
    if (getenv("WITHOUT_ENVIRONMENT"))
        clearenv();
    if (IS("reopened")) {
        reopen(path);
        return 0;
    }
#ifdef LINKED
    if (IS("address")) {
#define BY_ADDRESS(name) table.name = name;
        FUNCTIONS(BY_ADDRESS)
        JOB(table.);
        return table.cuInit != dlsym(RTLD_DEFAULT, "cuInit");
    }
    if (!IS("linked"))
#endif
        find_functions(route, path);
    if (IS("threads")) {
        in_threads();
    } else if (IS("children")) {
        in_child(NULL);
        job();
        in_child(NULL);
        in_child((char *[]){argv[0], "handle", NULL});
    } else {
        job();
    }
    return 0;
}
#endif
