/* Packs its standard input, for the fuzzer: damage inside a block must pass the block's checksum. */
#include <unistd.h>

#include "format/pack.h"

int main(void)
{
    return !segment_pack(STDIN_FILENO, STDOUT_FILENO);
}
