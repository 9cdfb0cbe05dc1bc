"""A Python program of many short kernels, each of which makes a new array."""

import numpy  # type: ignore[import]
import pyopencl  # type: ignore[import]
import pyopencl.array  # type: ignore[import]

queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
numbers = pyopencl.array.to_device(queue, numpy.arange(1 << 16, dtype=numpy.float32))
for _ in range(200):
    for _ in range(100):
        numbers = numbers + 1
    pyopencl.array.sum(numbers).get()
