#include "recorder/python/layout.h"

#include <stddef.h>

// clang-format off
static const struct python_layout layouts[] = {
    {9,  false, {24, 0}, {32, 24, 104, 0,  0},  {104, 112, 40, 120, 0,   0,   0,   0},   16, {2, 48, 72}},
    {10, false, {24, 0}, {32, 24, 96,  0,  0},  {104, 112, 40, 120, 0,   0,   0,   0},   16, {2, 48, 72}},
    {11, false, {56, 8}, {32, 48, 56,  68, 0},  {112, 120, 72, 136, 184, 168, 0,   0},   16, {2, 48, 72}},
    {12, false, {56, 0}, {0,  8,  56,  70, 0},  {112, 120, 68, 136, 192, 176, 92,  0},   16, {2, 40, 56}},
    {13, false, {72, 0}, {0,  8,  56,  70, 0},  {112, 120, 68, 136, 200, 184, 92,  0},   16, {2, 40, 56}},
    {13, true,  {72, 0}, {0,  8,  56,  70, 0},  {128, 136, 84, 152, 216, 200, 108, 0},   32, {2, 56, 72}},
    {14, false, {72, 0}, {0,  8,  56,  74, 0},  {112, 120, 68, 136, 208, 192, 92,  0},   16, {2, 40, 56}},
    {14, true,  {72, 0}, {0,  8,  56,  78, 72}, {128, 136, 84, 152, 232, 208, 108, 224}, 32, {8, 56, 72}},
};
// clang-format on

const struct python_layout *python_layout_find(unsigned minor, bool is_free_threaded)
{
    for (size_t i = 0; i < sizeof layouts / sizeof layouts[0]; i++)
        if (layouts[i].minor == minor && layouts[i].is_free_threaded == is_free_threaded)
            return &layouts[i];
    return NULL;
}
