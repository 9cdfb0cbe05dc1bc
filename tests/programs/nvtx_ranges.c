/* Marks ranges through NVIDIA's own header. The first argument names the scenario. Built as a
 * library too, where it is a second copy of NVTX. */
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CL/cl.h>

static const nvtxEventAttributes_t *described(nvtxMessageType_t type, const void *message)
{
    static nvtxEventAttributes_t attributes = {.version = NVTX_VERSION, .size = sizeof attributes};
    attributes.messageType = type;
    attributes.message.ascii = message;
    return &attributes;
}

static const nvtxEventAttributes_t *named(const char *name)
{
    return described(NVTX_MESSAGE_TYPE_ASCII, name);
}

static void forms(void)
{
    nvtxNameOsThreadA(gettid(), "unheard");
    nvtxMarkA("mark");
    nvtxMarkW(L"mark é€😀");
    nvtxMarkEx(named("mark ex"));
    printf("%d\n", nvtxRangePushA("push"));
    printf("%d\n", nvtxRangePushW(L"push w"));
    printf("%d\n", nvtxRangePushEx(described(NVTX_MESSAGE_TYPE_UNICODE, L"push ex")));
    printf("%d\n", nvtxRangePop());
    nvtxRangeId_t first = nvtxRangeStartA("start");
    nvtxRangeEnd(nvtxRangeStartW(L"start w"));
    nvtxRangeEnd(nvtxRangeStartEx(named("start ex")));
    nvtxRangeEnd(first);
}

static void domains(void)
{
    char text[] = "solver";
    nvtxDomainHandle_t solver = nvtxDomainCreateA(text), mesh = nvtxDomainCreateW(L"mesh");
    strcpy(text, "step");
    nvtxStringHandle_t step = nvtxDomainRegisterStringA(solver, text);
    strcpy(text, "gone");
    nvtxStringHandle_t wide = nvtxDomainRegisterStringW(mesh, L"refine");
    nvtxDomainRangePushEx(solver, described(NVTX_MESSAGE_TYPE_REGISTERED, step));
    nvtxDomainMarkEx(mesh, described(NVTX_MESSAGE_TYPE_REGISTERED, wide));
    nvtxDomainRangeEnd(mesh, nvtxDomainRangeStartEx(mesh, named("load")));
    nvtxDomainRangePop(solver);
    nvtxDomainDestroy(solver);
}

static void wild(void)
{
    size_t page = getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + page, page, PROT_NONE);
    void *const addresses[] = {NULL, (void *)8, (void *)-1, pages + page};
    for (size_t i = 0; i < sizeof addresses / sizeof addresses[0]; i++) {
        void *address = addresses[i];
        nvtxMarkA(address);
        nvtxMarkW(address);
        nvtxMarkEx(address);
        for (int type = 0; type < 5; type++)
            nvtxDomainMarkEx(address, described(type, address));
        nvtxDomainRegisterStringA(nvtxDomainCreateA(address), address);
        nvtxDomainRegisterStringW(nvtxDomainCreateW(address), address);
    }
    nvtxMarkA(memset(pages + page - 4, 'x', 4));
}

static void forked(void)
{
    nvtxDomainHandle_t before = nvtxDomainCreateA("before");
    nvtxRangePushA("parent");
    if (fork() == 0) {
        nvtxRangePop();
        nvtxDomainMarkEx(before, named("child"));
        nvtxDomainMarkEx(nvtxDomainCreateA("after"), named("child"));
        exit(0);
    }
    wait(NULL);
    nvtxRangePop();
}

void library_pop(void)
{
    nvtxMarkA("library");
    nvtxRangePop();
}

static void two_copies(const char *library)
{
    nvtxRangePushA("program");
    void *handle = dlopen(library, RTLD_NOW);
    ((void (*)(void))dlsym(handle, "library_pop"))();
    dlclose(handle);
    nvtxMarkA("program");
}

static void steps(long count)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "step %ld", i);
        nvtxRangePushA(name);
        nvtxRangePop();
    }
}

static void around_a_call(void)
{
    cl_uint count;
    nvtxRangePushA("look");
    clGetPlatformIDs(0, NULL, &count);
    nvtxRangePop();
}

int main(int count, char **words)
{
    const char *scenario = count > 1 ? words[1] : "";
    if (strcmp(scenario, "forms") == 0)
        forms();
    else if (strcmp(scenario, "domains") == 0)
        domains();
    else if (strcmp(scenario, "wild") == 0)
        wild();
    else if (strcmp(scenario, "fork") == 0)
        forked();
    else if (strcmp(scenario, "two-copies") == 0)
        two_copies(words[2]);
    else if (strcmp(scenario, "steps") == 0)
        steps(strtol(words[2], NULL, 10));
    else if (strcmp(scenario, "call") == 0)
        around_a_call();
    else
        return 2;
    return 0;
}
