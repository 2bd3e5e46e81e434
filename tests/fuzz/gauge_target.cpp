// A libFuzzer target that reads its input as a gauge file, whole and in slabs, and checks what comes of it.
#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <random>
#include <typeinfo>

#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/gauge_input.hpp"
#include "lattice_qcd/files/gauge_file.hpp"
#include "lattice_qcd/writers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

constexpr std::size_t absent = std::string::npos;

void require(bool holds, const char* promise, std::string_view detail = "") {
    if (holds) return;
    std::cerr << "broken promise: " << promise << '\n' << detail << '\n';
    std::abort();
}

/// The input's first volume, and its second if it has one.
std::array<std::string, 2> volumes_of(const std::string& bytes) {
    const std::size_t end = bytes.find(next_volume);
    return {bytes.substr(0, end), end == absent ? "" : bytes.substr(end + next_volume.size())};
}

/// The path of the first of two files in memory, which hold the volumes of `bytes` until the next call. They have their
/// names in the current folder.
std::string stored(const std::string& bytes) {
    const auto create = [](const char* name) {
        const int file = memfd_create(name, 0);
        std::filesystem::remove(name);
        std::filesystem::create_symlink("/proc/self/fd/" + std::to_string(file), name);
        return file;
    };
    static const std::array files{create("set.vol0000"), create("set.vol0001")};
    const auto volumes = volumes_of(bytes);
    for (const int i : {0, 1}) {
        require(ftruncate(files[i], 0) == 0 &&
                    pwrite(files[i], volumes[i].data(), volumes[i].size(), 0) == std::ssize(volumes[i]),
                "the input can be stored");
    }
    return "set.vol0000";
}

/// Gives a file that asks for its extents those of the seeds.
qcd::GaugeFile opened(const std::string& path) {
    try {
        return qcd::GaugeFile{path};
    } catch (const std::runtime_error& error) {
        if (std::string_view{error.what()}.find("give them with --lattice") == absent) throw;
        return qcd::GaugeFile{path, qcd::Lattice{{1, 1, 1, 2}}};
    }
}

/// Runs `body` and returns the message of its refusal, if any.
std::string refusal_of(const std::function<void()>& body) {
    try {
        body();
        return "";
    } catch (const std::exception& error) {
        const std::string message = error.what();
        require(typeid(error) == typeid(std::runtime_error), "a refusal is the reader's own", message);
        require(!message.empty() && message.size() < 300, "a refusal is short", message);
        require(std::ranges::all_of(message, [](char c) { return c >= ' ' && c <= '~'; }), "a refusal is printable",
                message);
        const bool quotes_a_field = !message.starts_with("the ") && message.find(" is '") != absent;
        require(!quotes_a_field || message.find("', and should be ") != absent, "no NUL cuts a refusal short", message);
        return message;
    }
}

/// Plays each rank in turn. The first must come last, since the others only send to it.
class RanksInTurn final : public program::Ranks {
public:
    explicit RanksInTurn(int ranks) : sent_(ranks) { count_ = ranks; }

    void become(int number) {
        rank_ = number;
        steps_ = 0;
    }

    /// How many calls of `together` this rank has begun.
    [[nodiscard]] int steps() const { return steps_; }

    void together(const std::function<void()>& body) override {
        ++steps_;
        body();
    }

    void exchange(std::span<const program::Shift> shifts) override {
        for (const program::Shift& shift : shifts) {
            if (shift.sends()) sent_[rank_].insert(sent_[rank_].end(), shift.out.begin(), shift.out.end());
            // A rank that has refused the file has sent nothing.
            if (!shift.receives() || sent_[shift.from].empty()) continue;
            std::vector<std::byte>& waiting = sent_[shift.from];
            std::copy_n(waiting.begin(), shift.in.size(), shift.in.begin());
            waiting.erase(waiting.begin(), waiting.begin() + std::ssize(shift.in));
        }
    }

private:
    std::vector<std::vector<std::byte>> sent_;
    int steps_ = 0;
};

struct Reading {
    std::string refusal;
    std::vector<reference::Link> links;
};

void copy_own_links(const qcd::GaugeField& field, std::vector<reference::Link>& links) {
    links.resize(4L * field.lattice.whole().sites());
    for (int i = 0; i < 4 * field.lattice.sites(); ++i) {
        const qcd::Matrix link = field.links()(i / 4, i % 4);
        for (int j = 0; j < 9; ++j) {
            const qcd::Complex z = link.element[j / 3][j % 3];
            links[(4 * field.lattice.whole_site(i / 4)) + (i % 4)][j / 3][j % 3] = {z.real, z.imag};
        }
    }
}

bool is_finite(const reference::Link& link) {
    bool finite = true;
    for (int j = 0; j < 9; ++j)
        finite = finite && std::isfinite(link[j / 3][j % 3].real()) && std::isfinite(link[j / 3][j % 3].imag());
    return finite;
}

/// As in the program, the refusal is that of the earliest step, and then of the lowest rank.
Reading read_on(int rank_count, const std::string& bytes, int axis = qcd::time_axis) {
    const std::string path = stored(bytes);
    RanksInTurn ranks{rank_count};
    Reading reading;
    int refused_at = INT_MAX;
    for (int rank = rank_count - 1; rank >= 0; --rank) {
        ranks.become(rank);
        const std::string refusal = refusal_of([&] {
            const qcd::GaugeFile file = opened(path);
            const auto [first, count] = ranks.share(file.lattice().extent[axis], "slices");
            qcd::GaugeField field{sumac::Cpu{1}, file.lattice().cut(axis, first, count)};
            file.read(field, ranks);
            copy_own_links(field, reading.links);
        });
        if (refusal.empty() || ranks.steps() > refused_at) continue;
        reading.refusal = refusal;
        refused_at = ranks.steps();
    }
    // Only the first rank judges that, and it comes last.
    if (reading.refusal.empty()) require(std::ranges::all_of(reading.links, is_finite), "accepted links are finite");
    return reading;
}

/// Gives `bytes` the checksum that `refusal` asks for, which no mutation would hit on. Says whether it could.
bool mend_checksum(std::string& bytes, const std::string& refusal) {
    if (!refusal.starts_with("the payload's checksum")) return false;
    const std::size_t computed = refusal.find(" is ") + 4;
    const std::string stated = refusal.substr(refusal.rfind(' ') + 1);
    const std::size_t at = bytes.find(stated);
    if (at == absent) return false;
    // The length stays, for the sake of a LIME record's header.
    std::string sum = refusal.substr(computed, refusal.find(',') - computed);
    sum.resize(stated.size(), ' ');
    bytes.replace(at, stated.size(), sum);
    return true;
}

/// Where in the input the file of `volume` starts.
std::size_t start_of(const qcd::Volume& volume, const std::string& bytes) {
    return volume.path.extension() == ".vol0000" ? 0 : bytes.find(next_volume) + next_volume.size();
}

/// The stored sites, in their natural order.
std::string natural_payload(const std::string& bytes, const qcd::Header& header) {
    const std::size_t site_bytes = header.site_bytes();
    std::string payload(site_bytes * header.lattice.sites(), '\0');
    for (const qcd::Volume& volume : header.volumes) {
        const char* const file = &bytes[start_of(volume, bytes)];
        for (std::size_t i = 0; i < volume.bytes / site_bytes; ++i) {
            std::size_t site = i;
            if (const auto& list = volume.site_list) {
                // An entry of 8 bytes is big-endian, and its first half is 0.
                site =
                    qcd::decode<std::uint32_t>(file + list->offset + ((i + 1) * list->entry_bytes) - 4, header.order);
            }
            payload.replace(site * site_bytes, site_bytes, file + volume.offset + (i * site_bytes), site_bytes);
        }
    }
    return payload;
}

void check_accepted(std::string bytes, const qcd::Header& header, const std::vector<reference::Link>& links) {
    reference::Field field{{1, 1, 1, 1}, 0};
    std::ranges::copy(header.lattice.extent, field.extents.begin());
    field.links = links;
    const Payload payload{field, {header.rows, 8 * header.number_bytes, header.order == std::endian::big}};
    require(payload.bytes == natural_payload(bytes, header), "the links, written again, are the payload");

    const reference::Values values = field.measure();
    const qcd::Observables measured{values.plaquette, values.spatial, (2 * values.plaquette) - values.spatial,
                                    values.link_trace, values.polyakov};
    if (refusal_of([&] { opened(stored(bytes)).require_agreement(measured); }).empty()) {
        require(std::isfinite(values.plaquette) && std::isfinite(values.polyakov.real()), "accepted values are finite");
    }

    if (!header.checksum) return;
    const qcd::Volume& volume = *std::ranges::max_element(header.volumes, {}, &qcd::Volume::bytes);
    bytes[start_of(volume, bytes) + volume.offset + (payload.word_sum % volume.bytes)] ^= 1;
    const std::string refusal = read_on(1, bytes).refusal;
    const bool spoils_a_guess = refusal.find("plausible in") != absent || refusal.find("not in SU(3)") != absent;
    require(refusal.starts_with("the payload's checksum") || spoils_a_guess, "a checksum catches a flipped bit",
            refusal);
}

void check(std::string bytes) {
    Reading whole = read_on(1, bytes);
    for (int sum = 0; sum < 2 && mend_checksum(bytes, whole.refusal); ++sum) whole = read_on(1, bytes);
    const std::string path = stored(bytes);
    qcd::Header header;
    if (!refusal_of([&] { header = opened(path).header(); }).empty()) return;

    // The length of the input picks the axis, so that mutations try them all.
    const auto axis = static_cast<int>(bytes.size() % qcd::dimensions);
    const Reading split = read_on(std::min(3, header.lattice.extent[axis]), bytes, axis);
    // Of several sites that a list lacks, each rank knows only those of its own.
    const auto lacks_a_site = [](const Reading& reading) { return reading.refusal.starts_with("the site list lacks"); };
    require(split.refusal == whole.refusal || (lacks_a_site(split) && lacks_a_site(whole)),
            "ranks refuse what one process does", split.refusal + '\n' + whole.refusal);
    if (!whole.refusal.empty()) return;
    require(split.links == whole.links, "the parts make up the whole");
    check_accepted(bytes, header, whole.links);
}

std::string mutated(std::string bytes) {
    const std::size_t size = bytes.size();
    bytes.resize(size + 64);
    bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size()));
    return bytes;
}

/// Mutates a NERSC or MILC header alone, or one LIME record's body under a new length, so that the rest stays in place.
std::string mutated_in_part(const std::string& file, std::minstd_rand& random) {
    if (const std::size_t end = file.find("END_HEADER"); end != absent) {
        return mutated(file.substr(0, end)) + file.substr(end);
    }
    if (file.starts_with(integer_bytes(20103, 4)) || file.starts_with(integer_bytes(20103, 4, false))) {
        std::string head = mutated(file.substr(0, 104));
        head.resize(std::min<std::size_t>(file.size(), 104));
        return head + file.substr(head.size());
    }
    const std::string magic = lime_record("", "").substr(0, 4);
    const std::size_t start = file.rfind(magic, random() % (file.size() + 1));
    constexpr std::size_t head = 144;
    if (start == absent || start + head > file.size()) return mutated(file);
    const std::string body = file.substr(start + head, qcd::decode<std::uint64_t>(&file[start + 8], std::endian::big));
    const std::string type = file.substr(start + 16, 128);
    return std::string{file}.replace(start, lime_record(type, body).size(), lime_record(type, mutated(body)));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    std::minstd_rand random{seed};
    // libFuzzer seldom cuts a file short, as a full disk does.
    if (random() % 16 == 0) return 1 + (random() % std::max<std::size_t>(size, 1));
    if (random() % 3 == 0) return LLVMFuzzerMutate(data, size, most);
    return mutated_in_part({data, data + size}, random).copy(reinterpret_cast<char*>(data), most);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    // libFuzzer, the sanitizers and std::cerr keep the real stream.
    static std::FILE* const printed = stderr = std::tmpfile();
    check({data, data + size});
    require(std::ftell(printed) == 0, "neither the readers nor libxml2 print");
    return 0;
}
