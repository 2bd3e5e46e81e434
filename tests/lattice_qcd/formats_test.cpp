// The MILC, SciDAC and undescribed LIME files that lattice_qcd reads or refuses.
#include "lattice_qcd/program.hpp"
#include "lattice_qcd/writers.hpp"

namespace {

class FormatProgram : public testing::Test {
public:
    void expect_field(const Outcome& outcome, int bits, const std::string& checksum = "ok") const {
        outcome.expect_values(values, bits == 32 ? 1e-7 : 1e-14);
        EXPECT_EQ(outcome.line("lattice"), "5 3 2 4");
        EXPECT_EQ(outcome.line("checksum"), checksum);
    }

    [[nodiscard]] testing::AssertionResult refuses(const std::string& file, const std::string& words) const {
        return workspace.run_on(file).refused(words);
    }

    Workspace workspace;
    reference::Field field{{5, 3, 2, 4}, 5};
    reference::Values values = field.measure();
};

TEST_F(FormatProgram, AGivenLatticeMustAgreeWithTheFilesOwn) {
    std::vector files{nersc_file(field, {.bits = 32}), milc_file(field, true)};
    if (reads_ildg) files.insert(files.end(), {IldgRecords{field, 32}.file(), ScidacRecords{field, 32}.file()});
    for (const std::string& file : files) {
        expect_field(workspace.run_on(file, "--backend cpu --lattice 5x3x2x4"), 32);
        EXPECT_TRUE(workspace.run_on(file, "--lattice 4x2x3x5")
                        .refused("--lattice is 4x2x3x5, and the file states its own extents, 5x3x2x4"));
    }
}

class MilcProgram : public FormatProgram {
public:
    [[nodiscard]] static std::string with_word(std::string file, std::size_t offset, std::uint32_t value) {
        return file.replace(offset, 4, integer_bytes(value, 4));
    }

    std::string clean = milc_file(field, true);
    std::string listed = milc_file(field, true, node_order(field, 2));
};

TEST_F(MilcProgram, EitherByteOrderIsReadWithOrWithoutASiteList) {
    for (const bool big_endian : {false, true}) {
        expect_field(workspace.run_on(milc_file(field, big_endian)), 32);
        expect_field(workspace.run_on(milc_file(field, big_endian, node_order(field, 3))), 32);
    }
}

TEST_F(MilcProgram, ChromasTwoZerosAreNoChecksum) {
    expect_field(workspace.run_on(with_word(with_word(clean, 88, 0), 92, 0)), 32, "absent");
}

TEST_F(MilcProgram, EachChecksumIsVerified) {
    EXPECT_TRUE(refuses(with_word(clean, 88, 0), "the payload's checksum sum29 is"));
    EXPECT_TRUE(refuses(with_word(clean, 92, 0), "the payload's checksum sum31 is"));
    std::swap_ranges(clean.end() - 8, clean.end() - 4, clean.end() - 4);
    EXPECT_TRUE(refuses(clean, "the payload's checksum sum29 is"));
}

TEST_F(MilcProgram, AFileOfTheWrongSizeIsRefused) {
    for (const int size : {4, 87, 95}) EXPECT_TRUE(refuses(clean.substr(0, size), "inside its MILC header")) << size;
    EXPECT_TRUE(refuses(listed.substr(0, 200), "inside its MILC header and site list"));
    EXPECT_TRUE(refuses(clean.substr(0, 1096), "the payload ends after 1000 of 34560 bytes"));
    EXPECT_TRUE(refuses(clean + "x", "the payload has 34561 bytes, and the header describes 34560"));
}

TEST_F(MilcProgram, ABadHeaderFieldIsNamed) {
    EXPECT_TRUE(refuses(with_word(clean, 4, -5), "-5x3x2x4 has an extent below 1"));
    EXPECT_TRUE(refuses(with_word(clean, 16, 2'000'000'000), "more than the limit of 2^30 sites"));
    EXPECT_TRUE(refuses(with_word(clean, 16, 30'000'000), "the payload ends after 34560 of 259200000000 bytes"));
    EXPECT_TRUE(refuses(with_word(listed, 16, 30'000'000), "inside its MILC header and site list"));
    EXPECT_TRUE(refuses(with_word(clean, 84, 7), "site order is '7'"));
}

TEST_F(MilcProgram, ASiteListMustNameEachSiteOnce) {
    EXPECT_TRUE(refuses(with_word(listed, 88, 120), "the site list names site 120, and the lattice has 120"));
    EXPECT_TRUE(refuses(with_word(listed, 88, 7), "the site list lacks site 0"));
}

class LimeProgram : public FormatProgram {
public:
    void SetUp() override {
        if (!reads_ildg) GTEST_SKIP() << "built without the ILDG and SciDAC reader";
    }
};

TEST_F(LimeProgram, APayloadRecordAloneIsReadInThePrecisionOfItsSize) {
    for (const int bits : {32, 64}) {
        for (const char* type : {"ildg-binary-data", "scidac-binary-data"}) {
            const std::string file = lime_record(type, Payload{field, {.bits = bits}}.bytes);
            expect_field(workspace.run_on(file, "--backend cpu --lattice 5x3x2x4"), bits, "absent");
            EXPECT_TRUE(refuses(file, "does not state its extents; give them with --lattice"));
        }
    }
}

TEST_F(LimeProgram, ALatticeThatDoesNotFitThePayloadIsRefused) {
    const auto run = [&](int bits, const std::string& lattice) {
        return workspace.run_on(lime_record("ildg-binary-data", Payload{field, {.bits = bits}}.bytes),
                                "--lattice " + lattice);
    };
    EXPECT_TRUE(run(64, "5x3x2x3").refused("69120 bytes, and the lattice 5x3x2x3 needs 25920 in 32 bits or 51840 in"));
    EXPECT_TRUE(run(64, "5x3x2x8").refused("implies 32-bit numbers, and read so the links are not in SU(3)"));
    EXPECT_TRUE(run(32, "5x3x2x2").refused("implies 64-bit numbers, and read so the links are not in SU(3)"));
    std::ranges::fill(field.links, reference::unit_link());
    EXPECT_TRUE(run(64, "5x3x2x8").refused("not in SU(3)"));
}

TEST_F(LimeProgram, AnEndlessChainOfRecordsIsRefused) {
    std::string file;
    for (int i = 0; i < 4097; ++i) file += lime_record("note", "");
    EXPECT_TRUE(refuses(file, "more than the limit of 4096 records"));
}

class ScidacProgram : public LimeProgram {
public:
    [[nodiscard]] std::string edited(std::string ScidacRecords::* record, const std::string& from,
                                     const std::string& to) const {
        ScidacRecords altered = records;
        altered.*record = replaced(altered.*record, from, to);
        return altered.file();
    }

    /// The records of a 32-bit field that is not the links.
    [[nodiscard]] std::string other_field(const std::string& datatype, int typesize, int datacount) const {
        ScidacRecords other = records;
        other.description = scidac_description(datatype, 32, typesize, datacount);
        other.data.assign(1UL * field.sites() * typesize * datacount, '?');
        other.checksum = "<c><suma>1</suma><sumb>2</sumb></c>";
        return other.body();
    }

    /// Writes a set of three volumes. A name has the volume's number between `before` and `after`.
    void save_volumes(const std::string& before, const std::string& after, int entry_bytes = 4) const {
        for (int node = 0; node < 3; ++node) {
            const auto path = workspace.path((before + "vol000" + std::to_string(4 * node)).append(after));
            std::filesystem::create_directories(path.parent_path());
            std::ofstream{path, std::ios::binary}
                << records.volume(sites_by_node(field, 3)[node], node == 0, entry_bytes);
        }
    }

    ScidacRecords records{field};
};

TEST_F(ScidacProgram, BothPrecisionsAreReadAsQioAndGridWriteThem) {
    for (const int bits : {32, 64}) {
        expect_field(workspace.run_on(ScidacRecords{field, bits}.file()), bits);
        expect_field(workspace.run_on(grid_checkpoint(field, bits)), bits);
    }
}

TEST_F(ScidacProgram, EachWritersDescriptionIsRead) {
    for (const std::string& file :
         {edited(&ScidacRecords::description, "<colors>3</colors>", "<colors>9</colors><spins>1</spins>"),
          edited(&ScidacRecords::description, "<colors>3</colors>", "<colors>3</colors><spins>4</spins>"),
          edited(&ScidacRecords::description, "<colors>3</colors>", ""),
          edited(&ScidacRecords::description, "recordtype", "globaldata"),
          edited(&ScidacRecords::extents, "5 3 2 4 ", "5 \n3 \n2 \n4")}) {
        expect_field(workspace.run_on(file), 64);
    }
}

TEST_F(ScidacProgram, TheLinksAreFoundAmongOtherFields) {
    const std::string other = other_field("Vectors", 96, 6);
    const std::string global = replaced(other_field("Matrices", 72, 4), "<recordtype>0", "<recordtype>1");
    expect_field(workspace.run_on(records.head() + other + records.body() + global), 64);
    EXPECT_TRUE(refuses(records.file() + records.body(), "this file holds 2 fields of links"));
}

TEST_F(ScidacProgram, APropagatorIsRefusedAsOne) {
    EXPECT_TRUE(refuses(records.head() + other_field("Source", 8, 1) + other_field("DiracFermion", 96, 1),
                        "holds a propagator or some other field, not gauge links: it has <datatype> 'DiracFermion', "
                        "<typesize> 96 and <datacount> 1"));
    // These have the size of a gauge field.
    for (const std::string& fields :
         {other_field("Lattice", 576, 1), other_field("Spinors", 96, 3), other_field("StaggeredPropagator", 72, 4),
          lime_record("propagator-type", "Sink") + lime_record("scidac-binary-data", records.data)}) {
        EXPECT_TRUE(refuses(records.head() + fields, "holds a propagator"));
    }
    records.extents = replaced(records.extents, "4 <", "4 1 <");
    EXPECT_TRUE(refuses(records.head() + other_field("DomainWall", 96, 1), "holds a propagator"));
}

TEST_F(ScidacProgram, AFileCutOrAlteredIsRefused) {
    EXPECT_TRUE(refuses(records.head(), "no payload record"));
    EXPECT_TRUE(refuses(records.file().substr(0, 5000), "the scidac-binary-data record ends after"));
    EXPECT_TRUE(refuses(edited(&ScidacRecords::checksum, "<sumb>", "<sumb>0x0x"), "<sumb> is '0x0x"));
    records.data.back() ^= 1;
    EXPECT_TRUE(refuses(records.file(), "the payload's checksum suma is"));
}

TEST_F(ScidacProgram, ABadDescriptionIsNamed) {
    const auto extents = [&](const char* from, const char* to) { return edited(&ScidacRecords::extents, from, to); };
    EXPECT_TRUE(refuses(extents("2 4 ", "8"), "<dims> is '5 3 8', and should be four extents"));
    EXPECT_TRUE(refuses(extents("2 4 ", "2 four"), "an extent in <dims> is 'four'"));
    EXPECT_TRUE(refuses(extents("2 4 ", "2 400000000"), "more than the limit of 2^30 sites"));
    EXPECT_TRUE(refuses(extents("2 4 ", "2 4000000"), "the payload ends after 69120 of 69120000000 bytes"));
    EXPECT_TRUE(refuses(extents("<volfmt>0", "<volfmt>1"), "a partfile or multifile volume would have a site list"));
    const auto field_of = [&](const char* from, const char* to) {
        return edited(&ScidacRecords::description, from, to);
    };
    EXPECT_TRUE(refuses(field_of(">D<", ">F<"), "<precision> is 'F', and should be D for a <typesize> of 144"));
    EXPECT_TRUE(refuses(field_of(">3<", ">2<"), "<colors> is '2'"));
    EXPECT_TRUE(refuses(field_of("typesize", "size"), "has no <typesize>"));
}

TEST_F(ScidacProgram, ASetOfVolumesIsReadFromItsFirst) {
    save_volumes("a.b.", "");
    save_volumes("a.", "", 8);
    save_volumes("", "/c");
    for (const std::string first : {"a.b.vol0000", "a.vol0000", "vol0000/c"})
        expect_field(workspace.run(first + " --backend cpu"), 64);
    expect_field(workspace.run_on(records.volume(node_order(field, 1), true)), 64);
}

TEST_F(ScidacProgram, AMissingOrDamagedVolumeIsNamed) {
    save_volumes("set.", "");
    EXPECT_TRUE(workspace.run("set.vol0004").refused("a later volume of a partfile or multifile set; name the first"));
    const auto with_last = [&](const std::string& bytes) {
        std::ofstream{workspace.path("set.vol0008"), std::ios::binary} << bytes;
        return workspace.run("set.vol0000 --backend cpu");
    };
    std::string last = workspace.contents("set.vol0008");
    EXPECT_TRUE(with_last(last.substr(0, 1000)).refused("set.vol0008: the scidac-binary-data record ends after"));
    EXPECT_TRUE(with_last(last.substr(0, 240)).refused("set.vol0008: 0 payload records have the size of its 24 sites"));
    EXPECT_TRUE(with_last("").refused("set.vol0008: there is no scidac-sitelist record"));
    last.back() ^= 1;
    EXPECT_TRUE(with_last(last).refused("the payload's checksum suma is"));
    std::filesystem::remove(workspace.path("set.vol0008"));
    EXPECT_TRUE(workspace.run("set.vol0000").refused("120 sites, and the 2 partfile or multifile volume(s) found"));
}

}  // namespace
