// Parses the shared flags, and turns exceptions into exit statuses.
#include "common/program.hpp"

#include <cctype>
#include <cstdio>

#include <getopt.h>

#include "common/parse.hpp"

namespace program {
namespace {

std::string in_quotes(std::string_view text) {
    return std::string{"'"}.append(text).append("'");
}

sumac::Accuracy parse_accuracy(std::string_view value) {
    if (value == "double") return sumac::Accuracy::double_precision;
    if (value == "double-double") return sumac::Accuracy::double_double;
    if (value == "exact") return sumac::Accuracy::exact;
    throw UsageError{"--accuracy takes double, double-double or exact, not " + in_quotes(value)};
}

std::string parse_backend(std::string_view value) {
    if (value == "auto" || value == "cpu" || value == "cuda") return std::string{value};
    throw UsageError{"--backend takes auto, cpu or cuda, not " + in_quotes(value)};
}

/// A message can quote a file's name or contents, which must not break the line or steer the terminal.
void complain(const char* name, std::string_view message, const char* ending) noexcept {
    std::fprintf(stderr, "%s: ", name);
    for (const unsigned char letter : message) std::fputc(std::iscntrl(letter) != 0 ? '?' : letter, stderr);
    std::fputs(ending, stderr);
}

}  // namespace

const char* const shared_flags_help =
    "  --backend auto|cpu|cuda          auto, the default, takes the GPU if there is one\n"
    "  --accuracy A                     of sums: double, the default, double-double, or exact,\n"
    "                                   which prints the same digits on any processor\n"
    "  --help                           print this text\n";

std::int64_t parse_integer(const char* name, std::string_view value, std::int64_t least, std::int64_t most) {
    const auto number = parse_number<std::int64_t>(value);
    if (number && *number >= least && *number <= most) return *number;
    throw UsageError{std::string{"--"} + name + " takes a whole number from " + std::to_string(least) + " to " +
                     std::to_string(most) + ", not " + in_quotes(value)};
}

CommandLine parse(int argc, char** argv, std::vector<Flag> flags) {
    CommandLine line;
    flags.push_back({"backend", [&](std::string_view value) { line.backend = parse_backend(value); }});
    flags.push_back({"accuracy", [&](std::string_view value) { line.accuracy = parse_accuracy(value); }});
    constexpr int first_flag = 256;
    std::vector<option> options;
    options.reserve(flags.size() + 2);
    for (const Flag& flag : flags) {
        options.push_back({flag.name, flag.has_value ? required_argument : no_argument, nullptr,
                           first_flag + static_cast<int>(options.size())});
    }
    options.push_back({"help", no_argument, nullptr, 'h'});
    options.push_back({});

    for (int found = 0; (found = getopt_long(argc, argv, ":h", options.data(), nullptr)) != -1;) {
        if (found == ':') throw UsageError{std::string{argv[optind - 1]} + " needs a value"};
        if (found == '?') {
            if (optopt >= first_flag)
                throw UsageError{std::string{"--"} + flags[optopt - first_flag].name + " takes no value"};
            const bool is_short = optopt != 0 && optopt != 'h';
            throw UsageError{"unknown option " +
                             in_quotes(is_short ? std::string{'-', static_cast<char>(optopt)} : argv[optind - 1])};
        }
        if (found == 'h') {
            line.help = true;
        } else {
            flags[found - first_flag].take(optarg == nullptr ? "" : optarg);
        }
    }
    line.operands.assign(argv + optind, argv + argc);
    return line;
}

bool wants_gpu(const CommandLine& line) {
    if (line.backend == "cpu") return false;
    if (sumac::cuda_available()) return true;
    if (line.backend == "cuda") throw std::runtime_error{"--backend cuda needs a GPU and its driver, and found none"};
    return false;
}

int run(const char* name, const std::function<void()>& body) noexcept {
    try {
        body();
        if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return 0;
        complain(name, "cannot write to standard output", "\n");
    } catch (const UsageError& error) {
        complain(name, error.what(), "; see --help\n");
        return 2;
    } catch (const std::exception& error) {
        complain(name, error.what(), "\n");
    }
    return 1;
}

}  // namespace program
