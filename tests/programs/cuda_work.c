/* Programs on the test driver of CUDA whose arguments, counts and times the tests know. */
#include "cuda_setup.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4 };

#define SHOW(call)                                                  \
    do {                                                            \
        errno = ENOENT;                                             \
        int status = (call), after = errno;                         \
        printf("%s: %d %d\n", testDriverLastCall(), status, after); \
    } while (0)

static void in_threads(void *(*function)(void *))
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, function, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* A first call takes another way than later ones. */
void odd_signatures(void)
{
    CUipcMemHandle handle;
    CUuuid uuid;
    CUdeviceptr opened;
    memset(&handle, 'h', sizeof handle);
    memset(&uuid, 'u', sizeof uuid);
    for (int round = 0; round < 2; round++) {
        SHOW(cuLaunchKernel(modify, 1, 2, 3, 4, 5, 6, 7, CU_STREAM_LEGACY, (void *[]){&buffer}, 0));
        SHOW(cuTexRefSetMipmapLevelClamp((CUtexref)16, 1.5f, -2.25f));
        SHOW(cuIpcOpenMemHandle(&opened, handle, 1));
        SHOW(cuFutureFunction(1, 2, 3, 4, 5, 6, 7, 8.5, uuid, 9.25f));
    }
}

static struct mixed {
    char first;
    unsigned second;
    uint64_t third, fourth[2];
    unsigned fifth;
} mixed = {0x11, 0x22222222, 0x3333333333333333, {0x44, 0x55}, 0x66};
static void *mixed_list[] = {&mixed.first, &mixed.second, &mixed.third, mixed.fourth, &mixed.fifth};
static size_t mixed_size = sizeof mixed;
static void *mixed_extra[] = {CU_LAUNCH_PARAM_BUFFER_SIZE, &mixed_size,
                              CU_LAUNCH_PARAM_BUFFER_POINTER, &mixed, CU_LAUNCH_PARAM_END};

#define SHAPE(blocks)                                                                    \
    .gridDimX = (blocks), .gridDimY = 1, .gridDimZ = 1, .blockDimX = 32, .blockDimY = 1, \
    .blockDimZ = 1

static void run_graph(CUgraph graph, int times)
{
    CUgraphExec executable;
    SUCCEED(cuGraphInstantiate(&executable, graph, 0));
    while (times--)
        SUCCEED(cuGraphLaunch(executable, stream));
    cuGraphExecDestroy(executable);
    cuGraphDestroy(graph);
}

void parameters(void)
{
    CUlibrary library;
    CUkernel kernel;
    SUCCEED(cuLibraryLoadData(&library, "of_library 1 4 8 16 4\n", NULL, NULL, 0, NULL, NULL, 0));
    SUCCEED(cuLibraryGetKernel(&kernel, library, "of_library"));
    CUfunction function = kernel_of(module, "mixed"), both[] = {function, (CUfunction)kernel};
    CUlaunchConfig config = {SHAPE(1), .hStream = stream};
    for (int i = 0; i < 2; i++) {
        SUCCEED(cuLaunchKernel(both[i], 1, 1, 1, 32, 1, 1, 0, stream, mixed_list, NULL));
        SUCCEED(cuLaunchKernel(both[i], 1, 1, 1, 32, 1, 1, 0, stream, NULL, mixed_extra));
        SUCCEED(cuLaunchKernelEx(&config, both[i], mixed_list, NULL));
        SUCCEED(cuLaunchKernelEx(&config, both[i], NULL, mixed_extra));
    }
    CUgraph graph;
    CUgraphNode node;
    CUDA_KERNEL_NODE_PARAMS listed = {function, SHAPE(1), .kernelParams = mixed_list},
                            packed = {.kern = kernel, SHAPE(1), .extra = mixed_extra};
    CUgraphNodeParams any = {CU_GRAPH_NODE_TYPE_KERNEL,
                             .kernel = {function, SHAPE(1), .kernelParams = mixed_list}};
    SUCCEED(cuGraphCreate(&graph, 0));
    SUCCEED(cuGraphAddKernelNode(&node, graph, NULL, 0, &listed));
    SUCCEED(cuGraphAddKernelNode(&node, graph, NULL, 0, &packed));
    SUCCEED(cuGraphAddNode(&node, graph, NULL, NULL, 0, &any));
    run_graph(graph, 1);
    cuCtxSynchronize();
    cuLibraryUnload(library);
}

/* The driver refuses each for another reason, before it follows any pointer. */
void wild_parameters(void)
{
    size_t page = getpagesize(), huge = SIZE_MAX;
    char *edge = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    edge += page;
    REQUIRE(mprotect(edge, page, PROT_NONE) == 0);
    void *wilds[] = {(void *)8, edge, edge - 4, edge - 8, (void *)-8, (void *)(1ul << 63)};
    CUfunction kernel = kernel_of(module, "mixed");
    CUgraphNode node;
    int refusals = 0;
    for (void **wild = wilds; wild < wilds + sizeof wilds / sizeof *wilds; wild++) {
        void *list[] = {*wild, *wild, *wild, *wild, *wild};
        void *pointer = CU_LAUNCH_PARAM_BUFFER_POINTER, *size = CU_LAUNCH_PARAM_BUFFER_SIZE;
        void *wild_buffer[] = {pointer, *wild, size, &huge, NULL};
        void *wild_size[] = {pointer, &mixed, size, *wild, NULL};
        void **pairs[][2] = {
            {*wild}, {list}, {NULL, *wild}, {NULL, wild_buffer}, {NULL, wild_size}};
        for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
            CUDA_KERNEL_NODE_PARAMS params = {kernel, .kernelParams = pairs[i][0],
                                              .extra = pairs[i][1]};
            refusals += !!cuLaunchKernel(kernel, 0, 1, 1, 1, 1, 1, 0, 0, pairs[i][0], pairs[i][1]);
            refusals += !!cuGraphAddKernelNode(&node, NULL, NULL, 0, &params);
        }
        refusals += !!cuLaunchKernel(*wild, 1, 1, 1, 1, 1, 1, 0, NULL, list, NULL);
        refusals += !!cuLaunchKernelEx(*wild, NULL, list, NULL);
        refusals += !!cuGraphAddKernelNode(&node, NULL, *wild, huge, *wild);
        refusals += !!cuGraphAddNode(&node, NULL, *wild, *wild, huge, *wild);
        refusals += !!cuMemcpyBatchAsync(*wild, *wild, *wild, huge, NULL, *wild, huge, stream);
    }
    printf("%d\n", refusals);
}

/* Each kernel takes the last bytes before a hole, bytes that have others after them, and a 7. */
void parameters_of_every_size(void)
{
    enum { ROOM = 64 << 10, SMALL = 130 };
    static const int large[] = {1000, 4095, 4096, 4097, 16000};
    uint8_t *bytes =
        mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(bytes + ROOM, ROOM, PROT_NONE) == 0);
    for (int i = 0; i < ROOM; i++)
        bytes[i] = 1 + i % 251;
    for (size_t i = 0; i < SMALL + sizeof large / sizeof *large; i++) {
        int size = i < SMALL ? (int)i + 1 : large[i - SMALL];
        char text[64];
        CUmodule own;
        snprintf(text, sizeof text, "sized %d %d 1\n", size, size);
        SUCCEED(cuModuleLoadData(&own, text));
        SUCCEED(LAUNCH(kernel_of(own, "sized"), 1, stream, bytes + ROOM - size, bytes + 1, "\7"));
        SUCCEED(cuCtxSynchronize());
        SUCCEED(cuModuleUnload(own));
    }
}

/* They fill 16 MB, and nearly every segment begins with one. */
static void *launch_large(void *kernel)
{
    static char bytes[16000];
    SUCCEED(cuCtxSetCurrent(context));
    for (int i = 0; i < 1000; i++)
        SUCCEED(LAUNCH(kernel, 1, stream, bytes));
    SUCCEED(cuCtxSynchronize());
    return NULL;
}

void large_launches(void)
{
    CUmodule own;
    pthread_t thread;
    SUCCEED(cuModuleLoadData(&own, "large 16000\n"));
    CUfunction large = kernel_of(own, "large");
    launch_large(large);
    REQUIRE(pthread_create(&thread, NULL, launch_large, large) == 0);
    pthread_join(thread, NULL);
    launch_large(large);
    SUCCEED(cuModuleUnload(own));
}

void handle_used_again(void)
{
    CUmodule own;
    unsigned small = 1;
    uint64_t large = 2;
    SUCCEED(cuModuleLoadData(&own, "earlier 4\n"));
    CUfunction earlier = kernel_of(own, "earlier");
    SUCCEED(LAUNCH(earlier, 1, stream, &small));
    SUCCEED(cuCtxSynchronize());
    SUCCEED(cuModuleUnload(own));
    SUCCEED(cuModuleLoadData(&own, "later 8 4\n"));
    REQUIRE(kernel_of(own, "later") == earlier);
    SUCCEED(LAUNCH(earlier, 1, stream, &large, &small));
    SUCCEED(cuCtxSynchronize());
    SUCCEED(cuModuleUnload(own));
}

/* The recorded calls between the getters fill several chunks. */
static void *ask(void *unused)
{
    CUcontext current;
    CUdevice device;
    for (int i = 0; i < 100; i++)
        REQUIRE(cuCtxGetDevice(&device) == CUDA_ERROR_INVALID_CONTEXT);
    SUCCEED(cuCtxPushCurrent(context));
    for (int i = 0; i < 30000; i++) {
        SUCCEED(cuCtxGetCurrent(&current));
        SUCCEED(cuCtxGetDevice(&device));
        REQUIRE(current == context && device == 0);
        if (i % 10 == 0)
            SUCCEED(cuDeviceGet(&device, 1));
    }
    for (int i = 0; i < 3; i++)
        while (cuStreamQuery(stream) == CUDA_ERROR_NOT_READY)
            continue;
    SUCCEED(cuCtxPopCurrent(NULL));
    return unused;
}

void getters(void)
{
    in_threads(ask);
}

void getters_and_a_kill(void)
{
    in_threads(ask);
    raise(SIGKILL);
}

static void ask_for_the_context(int times)
{
    CUcontext current;
    while (times--)
        SUCCEED(cuCtxGetCurrent(&current));
}

void getters_and_a_fork(void)
{
    ask_for_the_context(100);
    if (fork() == 0) {
        ask_for_the_context(10);
        exit(0);
    }
    wait(NULL);
    ask_for_the_context(900);
}

static void launch_many(int times)
{
    while (times--)
        SUCCEED(LAUNCH(inspect, 3, stream, &buffer));
}

void timed_work(void)
{
    SUCCEED(cuMemcpyHtoD(buffer, pinned, 4000));
    SUCCEED(cuMemsetD8Async(other_buffer, 0, 3000, stream));
    launch_many(1000);
    CUgraph graph;
    CUgraphNode node;
    CUDA_KERNEL_NODE_PARAMS params = {modify, SHAPE(5), .kernelParams = (void *[]){&buffer}};
    SUCCEED(cuGraphCreate(&graph, 0));
    SUCCEED(cuGraphAddKernelNode(&node, graph, NULL, 0, &params));
    SUCCEED(cuGraphAddKernelNode(&node, graph, &(CUgraphNode){node}, 1, &params));
    run_graph(graph, 10);
    CUmemcpyAttributes attributes = {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    CUdeviceptr to[] = {(CUdeviceptr)pinned, (CUdeviceptr)pinned + HALF}, from[] = {buffer, buffer};
    SUCCEED(cuMemcpyBatchAsync(to, from, (size_t[]){1000, 1500}, 2, &attributes, &(size_t){0}, 1,
                               stream));
}

static void *launch_from_a_thread(void *unused)
{
    SUCCEED(cuCtxSetCurrent(context));
    launch_many(250);
    return unused;
}

void timed_threads(void)
{
    in_threads(launch_from_a_thread);
}

/* The test ends it. CUPTI keeps the buffer, as it has a kernel that is still running. */
void waits_with_a_kernel_running(void)
{
    launch_many(1000);
    SUCCEED(LAUNCH(kernel_of(module, "endless"), 1, stream, NULL));
    puts("launched");
    pause();
}

void child_that_exits(void)
{
    launch_many(500);
    if (fork() == 0)
        exit(0);
    int status;
    REQUIRE(wait(&status) > 0 && status == 0);
    launch_many(500);
}

void signal_that_it_waits_for(void)
{
    sigset_t only;
    int received;
    launch_many(1000);
    sigemptyset(&only);
    sigaddset(&only, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    kill(getpid(), SIGUSR1);
    REQUIRE(sigwait(&only, &received) == 0);
}

void unexported_version(void)
{
    CUresult (*release)(CUdeviceptr);
    CUdeviceptr block;
    SUCCEED(cuGetProcAddress("cuMemFree", (void **)&release, 99000, 0, NULL));
    SUCCEED(cuMemAlloc(&block, SIZE));
    SUCCEED(release(block));
}
