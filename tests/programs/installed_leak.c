/* One leak, for an installed xputrace to find. */
#include "opencl_setup.h"

int main(void)
{
    struct setup setup = setup_open();
    clCreateBuffer(setup.context, 0, 4096, NULL, NULL); // line: leak
    setup_close(&setup);
    return 0;
}
