/* main() of the programs that are made of scenarios. Whoever includes this defines set_up and
 * tear_down.
 *
 * `PROGRAM SCENARIO faulty|correct|clean` runs one exported function. One that takes `bool faulty`
 * has a faulty and a correct form; one that takes nothing is a correct program that resembles a
 * fault. tests/test_rules.py reads what `check` must find from the comments in each. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) require((condition), #condition)

static void set_up(void);
static void tear_down(void);

static inline void require(bool holds, const char *condition)
{
    if (holds)
        return;
    fprintf(stderr, "the scenario needs %s\n", condition);
    exit(3);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    void *scenario = dlsym(RTLD_DEFAULT, argv[1]);
    REQUIRE(scenario);
    /* What a scenario printed must outlive its kill. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    set_up();
    if (strcmp(argv[2], "clean") == 0)
        ((void (*)(void))scenario)();
    else
        ((void (*)(bool))scenario)(strcmp(argv[2], "faulty") == 0);
    tear_down();
    return 0;
}
