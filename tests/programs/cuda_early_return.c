/* A copy from pageable memory that seems to block, and a stream that does not follow it. */
#include "cuda_setup.h"

void upload_then_use(void)
{
    static char pageable[SIZE];
    cuMemcpyHtoD(buffer, pageable, SIZE);
    cuMemsetD8Async(buffer, 0, SIZE, stream);
}
