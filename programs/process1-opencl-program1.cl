kernel void slow(global uint *data) {
    for (uint i = 0; i < 10000000; i++) data[i & 1023] = data[i & 511] * 3 + i;
}
kernel void quick(global uint *data) { *data = 1; }
