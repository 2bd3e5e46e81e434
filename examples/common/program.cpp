// Parses the shared flags, and turns exceptions into exit statuses.
#include "common/program.hpp"

#include <cctype>
#include <cstdio>

#include <fcntl.h>
#include <getopt.h>
#include <unistd.h>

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

/// Whether `word` is spelt as an option. A negative number is not.
bool is_option(std::string_view word) {
    return word.starts_with("--") ||
           (word.size() > 1 && word[0] == '-' && std::isalpha(static_cast<unsigned char>(word[1])) != 0 &&
            !parse_number<double>(word));
}

/// The value that `getopt_long` has just found for `flag`, which is the next word, whatever that is.
std::string_view value_of(const Flag& flag, char** argv) {
    if (!flag.has_value) return "";
    const std::string_view value = optarg;
    const std::string missing = std::string{"--"} + flag.name + " needs a value";
    if (value.empty()) throw UsageError{missing};
    const bool after_equals = optarg != argv[optind - 1];
    if (!after_equals && is_option(value)) throw UsageError{missing + " before the option " + in_quotes(value)};
    return value;
}

/// Some file systems report a failed write only when a descriptor is closed.
bool flush_standard_output() {
    return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 && close(dup(STDOUT_FILENO)) == 0;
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
            const Flag& flag = flags[found - first_flag];
            flag.take(value_of(flag, argv));
        }
    }
    line.operands.assign(argv + optind, argv + argc);
    return line;
}

bool wants_gpu(const CommandLine& line) {
    if (line.backend == "cpu") return false;
    if (sumac::cuda_available()) return true;
    if (line.backend != "cuda") return false;
#ifdef SUMAC_WITH_CUDA
    throw std::runtime_error{"--backend cuda needs a GPU and its driver, and found none"};
#else
    throw std::runtime_error{"--backend cuda needs a GPU back end, and this program was built without CUDA"};
#endif
}

int run(const char* name, const std::function<void()>& body) noexcept {
    try {
        // The next file to be opened would take the descriptor, and the results with it.
        if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
            throw std::runtime_error{"cannot write to standard output: it is closed"};
        body();
        if (flush_standard_output()) return 0;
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
