"""What the tests of sycl-trace and sycl-sanitize share. The builds are those of other tests."""

import re

from support import compile_sycl

SPLIT = "-fsycl-device-code-split=per_kernel"


def workload(name):
    return compile_sycl("sycl_workloads.cpp", SPLIT), name


def tour(name):
    return compile_sycl("sycl_tour.cpp", "-rdynamic", SPLIT), name


def fault(name, form="faulty"):
    flags = ("-g", "-O0", "-Wall", "-Wextra", "-Werror", "-rdynamic", "-lOpenCL")
    return compile_sycl("faults_sycl.cpp", *flags), name, form


def normalised(text):
    """Without addresses, also those in decimal, timestamps, and the ids of threads and tasks."""
    text = re.sub("0x[0-9a-f]+", "0x#", text)
    text = re.sub(r"(TID |instanceID=|(Timestamp|Native\w+) = 0x# \()\d+", r"\1#", text)
    return re.sub(r"(_(ptr|handle|object|device|context) : )[1-9]\d*", r"\1#", text)
