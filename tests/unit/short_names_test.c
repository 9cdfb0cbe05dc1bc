/* Names as the demangler gives them for real kernels. */
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "text/short_names.h"

#define ELEMENTWISE(operation)                                                                   \
    "void at::native::elementwise_kernel<128, 2, at::native::gpu_kernel_impl_nocast<at::native"  \
    "::BinaryFunctor<float, float, float, at::native::binary_internal::" operation "<float> > >" \
    "(at::TensorIteratorBase&)::{lambda(int)#1}>(int, float*)"

static void drops_what_says_least(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"saxpy", "saxpy"},
        {"kernels::scale<int>", "kernels::scale<int>"},
        {"saxpy(float*, float const*, int)", "saxpy"},
        {"void (anonymous namespace)::reduce<float, 256>(float*)", "reduce<float, 256>"},
        {"main::'lambda'(sycl::_V1::handler&)::operator()(sycl::_V1::handler&) const::'lambda'()",
         "main::'lambda'::'lambda'"},
        {ELEMENTWISE("MulFunctor"),
         "elementwise_kernel<128, 2, gpu_kernel_impl_nocast<>::{lambda..."},
        {"sycl::_V1::detail::RoundedRangeKernel<sycl::_V1::item<1, true>, 1, auto step(float)::"
         "'lambda'(auto&)::operator()<sycl::_V1::handler>(auto&) "
         "const::'lambda'(sycl::_V1::id<1>)>",
         "step::'lambda'::'lambda'"},
        {"Foo::operator bool() const::{lambda()#1}", "operator bool::{lambda#1}"},
        {"sycl::_V1::detail::__pf_kernel_wrapper<Triad<float> >", "Triad<float>"},
        {"sycl::_V1::detail::__pf_kernel_wrapper<", "sycl::_V1::detail::__pf_kernel_wrapper<"},
        {"auto std::enable_if<true, void>::type sum<float>(int)::'lambda'()",
         "sum<float>::'lambda'"},
        {"(", "("},
        {"f(<", "f"},
        {"", ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        char *shortened = short_name(cases[i][0]);
        assert_string_equal(shortened, cases[i][1]);
        free(shortened);
    }
}

static void tells_names_apart(void **state)
{
    (void)state;
    const char *const names[] = {ELEMENTWISE("MulFunctor"),
                                 ELEMENTWISE("DivFunctor"),
                                 "f(int)",
                                 "f(float)",
                                 "g(int*)",
                                 "g(int&)",
                                 "g(int**)",
                                 "g #1",
                                 "f"};
    enum { COUNT = sizeof names / sizeof names[0] };
    char *shortened[COUNT];
    short_names(names, COUNT, shortened);
    assert_non_null(strstr(shortened[0], " [MulFunctor]"));
    assert_string_equal(shortened[2], "f [int]");
    for (size_t i = 0; i < COUNT; i++)
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(shortened[i], shortened[j]);
    for (size_t i = 0; i < COUNT; i++)
        free(shortened[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(drops_what_says_least),
                                       cmocka_unit_test(tells_names_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
