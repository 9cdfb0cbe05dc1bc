/* Graphs, captured and built by hand. Their work runs when they are launched, and only then. */
#include "faults.cuh"

static void begin_capture()
{
    SUCCEED(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

static cudaGraph_t end_capture()
{
    cudaGraph_t graph;
    SUCCEED(cudaStreamEndCapture(stream, &graph));
    return graph;
}

/* What is instantiated outlives its graph. */
static cudaGraphExec_t instantiate(cudaGraph_t graph)
{
    cudaGraphExec_t executable;
    SUCCEED(cudaGraphInstantiate(&executable, graph));
    SUCCEED(cudaGraphDestroy(graph));
    return executable;
}

static void run(cudaGraph_t graph, int times)
{
    cudaGraphExec_t executable = instantiate(graph);
    while (times--)
        SUCCEED(cudaGraphLaunch(executable, stream));
    SUCCEED(cudaStreamSynchronize(stream));
    SUCCEED(cudaGraphExecDestroy(executable));
}

static cudaKernelNodeParams launch_of_modify(void **arguments)
{
    return {(void *)modify, dim3(1), dim3(1), 0, arguments, NULL};
}

SCENARIO capture_with_a_fork_and_a_join()
{
    begin_capture();
    cudaMemsetAsync(buffer, 0, SIZE, stream);
    follow(other_stream, stream);
    cudaMemcpyAsync(other_buffer, buffer, SIZE, ACROSS, other_stream);
    modify<<<1, 1, 0, other_stream>>>(other_buffer);
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, stream);
    follow(stream, other_stream);
    cudaMemcpyAsync(other_pinned, other_buffer, SIZE, DOWN, stream);
    run(end_capture(), 3);
    REQUIRE(pinned[0] == 0 && other_pinned[0] == 1);
}

SCENARIO captured_branches(bool faulty)
{
    begin_capture();
    follow(other_stream, stream);
    cudaMemsetAsync(buffer, 0, SIZE, stream); // related
    // finds: race
    cudaMemcpyAsync(pinned, faulty ? buffer : other_buffer, SIZE, DOWN, other_stream);
    follow(stream, other_stream);
    run(end_capture(), 1);
}

SCENARIO captured_work_that_is_never_launched()
{
    cudaMemsetAsync(buffer, 1, SIZE, other_stream);
    begin_capture();
    cudaMemsetAsync(buffer, 0, SIZE, stream);
    cudaGraphDestroy(end_capture());
}

SCENARIO graph_beside_another_stream(bool faulty)
{
    begin_capture();
    cudaMemsetAsync(buffer, 0, SIZE, stream);
    cudaGraphExec_t executable = instantiate(end_capture());
    cudaGraphLaunch(executable, faulty ? stream : other_stream);
    cudaMemcpyAsync(pinned, buffer, SIZE, DOWN, other_stream); // finds: race
    cudaGraphExecDestroy(executable);
}

SCENARIO graph_launched_after_a_free(bool faulty)
{
    char *block;
    cudaMalloc(&block, SIZE); // related: allocated
    begin_capture();
    ignore<<<1, 1, 0, stream>>>(faulty ? block : buffer);
    cudaGraphExec_t executable = instantiate(end_capture());
    cudaFree(block);                     // related: freed
    cudaGraphLaunch(executable, stream); // finds: use-after-free
    cudaGraphExecDestroy(executable);
}

SCENARIO node_given_new_parameters()
{
    char *target;
    cudaMalloc(&target, SIZE);
    void *arguments[] = {&target};
    cudaKernelNodeParams launch = launch_of_modify(arguments);
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t executable;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&node, graph, NULL, 0, &launch);
    cudaGraphInstantiate(&executable, graph);
    cudaFree(target);
    target = buffer;
    SUCCEED(cudaGraphExecKernelNodeSetParams(executable, node, &launch));
    cudaGraphLaunch(executable, stream);
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
}

SCENARIO graph_updated_from_another()
{
    char *block;
    cudaMalloc(&block, SIZE);
    begin_capture();
    modify<<<1, 1, 0, stream>>>(block);
    cudaGraphExec_t executable = instantiate(end_capture());
    begin_capture();
    modify<<<1, 1, 0, stream>>>(buffer);
    cudaGraph_t newer = end_capture();
    cudaGraphExecUpdateResultInfo outcome;
    SUCCEED(cudaGraphExecUpdate(executable, newer, &outcome));
    cudaFree(block);
    cudaGraphLaunch(executable, stream);
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(newer);
}

SCENARIO nodes_without_an_edge(bool faulty)
{
    cudaMemsetParams zeros = {buffer, 0, 0, 1, SIZE, 1};
    cudaGraph_t graph;
    cudaGraphNode_t fill, copy;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemsetNode(&fill, graph, NULL, 0, &zeros); // related
    // finds: race
    cudaGraphAddMemcpyNode1D(&copy, graph, &fill, !faulty, pinned, buffer, SIZE, DOWN);
    run(graph, 1);
}

SCENARIO child_graph_and_a_later_edge()
{
    void *arguments[] = {&buffer};
    cudaKernelNodeParams launch = launch_of_modify(arguments);
    cudaMemsetParams zeros = {buffer, 0, 0, 1, SIZE, 1};
    cudaGraph_t graph, child;
    cudaGraphNode_t fill, kernel, inner, copy;
    cudaGraphCreate(&graph, 0);
    cudaGraphCreate(&child, 0);
    cudaGraphAddKernelNode(&kernel, child, NULL, 0, &launch);
    cudaGraphAddMemcpyNode1D(&copy, graph, NULL, 0, pinned, buffer, SIZE, DOWN);
    cudaGraphAddMemsetNode(&fill, graph, NULL, 0, &zeros);
    cudaGraphAddChildGraphNode(&inner, graph, &fill, 1, child);
    cudaGraphAddDependencies(graph, &inner, &copy, NULL, 1);
    cudaGraphDestroy(child);
    run(graph, 2);
    REQUIRE(pinned[0] == 1);
}

SCENARIO memory_that_lives_inside_a_graph()
{
    char *block;
    begin_capture();
    cudaMallocAsync(&block, SIZE, stream);
    cudaMemsetAsync(block, 0, SIZE, stream);
    modify<<<1, 1, 0, stream>>>(block);
    cudaMemcpyAsync(pinned, block, SIZE, DOWN, stream);
    cudaFreeAsync(block, stream);
    run(end_capture(), 3);
    REQUIRE(pinned[0] == 1);
}

SCENARIO memory_that_a_graph_hands_out()
{
    char *block;
    begin_capture();
    cudaMallocAsync(&block, SIZE, stream);
    cudaMemsetAsync(block, 0, SIZE, stream);
    cudaGraphExec_t executable = instantiate(end_capture());
    for (int round = 0; round < 2; round++) {
        cudaGraphLaunch(executable, stream);
        modify<<<1, 1, 0, stream>>>(block);
        cudaFreeAsync(block, stream);
    }
    cudaGraphExecDestroy(executable);
}
