// Runs lattice_qcd, or another example, as a user would, and checks what it prints.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reference/gauge.hpp"

struct Outcome {
    int status;
    std::string out;
    std::string error;

    /// What follows `name` on its line of standard output.
    [[nodiscard]] std::string line(const std::string& name) const {
        std::istringstream lines{out};
        for (std::string text; std::getline(lines, text);) {
            if (text.starts_with(name + ' ')) return text.substr(name.size() + 1);
        }
        return "missing";
    }

    /// Standard output, but for the line that names the back end.
    [[nodiscard]] std::string results() const { return out.substr(out.find('\n')); }

    void expect_values(const reference::Values& expected, double limit) const {
        ASSERT_EQ(status, 0) << error;
        EXPECT_NEAR(std::stod(line("plaquette")), expected.plaquette, limit);
        EXPECT_NEAR(std::stod(line("plaquette_spatial")), expected.spatial, limit);
        EXPECT_NEAR(std::stod(line("plaquette_temporal")), (2 * expected.plaquette) - expected.spatial, limit);
        EXPECT_NEAR(std::stod(line("link_trace")), expected.link_trace, limit);
        const std::string loop = line("polyakov");
        EXPECT_NEAR(std::stod(loop), expected.polyakov.real(), limit);
        EXPECT_NEAR(std::stod(loop.substr(loop.find(' '))), expected.polyakov.imag(), limit);
    }

    /// Whether the program printed no result, and one line with `words` on standard error.
    [[nodiscard]] testing::AssertionResult refused(const std::string& words, int expected_status = 1) const {
        if (status == expected_status && out.empty() && std::ranges::count(error, '\n') == 1 &&
            error.find(words) != std::string::npos) {
            return testing::AssertionSuccess();
        }
        return testing::AssertionFailure() << "status " << status << ", output: " << out << ", error: " << error;
    }
};

template <class Fixture>
const std::string backend_flag = Fixture::on_gpu ? " --backend cuda" : " --backend cpu";

/// A folder for one test's files.
class Workspace {
public:
    explicit Workspace(std::string program = SUMAC_LATTICE_QCD) : program_{std::move(program)} {
        std::filesystem::create_directories(folder_);
    }
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;

    ~Workspace() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }

    /// `arguments` and `prefix` are shell words.
    [[nodiscard]] Outcome run(const std::string& arguments, const std::string& prefix = "") const {
        const std::string command =
            "cd '" + folder_.string() + "' && " + prefix + " '" + program_ + "' >out 2>error " + arguments;
        const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents("out"), contents("error")};
    }

    /// Runs on a file named `field` that holds `bytes`.
    [[nodiscard]] Outcome run_on(const std::string& bytes, const std::string& flags = "--backend cpu") const {
        std::ofstream{path("field"), std::ios::binary} << bytes;
        return run("field " + flags);
    }

    [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_ / name; }

    [[nodiscard]] std::string contents(const std::string& name) const {
        std::ostringstream text;
        text << std::ifstream{path(name)}.rdbuf();
        return text.str();
    }

private:
    std::string program_;
    std::filesystem::path folder_ = std::filesystem::temp_directory_path() / ("sumac-test-" + std::to_string(getpid()));
};

/// `text` with each `from` in its first `limit` bytes made `to`. There must be one.
inline std::string replaced(std::string text, const std::string& from, const std::string& to,
                            std::size_t limit = std::string::npos) {
    const std::string tail = limit < text.size() ? text.substr(limit) : "";
    text.resize(text.size() - tail.size());
    EXPECT_NE(text.find(from), std::string::npos) << from;
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text + tail;
}

inline constexpr bool reads_ildg =
#ifdef SUMAC_READS_ILDG
    true;
#else
    false;
#endif

inline constexpr bool writes_png =
#ifdef SUMAC_WRITES_PNG
    true;
#else
    false;
#endif
