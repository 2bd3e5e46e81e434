// lattice_qcd's command line, and the NERSC and ILDG files that it reads or refuses.
#include <sys/resource.h>

#include <sumac/backend.hpp>

#include "lattice_qcd/program.hpp"
#include "lattice_qcd/writers.hpp"

namespace {

class NerscProgram : public testing::Test {
public:
    /// The clean file, with each `from` in its header made `to`.
    [[nodiscard]] std::string edited(const std::string& from, const std::string& to) const {
        return replaced(clean, from, to, header_bytes);
    }

    /// The clean file, with `key` given a new value.
    [[nodiscard]] std::string with(const std::string& key, const std::string& value) const {
        return edited(key + " =", key + " = " + value + "\nFORMER_" + key + " =");
    }

    Workspace workspace;
    reference::Field field{{3, 2, 5, 4}, 3};
    reference::Values values = field.measure();
    std::string clean = nersc_file(field);
    std::size_t header_bytes = clean.find("END_HEADER\n") + 11;
};

TEST_F(NerscProgram, EveryStorageFormIsRead) {
    for (const int rows : {2, 3}) {
        for (const int bits : {32, 64}) {
            for (const bool big_endian : {false, true}) {
                const auto outcome = workspace.run_on(nersc_file(field, {rows, bits, big_endian}, 15));
                outcome.expect_values(values, bits == 32 ? 1e-7 : 1e-14);
                EXPECT_EQ(outcome.line("checksum"), "ok");
                EXPECT_EQ(outcome.line("lattice"), "3 2 5 4");
            }
        }
    }
    const std::string single = nersc_file(field, {.bits = 32});
    workspace.run_on(replaced(single, "IEEE32BIG", "IEEE32")).expect_values(values, 1e-7);
    workspace.run_on(replaced(single, "FLOATING_POINT = IEEE32BIG\n", "")).expect_values(values, 1e-7);
}

TEST_F(NerscProgram, ALooselyWrittenHeaderReadsLikeACleanOne) {
    const std::string expected = workspace.run_on(clean).out;
    for (const std::string& file :
         {edited("\n", "\r\n"), edited(" = ", "="), edited(" = ", " \t=\t  "), edited("\n", " \t\n"),
          edited("\nD", "\n\n   D"), "\xef\xbb\xbf" + clean, "\r\n " + clean, edited("CHECKSUM = ", "CHECKSUM = 0x"),
          edited("TTE = ", "TTE = +"), edited("3x3", "3X3"), edited("IEEE64BIG", "ieee64big"),
          edited("END_", "NOTE = END_HEADER = x\nEMPTY =\na remark\nDIMENSION_1 = 3\nEND_"),
          nersc_file(field, {}, 6)}) {
        const auto outcome = workspace.run_on(file);
        EXPECT_EQ(outcome.out, expected) << outcome.error;
    }
    EXPECT_EQ(workspace.run_on(edited("CHECKSUM", "OTHER")).line("checksum"), "absent");
}

TEST_F(NerscProgram, APayloadThatStartsWithLineEndsKeepsThem) {
    std::string file = replaced(nersc_file(field, {.big_endian = false}), "CHECKSUM", "OTHER");
    file.replace(file.find("END_HEADER\n") + 11, 2, "\n\r");
    workspace.run_on(file).expect_values(values, 1e-12);
}

TEST_F(NerscProgram, AHeaderValueMustAgreeToItsOwnDigitsAndTheErrorOfAFloatSum) {
    const auto run = [&](const std::string& key, double value, int digits) {
        std::ostringstream text;
        text << std::scientific << std::setprecision(digits - 1) << value;
        return workspace.run_on(with(key, text.str()));
    };
    for (const double error : {3e-8, -9e-6}) {
        run("PLAQUETTE", values.plaquette + error, 15).expect_values(values, 1e-14);
        run("LINK_TRACE", values.link_trace + error, 15).expect_values(values, 1e-14);
    }
    EXPECT_EQ(run("PLAQUETTE", values.plaquette + 3e-4, 3).status, 0);
    EXPECT_TRUE(run("PLAQUETTE", values.plaquette + 3e-3, 3).refused("the plaquette is 0."));
    EXPECT_TRUE(run("PLAQUETTE", values.plaquette + 1.1e-5, 12).refused("the header says"));
    EXPECT_TRUE(run("LINK_TRACE", values.link_trace - 1.1e-5, 15).refused("the link trace is"));
}

TEST_F(NerscProgram, AByteOrderThatIsNotStatedIsFound) {
    reference::Field unit = field;
    std::ranges::fill(unit.links, reference::unit_link());
    reference::Field smeared = field;
    for (reference::Link& link : smeared.links) link[0][0] *= 1.5L;
    for (const reference::Field& links : {field, unit, smeared}) {
        for (const Storage storage : {Storage{2, 32, true}, {3, 32, false}, {3, 64, true}, {2, 64, false}}) {
            const std::string stated = replaced(nersc_file(links, storage), "PLAQUETTE", "A");
            const std::string file = replaced(stated, "LINK_TRACE", "B");
            const Outcome expected = workspace.run_on(file);
            ASSERT_EQ(expected.status, 0) << expected.error;
            const std::string bare = replaced(file, storage.big_endian ? "BIG\n" : "LITTLE\n", "\n");
            EXPECT_EQ(workspace.run_on(bare).out, expected.out);
            EXPECT_EQ(workspace.run_on(replaced(bare, "CHECKSUM", "C")).line("polyakov"), expected.line("polyakov"));
        }
    }
}

TEST_F(NerscProgram, DamageIsNotTakenForTheOtherByteOrder) {
    const std::string bare = replaced(nersc_file(field, {.big_endian = false}), "LITTLE", "");
    workspace.run_on(bare).expect_values(values, 1e-14);
    const std::size_t payload = bare.find("END_HEADER\n") + 11;
    EXPECT_TRUE(workspace.run_on(std::string{bare}.replace(payload, 2000, 2000, '\x7f')).refused("checksum is"));
    EXPECT_TRUE(workspace.run_on(bare.substr(0, payload + 100)).refused("the payload ends after 100 of"));
    EXPECT_TRUE(workspace.run_on(replaced(bare, "PLAQUETTE = ", "PLAQUETTE = 1")).refused("the plaquette is"));
}

TEST_F(NerscProgram, AByteOrderThatNothingTellsIsAskedFor) {
    const auto filled_with = [&](const std::string& word) {
        std::string file =
            "BEGIN_HEADER\nDATATYPE=4D_SU3_GAUGE\nFLOATING_POINT=IEEE32\nDIMENSION_1=1\nDIMENSION_2=1\n"
            "DIMENSION_3=1\nDIMENSION_4=1\nEND_HEADER\n";
        for (int i = 0; i < 48; ++i) file += word;
        return workspace.run_on(file);
    };
    EXPECT_TRUE(filled_with("?ab>").refused("plausible in both; add BIG or LITTLE"));
    EXPECT_TRUE(filled_with("xabx").refused("plausible in neither; add BIG or LITTLE"));
}

TEST_F(NerscProgram, AFileCutAnywhereIsRefused) {
    EXPECT_TRUE(workspace.run_on("").refused("field: the file is empty"));
    EXPECT_TRUE(workspace.run_on(clean.substr(0, 5)).refused("not a NERSC, ILDG, SciDAC or MILC gauge file"));
    EXPECT_TRUE(workspace.run_on(clean.substr(0, 60)).refused("no END_HEADER line"));
    EXPECT_TRUE(workspace.run_on(clean.substr(0, header_bytes + 40'000))
                    .refused("field: the payload ends after 40000 of 69120 bytes"));
    EXPECT_TRUE(workspace.run_on(clean + clean).refused("and the header describes 69120"));
}

TEST_F(NerscProgram, AnAlteredPayloadIsRefused) {
    std::string file = clean;
    file.back() ^= 1;
    EXPECT_TRUE(workspace.run_on(file).refused("the payload's checksum is"));
    // Swapped words keep the checksum.
    file = clean;
    std::swap_ranges(file.end() - 16, file.end() - 8, file.end() - 8);
    EXPECT_TRUE(workspace.run_on(file).refused("the plaquette is"));
    file = edited("CHECKSUM", "OTHER");
    file.replace(file.size() - 8, 2, "\x7f\xf8");
    EXPECT_TRUE(workspace.run_on(file).refused("site 119 holds an infinity or NaN"));
}

TEST_F(NerscProgram, ABadHeaderFieldIsNamed) {
    const auto refusal = [&](const std::string& file, const std::string& words) {
        return workspace.run_on(file).refused(words);
    };
    EXPECT_TRUE(refusal(with("DIMENSION_2", "0"), "3x0x5x4 has an extent below 1"));
    EXPECT_TRUE(refusal(with("DIMENSION_2", "-2"), "has an extent below 1"));
    EXPECT_TRUE(refusal(with("DIMENSION_2", "2.5"), "DIMENSION_2 is '2.5'"));
    EXPECT_TRUE(refusal(with("DIMENSION_2", "99999999999999999999"), "a whole number below 2^63"));
    EXPECT_TRUE(refusal(with("DIMENSION_2", "4611686018427387906"), "more than the limit of 2^30 sites"));
    EXPECT_TRUE(refusal(with("DIMENSION_2", "10000000"), "the payload ends after 69120 of 345600000000 bytes"));
    EXPECT_TRUE(refusal(edited("DIMENSION_4", "OTHER"), "the header has no DIMENSION_4"));
    EXPECT_TRUE(refusal(edited("END_", "DIMENSION_1 = 5\nEND_"), "two values for DIMENSION_1"));
    EXPECT_TRUE(refusal(with("DATATYPE", "4D_SU2\x1b[2J"), "DATATYPE is '4D_SU2?[2J'"));
    EXPECT_TRUE(refusal(with("FLOATING_POINT", "IEEE128"), "FLOATING_POINT is 'IEEE128'"));
    EXPECT_TRUE(refusal(with("CHECKSUM", "123456789"), "32 bits in hexadecimal"));
    EXPECT_TRUE(refusal(with("PLAQUETTE", "nan"), "PLAQUETTE is 'nan'"));
}

TEST_F(NerscProgram, AQuoteFromTheHeaderIsShortAndPrintable) {
    EXPECT_TRUE(workspace.run_on(with("DATATYPE", std::string{"4D"} + '\0' + "\xc2\x9bJ"))
                    .refused("DATATYPE is '4D???J', and should be"));
    EXPECT_TRUE(workspace.run_on(with("PLAQUETTE", "2." + std::string(5000, '0')))
                    .refused("the header says 2." + std::string(58, '0') + "...\n"));
}

TEST_F(NerscProgram, FiniteLinksThatOverflowAreRefused) {
    const auto scaled = [&](long double factor, int rows) {
        reference::Field huge = field;
        for (int i = 4 * 7; i < std::ssize(huge.links); ++i) {
            for (int j = 0; j < 9; ++j) huge.links[i][j / 3][j % 3] *= factor;
        }
        return workspace.run_on(replaced(replaced(nersc_file(huge, {rows}), "PLAQUETTE", "A"), "LINK_TRACE", "B"));
    };
    EXPECT_TRUE(scaled(1e200L, 2).refused("site 7 holds an infinity or NaN"));
    EXPECT_TRUE(scaled(1e100L, 3).refused("a measurement overflows"));
}

TEST_F(NerscProgram, MemoryStaysWithinTwiceTheField) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "the sanitizer has memory of its own";
#endif
    // A process of its own, whose only child is the program.
    const auto run_and_weigh = [&] {
        const std::string header =
            "BEGIN_HEADER\nDATATYPE=4D_SU3_GAUGE_3x3\nFLOATING_POINT=IEEE64BIG\nDIMENSION_1=16\n"
            "DIMENSION_2=16\nDIMENSION_3=32\nDIMENSION_4=32\nEND_HEADER\n";
        const long field_bytes = 576L * 16 * 16 * 32 * 32;
        std::ofstream{workspace.path("zeros")} << header;
        std::filesystem::resize_file(workspace.path("zeros"), header.size() + field_bytes);
        const bool right = workspace.run("zeros --backend cpu").line("plaquette") == "0";
        rusage usage{};
        getrusage(RUSAGE_CHILDREN, &usage);
        std::filesystem::remove_all(workspace.path(""));
        std::exit(right && usage.ru_maxrss * 1024 < 2 * field_bytes ? 0 : 1);
    };
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(run_and_weigh(), testing::ExitedWithCode(0), "");
}

class IldgProgram : public testing::Test {
public:
    void SetUp() override {
        if (reads_ildg) return;
        ASSERT_TRUE(workspace.run_on(records.file()).refused("install zlib and libxml2"));
        GTEST_SKIP() << "built without the ILDG reader";
    }

    [[nodiscard]] Outcome with_format(const std::string& from, const std::string& to) const {
        IldgRecords altered = records;
        altered.format = replaced(altered.format, from, to);
        return workspace.run_on(altered.file());
    }

    Workspace workspace;
    reference::Field field{{5, 3, 2, 7}, 4};
    IldgRecords records{field};
};

TEST_F(IldgProgram, BothPrecisionsAreReadWithOrWithoutAChecksum) {
    for (const int bits : {32, 64}) {
        IldgRecords stored{field, bits};
        for (const std::string checksum : {"ok", "absent"}) {
            const auto outcome = workspace.run_on(stored.file());
            outcome.expect_values(field.measure(), bits == 32 ? 1e-7 : 1e-14);
            EXPECT_EQ(outcome.line("lattice"), "5 3 2 7");
            EXPECT_EQ(outcome.line("checksum"), checksum);
            stored.checksum.clear();
        }
    }
}

TEST_F(IldgProgram, TwoRowsAreRead) {
    for (const int bits : {32, 64}) {
        const auto outcome = workspace.run_on(IldgRecords{field, bits, 2}.file());
        outcome.expect_values(field.measure(), bits == 32 ? 1e-7 : 1e-14);
        EXPECT_EQ(outcome.line("checksum"), "ok");
    }
    EXPECT_EQ(with_format("<field>", "<rows>3</rows><field>").status, 0);
    EXPECT_TRUE(with_format("<field>", "<rows>2</rows><field>").refused("and the header describes 80640"));
    EXPECT_TRUE(with_format("<field>", "<rows>1</rows><field>").refused("<rows> is '1', and should be 2 or 3"));
}

TEST_F(IldgProgram, WhatFollowsANulInXmlIsPadding) {
    records.format += "left over";
    EXPECT_EQ(workspace.run_on(records.file()).line("checksum"), "ok");
}

TEST_F(IldgProgram, AnotherFieldsChecksumIsNotTakenForTheLinks) {
    const std::string other = lime_record("scidac-binary-data", "12345") +
                              lime_record("scidac-checksum", "<c><suma>1</suma><sumb>2</sumb></c>");
    EXPECT_EQ(workspace.run_on(other + records.file() + other).line("checksum"), "ok");
}

TEST_F(IldgProgram, AFileCutOrAlteredIsRefused) {
    const std::string clean = records.file();
    EXPECT_TRUE(workspace.run_on(clean.substr(0, 100)).refused("ends inside the LIME header at byte 0"));
    EXPECT_TRUE(workspace.run_on(clean.substr(0, 160)).refused("no ildg-format record"));
    EXPECT_TRUE(workspace.run_on(clean.substr(0, 5000)).refused("the ildg-binary-data record ends after"));
    EXPECT_TRUE(workspace.run_on(clean.substr(0, clean.size() - 20)).refused("the scidac-checksum record ends after"));
    EXPECT_TRUE(workspace.run_on(clean + "junk").refused("no LIME record starts at byte"));
    EXPECT_TRUE(workspace.run_on(clean + clean).refused("more than one ildg-format record"));
    EXPECT_TRUE(workspace.run_on(std::string{clean}.replace(8, 8, 8, '\xff')).refused("of 18446744073709551615 bytes"));
    records.data[1000] ^= 4;
    EXPECT_TRUE(workspace.run_on(records.file()).refused("the payload's checksum suma is"));
}

TEST_F(IldgProgram, ABadFormatRecordIsNamed) {
    EXPECT_TRUE(with_format("> 7 <", "> 70000000 <").refused("more than the limit of 2^30 sites"));
    EXPECT_TRUE(with_format("> 7 <", "> 7000000 <").refused("the payload ends after 120960 of"));
    EXPECT_TRUE(with_format("> 7 <", "> seven <").refused("<lt> is 'seven'"));
    EXPECT_TRUE(with_format("lz>", "other>").refused("has no <lz>"));
    EXPECT_TRUE(with_format("lz>", "lx>").refused("repeats <lx>"));
    EXPECT_TRUE(with_format("64", "16").refused("<precision> is '16'"));
    EXPECT_TRUE(with_format("su3gauge", "su2gauge").refused("<field> is 'su2gauge'"));
    EXPECT_TRUE(with_format("</ildgFormat>", "").refused("not well-formed XML"));
    EXPECT_TRUE(with_format("?>", "?><!DOCTYPE d [<!ENTITY e 'e'>]>").refused("has a DOCTYPE"));
}

TEST_F(IldgProgram, AQuotedRecordTypeIsPrintable) {
    EXPECT_TRUE(workspace.run_on(lime_record("a\xc2\x9bJ", "body").substr(0, 146)).refused("the a??J record ends"));
}

TEST_F(IldgProgram, TheXmlParserPrintsNothing) {
    EXPECT_TRUE(with_format("<field>su3", "<field xml:id='1'>su2").refused("<field> is 'su2gauge'"));
}

TEST_F(IldgProgram, XmlThatCouldTakeLongIsRefusedUnparsed) {
    // A parser would call this one ill-formed.
    EXPECT_TRUE(with_format("?>", "?><!DOCTYPE d [").refused("has a DOCTYPE"));
    const std::string in_utf7 = std::string(5000, ' ') + "+ADw-!DOCTYPE d>";
    EXPECT_TRUE(with_format("?>", " encoding='UTF-7'?>" + in_utf7).refused("not well-formed XML"));
    EXPECT_TRUE(with_format("?>", "?>" + std::string(1 << 16, ' ')).refused("longer than the limit of 64 KiB"));
}

TEST(CommandLineProgram, BadUsageHasStatusTwo) {
    const Workspace workspace;
    const std::pair<const char*, const char*> cases[] = {
        {"--colour", "unknown option '--colour'"},   {"-q", "unknown option '-q'"},
        {"--backend", "--backend needs a value"},    {"--backend gpu", "auto, cpu or cuda, not 'gpu'"},
        {"--accuracy single", "not 'single'"},       {"--lattice 4x4x4", "four extents"},
        {"--lattice 4x4x4x4.5", "four extents"},     {"--lattice 4x4x0x4", "an extent below 1"},
        {"--lattice 999x999x999x999", "2^30 sites"}, {"a b", "one file at a time"}};
    for (const auto& [arguments, words] : cases) EXPECT_TRUE(workspace.run(arguments).refused(words, 2)) << arguments;
    EXPECT_TRUE(workspace.run("--help").out.starts_with("usage: lattice_qcd"));
}

TEST(CommandLineProgram, WhatCannotBeReadOrWrittenHasStatusOne) {
    const Workspace workspace;
    EXPECT_TRUE(workspace.run("absent").refused("absent: No such file"));
    EXPECT_TRUE(workspace.run(".").refused("not a regular file"));
    EXPECT_TRUE(workspace.run("--lattice 2x2x2x2 --backend cpu >/dev/full").refused("cannot write"));
    EXPECT_TRUE(workspace.run("--backend cuda", "CUDA_VISIBLE_DEVICES=").refused("needs a GPU"));
}

TEST(CommandLineProgram, TheDefaultBackEndIsTheGpuIfThereIsOne) {
    const Workspace workspace;
    EXPECT_EQ(workspace.run("--lattice 2x2x2x2").line("backend"), sumac::cuda_available() ? "cuda" : "cpu");
    EXPECT_EQ(workspace.run("--lattice 2x2x2x2", "CUDA_VISIBLE_DEVICES=").line("backend"), "cpu");
}

}  // namespace
