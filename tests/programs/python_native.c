/* The user's own native code round Python. As a library, Python calls it. As a program, it makes a
 * call, loads the interpreter of its first argument privately, runs the second as Python, unloads
 * the interpreter, and makes another call. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

void *fail_natively(void *context)
{
    clCreateBuffer(context, 0, 0, NULL, NULL); // line: native
    return NULL;
}

void call_back(void (*function)(void))
{
    function(); // line: back
}

void fail_on_a_thread(void *context)
{
    pthread_t thread;
    pthread_create(&thread, NULL, fail_natively, context);
    pthread_join(thread, NULL);
}

#ifdef PRETENDED_VERSION
/* An interpreter whose memory is not laid out as its version says. */
const char *Py_GetVersion(void)
{
    return PRETENDED_VERSION " (main)";
}

int _Py_IsFinalizing(void) // NOLINT(bugprone-reserved-identifier)
{
    return 0;
}

/* Each word is a pointer to itself or to its neighbours, a small number, or a wild pointer. */
void *PyGILState_GetThisThreadState(void)
{
    enum { WORDS = 256, ROOM = 64 };
    static uintptr_t words[WORDS + ROOM];
    for (size_t i = 0; i < WORDS + ROOM; i++) {
        uintptr_t wild = (uintptr_t)random() << 33 | random();
        words[i] = wild % 8 ? (uintptr_t)&words[random() % WORDS] : wild >> random() % 64;
    }
    return words;
}
#endif

static cl_context own_context;

static void *fail_for_python(void *self, void *unused)
{
    (void)self;
    fail_natively(own_context); // line: method
    return unused;
}

/* The code finds fail_for_python as sys.fail. It must give that an object which never dies. */
static int run_python(const char *library, const char *code)
{
    enum { ONE_ARGUMENT = 8 };
    static struct {
        const char *name;
        void *(*function)(void *, void *);
        int flags;
        const char *text;
    } method = {"fail", fail_for_python, ONE_ARGUMENT, NULL};
    void *python = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void (*initialize)(void) = dlsym(python, "Py_Initialize");
    void *(*wrap)(void *, void *, void *) = dlsym(python, "PyCFunction_NewEx");
    int (*set)(const char *, void *) = dlsym(python, "PySys_SetObject");
    int (*run)(const char *) = dlsym(python, "PyRun_SimpleString");
    int (*finalize)(void) = dlsym(python, "Py_FinalizeEx");
    initialize();
    set("fail", wrap(&method, NULL, NULL));
    int status = run(code); // line: run
    return status || finalize() || dlclose(python);
}

int main(int count, char **words)
{
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    own_context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    fail_natively(own_context); // line: before
    if (count > 2 && run_python(words[1], words[2]) != 0)
        return 3;
    for (int i = 0; i < 2000; i++)
        fail_natively(own_context); // line: after
    return clReleaseContext(own_context);
}
