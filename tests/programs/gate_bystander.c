/* A program that uses no GPU, and prints all by which it might notice the gate. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <unistd.h>

__attribute__((weak)) int cuInit(unsigned flags);
__attribute__((weak)) int gate_library_value(void);

static const char *file_of(const void *address)
{
    Dl_info info;
    return address && dladdr(address, &info) ? basename(info.dli_fname) : "none";
}

static void show_symbols(void)
{
    const char *names[] = {"cuInit",  "cuGetProcAddress_v2", "cuptiSubscribe", "zeInit",
                           "clFlush", "xputrace_bind",       "la_version"};
    printf("weak: %s\n", cuInit ? "set" : "null");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        printf("%s: %s\n", names[i], file_of(dlsym(RTLD_DEFAULT, names[i])));
    printf("next: %s\n", file_of(dlsym(RTLD_NEXT, "getppid")));
    printf("parent: %s\n", getppid() > 0 ? "real" : "replaced");
}

static void *do_nothing(void *unused)
{
    return unused;
}

/* Static thread-local storage comes out of each thread's stack. */
static int start_small_thread(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    int error = pthread_create(&thread, &attributes, do_nothing, NULL);
    return error ? error : pthread_join(thread, NULL);
}

/* With `then PROGRAM ARGS...` among its arguments, it goes on as that. */
int main(int argc, char **argv)
{
    char name[16], line[64];
    show_symbols();
    prctl(PR_GET_NAME, name);
    printf("name: %s\n", name);
    printf("input: %s\n", fgets(line, sizeof line, stdin) ? line : "none");
    printf("library: %d\n", gate_library_value ? gate_library_value() : 0);
    printf("thread: %d\n", start_small_thread());
    for (int i = 0; i < argc; i++) {
        printf("[%s]\n", argv[i]);
        fflush(stdout);
        if (strcmp(argv[i], "then") == 0)
            execv(argv[i + 1], argv + i + 1);
    }
    return 0;
}
