/* Modules, libraries, launches, and graphs of kernels. For one thread, except for launches. */
#include "driver.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MODULE_LIMIT = 8, KERNEL_LIMIT = 16, PARAMETER_LIMIT = 8, NODE_LIMIT = 16 };

/* A CUkernel is one of these too, which answers other questions. */
struct CUfunc_st {
    char name[64];
    bool is_of_library;
    size_t count, offsets[PARAMETER_LIMIT], sizes[PARAMETER_LIMIT];
};

/* The first free one is taken, so the handles of unloaded kernels come back. */
static struct CUmod_st {
    size_t count;
    struct CUfunc_st kernels[KERNEL_LIMIT];
} modules[MODULE_LIMIT];

struct CUgraph_st {
    size_t count;
    struct CUgraphNode_st {
        CUfunction kernel;
        unsigned blocks;
    } nodes[NODE_LIMIT];
};

/* Returns the end of the line. */
static const char *read_kernel(CUfunction kernel, const char *line)
{
    int length = 0;
    sscanf(line, "%63s%n", kernel->name, &length);
    char *rest = (char *)line + length;
    for (size_t end = 0; *rest == ' '; kernel->count++) {
        size_t size = strtoul(rest, &rest, 10), alignment = size % 8 ? size % 4 ? 1 : 4 : 8;
        end = (end + alignment - 1) / alignment * alignment + size;
        kernel->offsets[kernel->count] = end - size;
        kernel->sizes[kernel->count] = size;
    }
    return rest;
}

static CUresult load(CUmodule *loaded, const char *image, bool is_library)
{
    CUmodule module = modules;
    while (module < modules + MODULE_LIMIT && module->count)
        module++;
    if (module == modules + MODULE_LIMIT)
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (; *image; image++) {
        module->kernels[module->count] = (struct CUfunc_st){.is_of_library = is_library};
        image = read_kernel(&module->kernels[module->count++], image);
    }
    *loaded = module;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    NEEDS_CONTEXT();
    return load(module, image, false);
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jitOptions,
                           void **jitOptionsValues, unsigned numJitOptions,
                           CUlibraryOption *libraryOptions, void **libraryOptionValues,
                           unsigned numLibraryOptions)
{
    (void)jitOptions, (void)jitOptionsValues, (void)libraryOptions, (void)libraryOptionValues;
    return numJitOptions || numLibraryOptions ? CUDA_ERROR_NOT_SUPPORTED
                                              : load((CUmodule *)library, code, true);
}

CUresult cuModuleUnload(CUmodule hmod)
{
    NEEDS_CONTEXT();
    memset(hmod, 0, sizeof *hmod);
    return CUDA_SUCCESS;
}

CUresult cuLibraryUnload(CUlibrary library)
{
    return cuModuleUnload((CUmodule)library);
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    for (*hfunc = hmod->kernels; *hfunc < hmod->kernels + hmod->count; ++*hfunc)
        if (strcmp((*hfunc)->name, name) == 0)
            return CUDA_SUCCESS;
    *hfunc = NULL;
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name)
{
    return cuModuleGetFunction((CUfunction *)pKernel, (CUmodule)library, name);
}

static bool is_kernel(CUfunction kernel)
{
    return (size_t)((char *)kernel - (char *)modules) < sizeof modules && kernel->name[0];
}

static CUresult get_name(const char **name, CUfunction kernel, bool is_of_library)
{
    if (!is_kernel(kernel) || kernel->is_of_library != is_of_library)
        return CUDA_ERROR_INVALID_HANDLE;
    *name = kernel->name;
    return CUDA_SUCCESS;
}

static CUresult get_parameter(CUfunction kernel, size_t index, size_t *offset, size_t *size,
                              bool is_of_library)
{
    if (!is_kernel(kernel) || kernel->is_of_library != is_of_library)
        return CUDA_ERROR_INVALID_HANDLE;
    if (index >= kernel->count) {
        errno = ERANGE;
        return CUDA_ERROR_INVALID_VALUE;
    }
    *offset = kernel->offsets[index];
    *size = kernel->sizes[index];
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction hfunc)
{
    return get_name(name, hfunc, false);
}

CUresult cuKernelGetName(const char **name, CUkernel hfunc)
{
    return get_name(name, (CUfunction)hfunc, true);
}

CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                            size_t *paramSize)
{
    return get_parameter(func, paramIndex, paramOffset, paramSize, false);
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t paramIndex, size_t *paramOffset,
                              size_t *paramSize)
{
    return get_parameter((CUfunction)kernel, paramIndex, paramOffset, paramSize, true);
}

/* An empty grid is refused before any parameter is read. */
static CUresult launch(struct work work, CUfunction kernel)
{
    NEEDS_CONTEXT();
    if (!is_kernel(kernel))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!work.size)
        return CUDA_ERROR_INVALID_VALUE;
    work.kernel = kernel->name;
    work_run(work);
    if (strcmp(kernel->name, "fault") == 0)
        testDriverFail(CUDA_ERROR_ILLEGAL_ADDRESS);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    echo("%u %u %u %u %u %u %u %p %d %d errno=%d", gridDimX, gridDimY, gridDimZ, blockDimX,
         blockDimY, blockDimZ, sharedMemBytes, (void *)hStream, !!kernelParams, !!extra, errno);
    CUresult status = launch((struct work){__func__, .size = gridDimX}, f);
    errno = EDOM;
    return status;
}

CUresult cuLaunchKernel_ptsz(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                             unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                             unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                             void **extra)
{
    return cuLaunchKernel(f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ,
                          sharedMemBytes, hStream, kernelParams, extra);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
                          void **extra)
{
    (void)kernelParams, (void)extra;
    return is_kernel(f) ? launch((struct work){__func__, .size = config->gridDimX}, f)
                        : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuGraphCreate(CUgraph *phGraph, unsigned flags)
{
    (void)flags;
    return (*phGraph = calloc(1, sizeof **phGraph)) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult add_node(CUgraphNode *node, CUgraph graph, struct CUgraphNode_st content)
{
    if (!is_kernel(content.kernel) || !content.blocks || graph->count == NODE_LIMIT)
        return CUDA_ERROR_INVALID_VALUE;
    *node = &graph->nodes[graph->count++];
    **node = content;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS *nodeParams)
{
    (void)dependencies, (void)numDependencies;
    if (!hGraph)
        return CUDA_ERROR_INVALID_VALUE;
    CUfunction kernel = nodeParams->func ? nodeParams->func : (CUfunction)nodeParams->kern;
    return add_node(phGraphNode, hGraph, (struct CUgraphNode_st){kernel, nodeParams->gridDimX});
}

CUresult cuGraphAddNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                        const CUgraphEdgeData *dependencyData, size_t numDependencies,
                        CUgraphNodeParams *nodeParams)
{
    (void)dependencies, (void)dependencyData, (void)numDependencies;
    if (!hGraph || nodeParams->type != CU_GRAPH_NODE_TYPE_KERNEL)
        return CUDA_ERROR_INVALID_VALUE;
    return add_node(phGraphNode, hGraph,
                    (struct CUgraphNode_st){nodeParams->kernel.func, nodeParams->kernel.gridDimX});
}

CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
    CUresult status = cuGraphCreate((CUgraph *)phGraphExec, flags);
    if (!status)
        *(CUgraph)*phGraphExec = *hGraph;
    return status;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    (void)hStream;
    CUgraph graph = (CUgraph)hGraphExec;
    CUresult status = CUDA_SUCCESS;
    for (size_t i = 0; !status && i < graph->count; i++)
        status =
            launch((struct work){__func__, .size = graph->nodes[i].blocks, .continues_call = i},
                   graph->nodes[i].kernel);
    return status;
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    free(hGraph);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    return cuGraphDestroy((CUgraph)hGraphExec);
}
