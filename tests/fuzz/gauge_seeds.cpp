// Writes the fuzzer's first inputs into the current folder: a sound gauge file of each form.
#include <fstream>
#include <string>

#include "fuzz/gauge_input.hpp"
#include "lattice_qcd/writers.hpp"

namespace {

void save(const std::string& name, const std::string& bytes) {
    std::ofstream{name, std::ios::binary} << bytes;
}

std::string without_line(std::string file, const std::string& key) {
    const std::size_t start = file.find(key);
    return file.erase(start, file.find('\n', start) + 1 - start);
}

void save_nersc(const std::string& name, const std::string& file) {
    save(name + "_summed.seed", file);
    save(name + "_bare.seed", without_line(without_line(without_line(file, "CHECKSUM"), "PLAQUETTE"), "LINK_TRACE"));
}

void save_ildg(const std::string& name, IldgRecords records) {
    save(name + "_summed.seed", records.file());
    records.checksum.clear();
    save(name + "_bare.seed", records.file());
}

void save_scidac(const std::string& name, ScidacRecords records) {
    save(name + "_summed.seed", records.file());
    save(name + "_payload.seed", lime_record("ildg-binary-data", records.data));
    save(name + "_listed.seed", records.volume({1, 0}, true));
    records.checksum.clear();
    save(name + "_volumes.seed", records.volume({1}, true, 8).append(next_volume) + records.volume({0}, false, 8));
}

void save_milc(const std::string& name, std::string file, std::size_t sums_at) {
    save(name + "_summed.seed", file);
    save(name + "_bare.seed", file.replace(sums_at, 8, 8, '\0'));
}

}  // namespace

int main() {
    const reference::Field field{{1, 1, 1, 2}, 1};
    for (const int bits : {32, 64}) {
        save_ildg("ildg_" + std::to_string(bits), IldgRecords{field, bits});
        save_scidac("scidac_" + std::to_string(bits), ScidacRecords{field, bits});
        std::string no_order = nersc_file(field, {2, bits, false});
        save_nersc("nersc_no_order_" + std::to_string(bits), no_order.erase(no_order.find("LITTLE"), 6));
        for (const int rows : {2, 3}) {
            const std::string name = "nersc_" + std::to_string(bits) + "_" + std::to_string(rows);
            save_nersc(name + "_big", nersc_file(field, {rows, bits, true}));
            save_nersc(name + "_little", nersc_file(field, {rows, bits, false}));
        }
    }
    save_ildg("ildg_two_rows", IldgRecords{field, 32, 2});
    save("grid.seed", grid_checkpoint(field, 32));
    ScidacRecords propagator{field, 32};
    propagator.description = scidac_description("Propagator", 32, 96, 3);
    save("scidac_two_fields.seed", propagator.file() + ScidacRecords{field, 32}.body());
    for (const bool big_endian : {false, true}) {
        const std::string name = big_endian ? "milc_big" : "milc_little";
        save_milc(name, milc_file(field, big_endian), 88);
        save_milc(name + "_listed", milc_file({{1, 1, 1, 4}, 1}, big_endian, {2, 3, 1, 0}), 104);
    }
    const std::string uneven = nersc_file({{2, 1, 1, 4}, 2}, {.rows = 2, .bits = 32});
    save_nersc("nersc_loose", "\xef\xbb\xbf" + without_line(uneven, "FLOATING_POINT"));

    // libxml2 gives the fuzzer no coverage to steer by, so a seed must show it the rarer syntax.
    IldgRecords ornate{field, 32};
    ornate.checksum.insert(ornate.checksum.find("<suma>"),
                           R"(<!--c--><a xml:id="an-id-that-a-mutation-can-spoil">&#65;<![CDATA[b]]></a><?p i?>)");
    ornate.checksum.insert(0, R"(<?xml version="1.0" encoding="US-ASCII"?>)");
    save("ildg_ornate.seed",
         lime_record("scidac-binary-data", "1") + lime_record("scidac-checksum", "") + ornate.file());

    // Each of three ranks reads these in more than one batch. They are too slow to mutate.
    const reference::Field large{{5, 5, 5, 100}, 3};
    save("ildg.large", IldgRecords{large, 32}.file());
    save("milc.large", milc_file(large, false, node_order(large, 2)));
}
