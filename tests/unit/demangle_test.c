/* Linkage names, demangled in full and shortened. */
#include "symbols/demangle.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "symbols/function_name.h"
#include "unit.h"

static void check(char *actual, const char *expected)
{
    assert_string_equal(actual, expected);
    free(actual);
}

static void demangles_kernel_names(void **state)
{
    (void)state;
    check(demangle("_Z5saxpyifPfS_"), "saxpy(int, float, float*, float*)");
    check(demangle("_ZTSN7physics4StepIfEE"), "physics::Step<float>");
    check(demangle("f"), "f");
    check(demangle("_Z9broken"), "_Z9broken");
    check(demangle(""), "");
}

static void demangles_a_huge_and_deep_name(void **state)
{
    (void)state;
    enum { DEPTH = 512 * 1024 / 4 };
    char *name = memory_zeroed(4 * DEPTH + sizeof "_ZTSi", 1);
    char *end = stpcpy(name, "_ZTS");
    for (int i = 0; i < DEPTH; i++)
        end = stpcpy(end, "1AI");
    memset(stpcpy(end, "i"), 'E', DEPTH);
    char *text = demangle(name);
    assert_memory_equal(text, "A<A<A<", 6);
    assert_non_null(strstr(text, "A<int>"));
    free(text);
    free(name);
}

static void shortens_function_names(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"main", "main"},
        {"step.constprop.0", "step"},
        {"qsort@@GLIBC_2.2.5", "qsort"},
        {".omp_outlined.", ".omp_outlined."},
        {"_ZNK4Grid4stepEi.cold", "Grid::step"},
        {"_Z4stepIfEPKT_S0_", "step<float>"},
        {"_Z4nameB5cxx11v", "name"},
        {"_ZN4GridD2Ev", "Grid::~Grid"},
        {"_ZN12_GLOBAL__N_14stepEv", "(anonymous namespace)::step"},
        {"_ZN4GridclEi", "Grid::operator()"},
        {"_ZN4GridlsIiEEvT_", "Grid::operator<<<int>"},
        {"_ZN4GridltIiEEbT_", "Grid::operator<<int>"},
        {"_ZNK4GridcvmEv", "Grid::operator unsigned long"},
        {"_Znam", "operator new[]"},
        {"_Z9operatorsv", "operators"},
        {"_Z4pickIiEPFviEv", "pick<int>"},
        {"_Z4pickILi1EEN2IfIXltT_Li4EEE4typeEv", "pick<1>"},
        {"_Z3runIFviEEvv", "run<void (int)>"},
        {"_ZZNK4Grid4stepEiENKUlvE0_clEv", "Grid::step::{lambda}"},
        {"_ZZZ4mainENK3$_0clEiENKUlvE_clEv", "main::{lambda}::{lambda}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check(function_name_from_symbol(cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(demangles_kernel_names),
        cmocka_unit_test(demangles_a_huge_and_deep_name),
        cmocka_unit_test(shortens_function_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
