// The runtime's functions for stream capture and graphs.

#include <algorithm>

#include "gpusim/runtime/runtime.h"

using namespace gpusim;

namespace {

cudaStreamCaptureStatus captureStatus(Runtime& runtime, const Stream& stream) {
  require(!runtime.streams.tiedToCapture(stream), cudaErrorStreamCaptureImplicit);
  if (!stream.capture) return cudaStreamCaptureStatusNone;
  return stream.capture->invalid ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

cudaError_t instantiate(std::string_view call, cudaGraphExec_t* executable, cudaGraph_t graph) {
  return enter(call, [&](Runtime& runtime) {
    const auto& nodes = runtime.graphs.at(graph).nodes;
    give(executable, runtime.executables.create());
    (*executable)->nodes = nodes;
  });
}

cudaError_t addNode(std::string_view call, cudaGraphNode_t* added, cudaGraph_t graph, const cudaGraphNode_t* after,
                    size_t count, const std::function<Node(Runtime&)>& make) {
  return enter(call, [&](Runtime& runtime) {
    auto& nodes = runtime.graphs.at(graph).nodes;
    require(added && (after || count == 0));
    Node node = make(runtime);
    node.index = nodes.size();
    for (const Node* earlier : std::span(after, count)) {
      require(earlier && earlier->index < nodes.size() && &nodes[earlier->index] == earlier);
      node.after.insert(earlier->index);
    }
    *added = &nodes.emplace_back(std::move(node));
  });
}

/// Launches already queued keep the old work.
void replace(Runtime& runtime, cudaGraphExec_t executable, const Node* node, Node work) {
  auto& nodes = runtime.executables.at(executable).nodes;
  bool alive = false;
  runtime.graphs.forEach([&](const CUgraph_st& graph) {
    for (const Node& candidate : graph.nodes) alive |= &candidate == node;
  });
  require(alive && node->index < nodes.size() && nodes[node->index].type == work.type);
  nodes[node->index].action = std::move(work.action);
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return enter(__func__, [&](Runtime& runtime) {
    require(unsigned(mode) <= cudaStreamCaptureModeRelaxed);
    runtime.streams.beginCapture(runtime.stream(stream), mode);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return enter(__func__, [&](Runtime& runtime) {
    give(graph, nullptr);
    CUgraph_st captured = runtime.streams.endCapture(runtime.stream(stream));
    *graph = runtime.graphs.create();
    **graph = std::move(captured);
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return enter(__func__, [&](Runtime& runtime) { give(status, captureStatus(runtime, runtime.stream(stream))); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** lastNodes,
                                     const cudaGraphEdgeData** edges, size_t* count) {
  return enter(__func__, [&](Runtime& runtime) {
    const Stream& stream = runtime.stream(handle);
    give(status, captureStatus(runtime, stream));
    if (*status != cudaStreamCaptureStatusActive) return;
    Capture& capture = *stream.capture;
    capture.listed.clear();
    for (size_t index : stream.lastNodes) capture.listed.push_back(&capture.graph.nodes[index]);
    if (id) *id = capture.id;
    if (graph) *graph = &capture.graph;
    if (lastNodes) *lastNodes = capture.listed.data();
    if (edges) *edges = nullptr;
    if (count) *count = capture.listed.size();
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return enter(__func__, [&](Runtime&) {
    require(mode && unsigned(*mode) <= cudaStreamCaptureModeRelaxed);
    std::swap(*mode, Runtime::thread().captureMode);
  });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return enter(__func__, [&](Runtime& runtime) {
    require(flags == 0);
    give(graph, runtime.graphs.create());
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return enter(__func__, [&](Runtime& runtime) { runtime.graphs.destroy(graph); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* call) {
  return addNode(__func__, node, graph, after, count, [&](Runtime& runtime) {
    require(call);
    return kernelWork(runtime, *call);
  });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return addNode(__func__, node, graph, after, count,
                 [&](Runtime& runtime) { return copyWork(runtime, to, from, bytes, kind); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
  return addNode(__func__, node, graph, after, count, [](Runtime&) { return Node{}; });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return enter(__func__, [&](Runtime& runtime) {
    auto& all = runtime.graphs.at(graph).nodes;
    require(count);
    for (size_t i = 0; nodes && i < *count; ++i) nodes[i] = i < all.size() ? &all[i] : nullptr;
    *count = nodes ? std::min(*count, all.size()) : all.size();
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return enter(__func__, [&](Runtime&) {
    require(node);
    give(type, node->type);
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  return instantiate(__func__, executable, graph);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  return instantiate(__func__, executable, graph);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void* to,
                                               const void* from, size_t bytes, cudaMemcpyKind kind) {
  return enter(__func__, [&](Runtime& runtime) {
    require(bytes > 0);
    replace(runtime, executable, node, copyWork(runtime, to, from, bytes, kind));
  });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* call) {
  return enter(__func__, [&](Runtime& runtime) {
    require(call);
    replace(runtime, executable, node, kernelWork(runtime, *call));
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome) {
  return enter(__func__, [&](Runtime& runtime) {
    auto& nodes = runtime.executables.at(executable).nodes;
    const auto& fresh = runtime.graphs.at(graph).nodes;
    const bool alike = std::ranges::equal(
        nodes, fresh, [](const Node& a, const Node& b) { return a.type == b.type && a.after == b.after; });
    give(outcome, cudaGraphExecUpdateResultInfo{
                      alike ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr});
    require(alike, cudaErrorGraphExecUpdateFailure);
    nodes = fresh;
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return enter(__func__, [&](Runtime& runtime) {
    runtime.executables.at(executable);
    runtime.streams.refuseDuringCapture(runtime.stream(stream));
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return enter(__func__, [&](Runtime& runtime) {
    runtime.streams.launch(runtime.executables.at(executable), runtime.stream(stream));
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return enter(__func__, [&](Runtime& runtime) { runtime.executables.destroy(executable); });
}
