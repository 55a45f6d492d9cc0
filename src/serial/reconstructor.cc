#include "serial/reconstructor.h"

#include "formats/error.h"

namespace pixtrack {

Reconstructor::Reconstructor(const Setup& setup, std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {
  Registry registry;
  backend_->addPlugins(registry);
  registry.add("result", [this](const DigiCounts& digis, const Hits& hits, const DoubletCounts& doublets,
                                const Tracks& tracks, const Fits& fits, const Qualities& qualities,
                                const Vertices& vertices, const TrackVertices& trackVertices) {
    result_ = {digis, hits, doublets, tracks, fits, qualities, vertices, trackVertices};
  });
  stream_ = backend_->makeStream(0, setup, registry.plan());
}

const Reconstruction& Reconstructor::operator()(RawEvent raw) {
  const Event event{.raw = raw};
  stream_->start({&event, 1});
  stream_->finish([](const Event&, const std::string& cause) { throw EventRefused("{}", cause); });
  return result_;
}

}  // namespace pixtrack
