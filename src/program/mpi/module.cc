#include "program/mpi/module.h"

#include <mpi.h>

#include <numeric>

namespace pixtrack {
namespace {

int ask(int (*question)(MPI_Comm, int*), MPI_Comm group) {
  int answer = 0;
  question(group, &answer);
  return answer;
}

// MPI's default is to end the job on any error, so no call's result needs a check.
class MpiRanks : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node_);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override { MPI_Finalize(); }

  int rank() const override { return ask(MPI_Comm_rank, MPI_COMM_WORLD); }
  int size() const override { return ask(MPI_Comm_size, MPI_COMM_WORLD); }
  int rankOnNode() const override { return ask(MPI_Comm_rank, node_); }
  int sizeOnNode() const override { return ask(MPI_Comm_size, node_); }

  void wait() override { MPI_Barrier(MPI_COMM_WORLD); }

  void sum(std::span<uint64_t> values) override {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), values.size(), MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  }

  std::vector<std::string> gather(const std::string& text) override {
    const int length = text.size();
    std::vector<int> lengths(size()), starts(size());
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    std::string all(starts.back() + lengths.back(), '\0');
    MPI_Allgatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR, MPI_COMM_WORLD);
    std::vector<std::string> texts(lengths.size());
    for (size_t rank = 0; rank < texts.size(); ++rank) texts[rank] = all.substr(starts[rank], lengths[rank]);
    return texts;
  }

  void abort() override { MPI_Abort(MPI_COMM_WORLD, 1); }

 private:
  MPI_Comm node_ = MPI_COMM_NULL;
};

}  // namespace
}  // namespace pixtrack

pixtrack::Ranks* pixtrackJoinRanks() { return new pixtrack::MpiRanks; }
