"""Makes an OpenCL call that fails, from every kind of Python frame, through ctypes, which lets go
of the GIL. Prints Python's own traceback of each call, as a line of JSON."""

import asyncio
import ctypes
import json
import os
import runpy
import sys
import threading
import traceback

opencl = ctypes.CDLL("libOpenCL.so.1")
platform, device = ctypes.c_void_p(), ctypes.c_void_p()
opencl.clGetPlatformIDs(1, ctypes.byref(platform), None)
opencl.clGetDeviceIDs(platform, ctypes.c_uint64(0xFFFFFFFF), 1, ctypes.byref(device), None)
opencl.clCreateContext.restype = ctypes.c_void_p
context = ctypes.c_void_p(opencl.clCreateContext(None, 1, ctypes.byref(device), None, None, None))
EMPTY_BUFFER = (context, ctypes.c_uint64(0), ctypes.c_size_t(0), None, None)


def trace():
    frames = list(traceback.walk_stack(sys._getframe(1)))
    stack = [(f.f_code.co_filename, line, f.f_code.co_name) for f, line in frames]
    os.write(1, json.dumps(stack).encode() + b"\n")


def fail():
    return trace(), opencl.clCreateBuffer(*EMPTY_BUFFER)


def generator():
    yield
    yield fail()


def delegating():
    yield from generator()


async def coroutine():
    await asyncio.sleep(0)
    fail()


class Thing:
    def __init__(self, fails=False):
        if fails:
            fail()

    @property
    def größe(self):
        return fail()

    def _start(self):
        fail()


class Dying:
    def __del__(self):
        fail()


def recurse(depth):
    return recurse(depth - 1) if depth else fail()


def recurse_natively(depth):
    return list(map(recurse_natively, [depth - 1])) if depth else fail()


def kinds():
    fail()
    list(delegating())
    asyncio.run(coroutine())
    # Often enough for the interpreter to specialise the call.
    for turn in range(200):
        Thing(turn == 199)
    _ = Thing().größe
    Thing()._start()
    Dying()
    _ = [fail() for _ in range(1)]
    sorted(
        [1],
        key=lambda _: fail(),
    )
    try:
        raise ValueError
    except ValueError:
        fail()
    thread = threading.Thread(target=recurse, args=[2])
    thread.start()
    thread.join()
    recurse(100)
    recurse_natively(100)
    for name in ("/é.py", "/漢.py", "/😀.py"):
        exec(compile("fail()", name, "exec"))
    # Long steps in both columns of the table of lines, and one backwards.
    far = (
        "x = ["
        + "id(0), " * 300
        + "]"
        + "\n" * 5000
        + "id(\n"
        + "\n" * 300
        + "fail())\nfail(\n*[]\n)"
    )
    exec(compile(far, "/far.py", "exec"))
    # Each takes the addresses of the one before.
    for turn in range(20):
        exec(compile("\n" * (turn % 2) + "fail()", f"/made{turn // 2}.py", "exec"))
    if os.fork() == 0:
        fail()
        os._exit(0)
    os.wait()


def deep():
    sys.setrecursionlimit(5000)
    recurse(3000)


def moved():
    """Runs a file by a relative name, which leaves the folder before it calls."""
    runpy.run_path(sys.argv[2], {"fail": fail})


def called_back():
    library = ctypes.CDLL(sys.argv[2])
    library.fail_natively(context)
    library.call_back(ctypes.CFUNCTYPE(None)(lambda: fail() and None))
    library.fail_on_a_thread(context)


def ending():
    """Calls go on, from other threads and from a destructor, while the interpreter ends."""

    def spin(started, create=opencl.clCreateBuffer):
        while True:
            create(*EMPTY_BUFFER)
            started.set()

    class Last:
        def __del__(self, create=opencl.clCreateBuffer, arguments=EMPTY_BUFFER):
            create(*arguments)

    sys.last = Last()
    for _ in range(3):
        started = threading.Event()
        threading.Thread(target=spin, args=[started], daemon=True).start()
        started.wait()


def repeat():
    def descend(depth):
        if depth:
            return descend(depth - 1)
        for _ in range(int(sys.argv[2])):
            opencl.clCreateBuffer(*EMPTY_BUFFER)

    descend(30)


globals()[sys.argv[1]]()
if sys.argv[1] != "ending":
    opencl.clReleaseContext(context)
