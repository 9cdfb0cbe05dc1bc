"""Writes .atp traces in the layout of RCP's own writer, for the calls that a test gives."""

from pathlib import Path

DEVICE, CONTEXT, QUEUE = "0x7f0000000100", "0x7f0000000200", "0x7f0000000300"
PROGRAM, KERNEL, BUFFER = "0x7f0000000400", "0x7f0000000500", "0x7f00a0000600"
EVENT, HOST = "0x7f0000000700", "0x550000001000"
START, STEP, LENGTH = 900_000_000_000, 1_000_000, 800_000
COMMANDS = {"clEnqueueNDRangeKernel": (4592, "NDRANGE_KERNEL")}


class Trace:
    """Each call begins one STEP after the last of any thread, and takes LENGTH."""

    def __init__(self, device="gfx900", header=()):
        self.device, self.header, self.threads, self.count = device, header, {}, 0

    def add(self, line, tid=100, work=None, tail="", queue=QUEUE, offset=0):
        """`work` is the time on the device, whose clock is ahead by `offset`."""
        name = line.split(" (")[0].split()[-1]
        begin = START + self.count * STEP
        self.count += 1
        times = f"{7:<5}{name:<45}{begin:<21}{begin + LENGTH:<21}"
        if work is not None:
            number, command = COMMANDS.get(name, (4596, "WRITE_BUFFER"))
            queued = begin + offset + 1000
            times += f"{number:<8}{'CL_COMMAND_' + command:<40}"
            times += "".join(f"{queued + time:<21}" for time in (0, 500, 1000, 1000 + work))
            times += f"{0:<10}{queue:<25}{0:<10}{CONTEXT:<25}{self.device:<30}{tail}"
        self.threads.setdefault(tid, []).append((line, times))
        return self

    def ok(self, name, *arguments, **options):
        return self.add(f"CL_SUCCESS = {name} ( {';'.join(map(str, arguments))} )", **options)

    def make(self, handle, name, *arguments, **options):
        text = ";".join(map(str, (*arguments, "[CL_SUCCESS]")))
        return self.add(f"{handle} = {name} ( {text} )", **options)

    def begin(self, flags="CL_MEM_READ_WRITE", options='"-I ."'):
        self.ok("clGetDeviceIDs", "0x10", "CL_DEVICE_TYPE_GPU", 1, f"[{DEVICE}]", "NULL")
        self.make(CONTEXT, "clCreateContext", "NULL", 1, f"[{DEVICE}]", "NULL", "NULL")
        self.make(QUEUE, "clCreateCommandQueueWithProperties", CONTEXT, DEVICE, "NULL")
        self.make(PROGRAM, "clCreateProgramWithSource", CONTEXT, 1, "0x7ffc10", "NULL")
        self.ok("clBuildProgram", PROGRAM, 0, "NULL", options, "NULL", "NULL")
        self.make(KERNEL, "clCreateKernel", PROGRAM, '"scale"')
        self.make(BUFFER, "clCreateBuffer", CONTEXT, flags, 4096, "NULL")
        return self.ok("clSetKernelArg", KERNEL, 0, 8, "[0xa0000600]")

    def launch(self, items=65536, group=None, event="NULL", queue=QUEUE, work=5000, **options):
        local = f"[{group}]" if group else "NULL"
        tail = f"{KERNEL:<25}scale      {{{items}}}     {{{group or 'NULL'}}}        "
        arguments = (queue, KERNEL, 1, "NULL", f"[{items}]", local, 0, "NULL", event)
        return self.ok(
            "clEnqueueNDRangeKernel", *arguments, work=work, tail=tail, queue=queue, **options
        )

    def copy(self, way, size=4096, blocking="CL_TRUE", work=2000, queue=QUEUE, **options):
        arguments = (queue, BUFFER, blocking, 0, size, HOST, 0, "NULL", "NULL")
        return self.ok(
            f"clEnqueue{way}Buffer", *arguments, work=work, tail=size, queue=queue, **options
        )

    def end(self, keeps_buffer=False):
        if not keeps_buffer:
            self.ok("clReleaseMemObject", BUFFER)
        self.ok("clReleaseKernel", KERNEL).ok("clReleaseProgram", PROGRAM)
        return self.ok("clReleaseCommandQueue", QUEUE).ok("clReleaseContext", CONTEXT)

    def text(self, titles=("ocl API Trace Output", "ocl Timestamp Output")):
        lines = ["TraceFileVersion=3.2", "Application=/opt/app", *self.header]
        for column, title in enumerate(titles):
            lines.append(f"====={title}=====")
            for tid, records in self.threads.items():
                lines += [tid, len(records), *(record[column] for record in records)]
        return "".join(f"{line}\n" for line in lines)

    def save(self, name="trace.atp", **options):
        Path(name).write_text(self.text(**options), errors="surrogateescape")
        return name
