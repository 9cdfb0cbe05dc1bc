# The programs of the GPU tests. gpu_support.py runs this, and says where OUTPUT is.
NVCC ?= $(firstword $(wildcard $(addsuffix /nvcc,$(subst :, ,$(PATH)))) /usr/local/cuda/bin/nvcc)
CUDA_HOME ?= $(abspath $(realpath $(NVCC))/../..)
# The host's code is not optimised, so that each call has a line of its own.
nvcc = $(NVCC) -g -arch=$(or $(CUDA_ARCH),native) -Xcompiler -Wall,-Wextra
folders = $(addprefix $(CUDA_HOME)/,lib64 lib extras/CUPTI/lib64)
toolkit = $(foreach folder,$(wildcard $(folders)),-L$(folder) -Xlinker -rpath=$(folder))

programs = faults faults.lines workloads cublas driver_linked driver_opened kernel_counter.so
all: $(addprefix $(OUTPUT)/,$(programs))

$(OUTPUT)/%.o: %.cu faults.cuh require.h
	$(nvcc) $(flags) -c $< -o $@

$(OUTPUT)/faults_per_thread.o: flags = --default-stream per-thread

$(OUTPUT)/faults: $(patsubst %.cu,$(OUTPUT)/%.o,$(wildcard faults*.cu))
	$(nvcc) $^ -Xlinker --export-dynamic -o $@

# Offset, file and line: what it takes to read a recording's stacks where the program is absent.
$(OUTPUT)/faults.lines: $(OUTPUT)/faults
	readelf --wide --debug-dump=decodedline $< | \
	    awk '$$1 ~ /^faults_.*\.cu$$/ && $$3 ~ /^0x/ { print $$3, $$1, $$2 }' >$@

$(OUTPUT)/workloads: workloads.cu require.h
	$(nvcc) $< -o $@

$(OUTPUT)/cublas: cublas.cu require.h
	$(nvcc) $< $(toolkit) -lcublas -o $@

$(OUTPUT)/driver_linked: driver.cu require.h
	$(nvcc) -DLINKED --cudart none -x c++ $< -lcuda -o $@

$(OUTPUT)/driver_opened: driver.cu require.h
	$(nvcc) --cudart none -x c++ $< -o $@

$(OUTPUT)/kernel_counter.so: kernel_counter.cu
	$(nvcc) --cudart none -x c++ --shared -Xcompiler -fPIC -I$(CUDA_HOME)/extras/CUPTI/include $< \
	    $(toolkit) -lcupti -o $@
