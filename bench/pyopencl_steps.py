"""A Python program of many short kernels, each of which makes a new array."""

import pyopencl  # type: ignore[import]
import pyopencl.array  # type: ignore[import]

queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
numbers = pyopencl.array.zeros(queue, 1 << 16, "float32")
for _ in range(200):
    for _ in range(100):
        numbers = numbers + 1
    pyopencl.array.sum(numbers).get()
