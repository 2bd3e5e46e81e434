// Collectives on the stream that go through MPI in a host function. The kernels around them are those of NCCL, under
// which compute-sanitizer does not finish. It needs MPI_THREAD_MULTIPLE.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>
#include <vector>

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <sumac/error.hpp>
#include <sumac/mpi.hpp>

#include "base/keep.hpp"
#include "support/gathering_channel.hpp"

class StagedChannel final : public GatheringChannel {
public:
    explicit StagedChannel(std::unique_ptr<Channel> host) : host_{std::move(host)} {}
    StagedChannel(const StagedChannel&) = delete;
    StagedChannel& operator=(const StagedChannel&) = delete;

    ~StagedChannel() override {
        if (is_aborted_) host_->abandon();
    }

    [[nodiscard]] int rank() const override { return host_->rank(); }
    [[nodiscard]] int ranks() const override { return host_->ranks(); }
    std::size_t post(const sumac::Allreduce& allreduce) override { return host_->post(allreduce); }
    bool test(std::size_t request) override { return host_->test(request); }
    [[nodiscard]] std::optional<std::string> failure() override { return std::nullopt; }
    void abandon() noexcept override { is_aborted_ = true; }

    void attach(const sumac::detail::AnyBackend& backend) override { stream_ = std::get<sumac::Cuda>(backend).stream; }

private:
    using Pinned = std::unique_ptr<std::byte, decltype(&cudaFreeHost)>;

    struct Collective {
        StagedChannel* channel;
        Kind kind;
        std::size_t bytes;
        Take take;
        Pinned in;
        Pinned out;
    };

    static Pinned pinned(std::size_t bytes) {
        void* memory = nullptr;
        cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
        cudaThreadExchangeStreamCaptureMode(&mode);
        EXPECT_EQ(cudaMallocHost(&memory, bytes), cudaSuccess);
        cudaThreadExchangeStreamCaptureMode(&mode);
        return {static_cast<std::byte*>(memory), cudaFreeHost};
    }

    void queue(Kind kind, std::span<const std::byte> in, std::span<std::byte> out, Take take) override {
        Collective& collective = *queued_.emplace_back(
            new Collective{this, kind, in.size(), std::move(take), pinned(in.size()), pinned(out.size())});
        const auto run = [](void* given) {
            static_cast<Collective*>(given)->channel->run(*static_cast<Collective*>(given));
        };
        EXPECT_EQ(cudaMemcpyAsync(collective.in.get(), in.data(), in.size(), cudaMemcpyDefault, stream_), cudaSuccess);
        EXPECT_EQ(cudaLaunchHostFunc(stream_, run, &collective), cudaSuccess);
        EXPECT_EQ(cudaMemcpyAsync(out.data(), collective.out.get(), out.size(), cudaMemcpyDefault, stream_),
                  cudaSuccess);
    }

    void run(const Collective& collective) {
        const std::uint64_t shape = (collective.bytes << 8U) + collective.kind;
        const auto shapes = all_of(std::as_bytes(std::span{&shape, 1}));
        while (!is_aborted_ && std::ranges::count(*shapes, shape) != ranks()) std::this_thread::yield();
        const auto parts = all_of({collective.in.get(), collective.bytes});
        for (int other = 0; other < ranks() && !is_aborted_; ++other) {
            const std::uint64_t* const part = parts->data() + (other * parts->size() / ranks());
            collective.take(other, reinterpret_cast<const std::byte*>(part), collective.out.get());
        }
    }

    /// The `bytes` of each rank, padded to words.
    std::shared_ptr<std::vector<std::uint64_t>> all_of(std::span<const std::byte> bytes) {
        const std::size_t words = (bytes.size() + 7) / 8;
        auto all = std::make_shared<std::vector<std::uint64_t>>(words * ranks());
        std::ranges::copy(bytes, reinterpret_cast<std::byte*>(all->data() + (rank() * words)));
        if (is_aborted_) return all;
        const std::size_t request = host_->post({*all, sumac::Fold::add_integers, nullptr, nullptr});
        while (!host_->test(request)) {
            std::this_thread::yield();
            if (!is_aborted_) continue;
            sumac::detail::keep_for_ever(all);
            break;
        }
        return all;
    }

    std::unique_ptr<Channel> host_;
    cudaStream_t stream_ = nullptr;
    std::atomic<bool> is_aborted_ = false;
    std::vector<std::unique_ptr<Collective>> queued_;  // which a graph may replay
};

class StagedCommunicator final : public sumac::Communicator {
public:
    explicit StagedCommunicator(MPI_Comm comm) : host_{sumac::mpi::communicator(comm)} {}

    [[nodiscard]] std::unique_ptr<sumac::Channel> open() const override {
        return std::make_unique<StagedChannel>(host_->open());
    }

    [[nodiscard]] std::unique_ptr<sumac::Channel> open_within(std::chrono::duration<double> deadline) const override {
        return std::make_unique<StagedChannel>(host_->open_within(deadline));
    }

    [[nodiscard]] void* native_handle() override { return host_->native_handle(); }

private:
    std::shared_ptr<Communicator> host_;
};
