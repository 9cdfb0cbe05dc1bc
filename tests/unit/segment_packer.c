/* Packs its standard input, so that the fuzzer's damage passes a block's checksum. */
#include <unistd.h>

#include "format/pack.h"

int main(void)
{
    return !segment_pack(STDIN_FILENO, STDOUT_FILENO);
}
