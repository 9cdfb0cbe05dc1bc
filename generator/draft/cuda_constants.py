"""CUDA's enums, and the flags that its header has only as macros."""

import re

from .compiler import Source
from .description import Declaration, value_line
from .header import Header

# Most sets of bits say so in their names, and so do a few lists of choices.
BITS = (
    r"(?i)\w+flags|CUmemAllocationHandleType|CUatomicOperationCapability|"
    r"CUflushGPUDirectRDMAWritesOptions|CUmemDecompressAlgorithm"
)
CHOICES = (
    r"\w+Granularity_flags|CUmemAccess_flags|CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS|"
    r"CUstream(WaitValue|MemoryBarrier|UpdateCaptureDependencies)_flags|CUeglResourceLocationFlags"
)
# The value that only makes an enum 4 bytes wide.
WIDEST = 0x7FFFFFFF

# A name for each family of macros, the type of the members that hold it, and the macros.
MACRO_FLAGS = {
    "CUarray3D_flags": ("u32", r"CUDA_ARRAY3D_(?!2DARRAY)\w+"),
    "CUarraySparse_flags": ("u32", r"CU_ARRAY_SPARSE_PROPERTIES_\w+"),
    "CUexternalMemory_flags": ("u32", r"CUDA_EXTERNAL_MEMORY_DEDICATED"),
    "CUexternalSemaphore_flags": ("u32", r"CUDA_EXTERNAL_SEMAPHORE_\w+_MEMSYNC"),
    "CUgraphConditional_flags": ("u32", r"CU_GRAPH_COND_\w+"),
    "CUmemCreateUsage_flags": ("u16", r"CU_MEM_CREATE_USAGE_\w+"),
    "CUmemHostAlloc_flags": ("u32", r"CU_MEMHOSTALLOC_\w+"),
    "CUmemHostRegister_flags": ("u32", r"CU_MEMHOSTREGISTER_\w+"),
    "CUmemPoolUsage_flags": ("u16", r"CU_MEM_POOL_CREATE_USAGE_\w+"),
    "CUmultiDeviceLaunch_flags": ("u32", r"CUDA_COOPERATIVE_LAUNCH_MULTI_DEVICE_\w+"),
    "CUnvSciSync_flags": ("u32", r"CUDA_NVSCISYNC_ATTR_\w+"),
    "CUtexture_flags": ("u32", r"CU_TRSF_\w+"),
}
# Enums that are passed in an integer of another size get a twin of that size, such as `NAME_u64`.
RESIZED = {
    "CUdriverProcAddress_flags": "u64",
    "CUgraphDependencyType": "u8",
    "CUgraphInstantiate_flags": "u64",
    "CUmemAccess_flags": "u64",
    "CUmemAllocationCompType": "u8",
    "CUmemAllocationHandleType": "u64",
    "CUmemRangeFlags": "u64",
}


def declare(kind: str, name: str, base: str, numbers: dict[str, int]) -> Declaration:
    lines = [value_line(kind, constant, number) for constant, number in numbers.items()]
    return Declaration(kind, name, (base,), lines)


def enum_types(header: Header, name: str) -> list[Declaration]:
    kind = "flags" if re.fullmatch(BITS, name) and not re.fullmatch(CHOICES, name) else "enum"
    numbers = {
        each.name: header.numbers[each.name]
        for each in header.enums[name]
        if header.numbers[each.name] != WIDEST and not re.fullmatch(r"CU_CTX_\w+_MASK", each.name)
    }
    types = [declare(kind, name, "i32" if min(numbers.values()) < 0 else "u32", numbers)]
    if name in RESIZED:
        types.append(declare(kind, f"{name}_{RESIZED[name]}", RESIZED[name], numbers))
    return types


def macro_flags(source: Source) -> list[Declaration]:
    macros = sorted(source.macros())
    families = {
        name: [macro for macro in macros if re.fullmatch(pattern, macro)]
        for name, (_, pattern) in MACRO_FLAGS.items()
    }
    numbers = source.evaluate([macro for family in families.values() for macro in family])
    types = []
    for name, family in families.items():
        values = {macro: numbers[macro] for macro in sorted(family, key=numbers.__getitem__)}
        types.append(declare("flags", name, MACRO_FLAGS[name][0], values))
    return types


def constant_types(header: Header, source: Source) -> list[Declaration]:
    enums = [each for name in header.enums for each in enum_types(header, name)]
    return enums + macro_flags(source)
