/* Whose code a frame is, by the shipped list and by the user's patterns. */
#include "symbols/frame_filter.h"

#include <string.h>

#include "base/memory.h"
#include "unit.h"

struct example {
    enum frame_owner owner;
    const char *module_path, *function, *file;
};

static void check(struct frame_filter *filter, const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        struct frame frame = {.function = example->function,
                              .file = example->file,
                              .module_path = example->module_path,
                              .module = basename(example->module_path)};
        enum frame_owner owner = frame_filter_owner(filter, &frame);
        if (owner != example->owner)
            fail_msg("example %td: owner %d, not %d", example - examples, owner, example->owner);
    }
    frame_filter_free(filter);
}

static void knows_other_peoples_code(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {FRAME_SYSTEM, "/lib/libc.so.6", "qsort", NULL},
        {FRAME_SYSTEM, "/lib/libpthread-2.28.so", NULL, NULL},
        {FRAME_SYSTEM, "/lib/libstdc++.so.6", "std::thread::join", NULL},
        {FRAME_SYSTEM, "/lib/libOpenCL.so.1", "clFinish", NULL},
        {FRAME_SYSTEM, "/lib/libxputrace-opencl.so", "record", "/src/hook.c"},
        {FRAME_SYSTEM, "/app", "_start", NULL},
        {FRAME_RUNTIME, "/lib/libsycl.so.8", "std::function<void ()>::operator()", NULL},
        {FRAME_RUNTIME, "/lib/libur_adapter_opencl.so.0", NULL, NULL},
        {FRAME_RUNTIME, "/lib/libpocl.so.2", NULL, NULL},
        {FRAME_FRONT, "/lib/site-packages/nvidia/libcudart.so.12", NULL, NULL},
        {FRAME_FRONT, "/app", "cudaMallocManaged", NULL},
        {FRAME_WRAPPER, "/app", "sycl::_V1::queue::submit<main::$_0>", NULL},
        {FRAME_WRAPPER, "/app", "submit", "/opt/include/sycl/queue.hpp"},
        {FRAME_WRAPPER, "/app", "cl::copy<int*>", "/usr/include/CL/opencl.hpp"},
        {FRAME_WRAPPER, "/app", "cl::Buffer::Buffer", NULL},
        {FRAME_WRAPPER, "/app", "std::invoke<F>", "/usr/include/c++/12/functional"},
        {FRAME_WRAPPER, "/app", "std::invoke<F>", NULL},
        {FRAME_WRAPPER, "/app", "Kokkos::parallel_for<F>", NULL},
        {FRAME_POOL, "/lib/libcublas.so.12", NULL, NULL},
        {FRAME_WRAPPER, "/bin/python3.11", NULL, NULL},
        {FRAME_WRAPPER, "/lib/dist-packages/pyopencl/_cl.so", NULL, NULL},
    };
    check(frame_filter_new(), examples, COUNT_OF(examples));
}

static void leaves_lookalikes_to_the_user(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {FRAME_USER, "/me/sycl/app", "main", "/me/sycl/queue.hpp"},
        {FRAME_USER, "/app", "step", "/me/include/sycl/stencil.hpp"},
        {FRAME_USER, "/me/kokkos-app/app", "main", "/me/kokkos-app/Kokkos_demo.cpp"},
        {FRAME_USER, "/libsycl_app.so", NULL, NULL},
        {FRAME_USER, "/libcuda_kernels.so", NULL, NULL},
        {FRAME_USER, "/libOpenCLHelpers.so", NULL, NULL},
        {FRAME_USER, "/python_demo", NULL, NULL},
        {FRAME_USER, "/python3_demo", NULL, NULL},
        {FRAME_USER, "/app", "foo<sycl::_V1::queue>", NULL},
        {FRAME_USER, "/app", "main::{lambda}", NULL},
        {FRAME_USER, "/app", "cudaCheck", NULL},
        {FRAME_USER, "/app", "cudaMallocOrDie", "/me/app.cu"},
        {FRAME_USER, "/app", "std::hash<Grid>::operator()", "/me/grid.hpp"},
    };
    check(frame_filter_new(), examples, COUNT_OF(examples));
}

static void follows_the_users_patterns(void **state)
{
    (void)state;
    static const struct example examples[] = {
        {FRAME_WRAPPER, "/app", "util::allocate", NULL},
        {FRAME_WRAPPER, "/app", "f", "/me/helpers.h"},
        {FRAME_WRAPPER, "/app", "f", "/me/vendor/a.c"},
        {FRAME_WRAPPER, "/me/vendor/liba.so", NULL, NULL},
        {FRAME_RUNTIME, "/me/vendor/libsycl.so.8", NULL, NULL},
        {FRAME_USER, "/app", "util::mine", NULL},
        {FRAME_USER, "/lib/libclblast.so.1", NULL, NULL},
    };
    struct frame_filter *filter = frame_filter_new();
    frame_filter_own(filter, "*::mine");
    frame_filter_own(filter, "libclblast*");
    frame_filter_skip(filter, "util::*");
    frame_filter_skip(filter, "helpers.h");
    frame_filter_skip(filter, "*/vendor/*");
    check(filter, examples, COUNT_OF(examples));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_other_peoples_code),
        cmocka_unit_test(leaves_lookalikes_to_the_user),
        cmocka_unit_test(follows_the_users_patterns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
