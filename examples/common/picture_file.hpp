// Stores a picture's bytes so that a write that fails leaves the old file as it was.
#pragma once

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace program {

/// Its members throw `std::system_error`, which names the path and the cause.
class PictureFile {
public:
    /// Checks that `path` can be written. It changes no file.
    explicit PictureFile(std::string path) : path_{std::move(path)} {
        if (struct stat status{}; stat(path_.c_str(), &status) == 0) {
            old_ = status;
            if (S_ISDIR(status.st_mode)) fail(EISDIR);
            if (standard_stream() != nullptr) return;
            if (S_ISSOCK(status.st_mode)) fail(ENXIO);
            require(access(path_.c_str(), W_OK) == 0);
        } else {
            require(errno == ENOENT && !path_.empty());
            require(access((target().parent_path() / ".").c_str(), W_OK | X_OK) == 0);
        }
    }

    void write(std::string_view bytes) const {
        // Past the limit on a file's size, a write then fails and does not end the process.
        std::signal(SIGXFSZ, SIG_IGN);
        if (std::FILE* const stream = standard_stream()) {
            put(bytes, stream);
        } else if (old_ && !S_ISREG(old_->st_mode)) {
            put(bytes, open_old().get());
        } else if (!old_ || is_replaceable()) {
            replace(bytes);
        } else {
            overwrite(bytes);
        }
    }

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };
    using Stream = std::unique_ptr<std::FILE, Close>;

    [[noreturn]] void fail(int error) const {
        throw std::system_error{error, std::generic_category(), "cannot write " + path_};
    }

    void require(bool succeeded) const {
        if (!succeeded) fail(errno);
    }

    /// Standard output or error, if the path names it. Opened again, it would have a second position to write at.
    [[nodiscard]] std::FILE* standard_stream() const {
        for (std::FILE* const stream : {stdout, stderr}) {
            struct stat status{};
            if (old_ && fstat(fileno(stream), &status) == 0 && status.st_dev == old_->st_dev &&
                status.st_ino == old_->st_ino)
                return stream;
        }
        return nullptr;
    }

    /// Where the path's symbolic links lead, whether or not a file is there. `stat` has ruled out a loop.
    [[nodiscard]] std::filesystem::path target() const {
        std::filesystem::path place = path_;
        while (is_symlink(place)) place = place.parent_path() / read_symlink(place);
        return place;
    }

    /// A new file would not have the old one's other hard links, its access control list, or its place in /dev/fd.
    [[nodiscard]] bool is_replaceable() const {
        std::error_code absent;
        return old_ && old_->st_nlink == 1 && getxattr(path_.c_str(), "system.posix_acl_access", nullptr, 0) <= 0 &&
               !equivalent(std::filesystem::path{path_}.parent_path(), "/dev/fd", absent);
    }

    /// Opens the old file without truncating it.
    [[nodiscard]] Stream open_old() const {
        const int descriptor = open(path_.c_str(), O_WRONLY | O_NOCTTY);
        require(descriptor >= 0);
        Stream file{fdopen(descriptor, "wb")};
        require(file != nullptr);
        return file;
    }

    void put(std::string_view bytes, std::FILE* file) const {
        require(std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && std::fflush(file) == 0);
    }

    /// Writes a temporary file beside the target, and renames it.
    void replace(std::string_view bytes) const {
        const std::filesystem::path place = target();
        const auto temporary = place.parent_path() / (".picture-" + std::to_string(std::random_device{}()));
        const Stream file{std::fopen(temporary.c_str(), "wbx")};
        try {
            require(file != nullptr);
            const int descriptor = fileno(file.get());
            if (old_) {
                require(fchown(descriptor, old_->st_uid, old_->st_gid) == 0);
                require(fchmod(descriptor, old_->st_mode & ALLPERMS) == 0);
            }
            put(bytes, file.get());
            require(fsync(descriptor) == 0);
            require(std::rename(temporary.c_str(), place.c_str()) == 0);
        } catch (const std::system_error& error) {
            if (file) unlink(temporary.c_str());
            // A file can be writable and yet not replaceable: it has another owner, its folder is read-only, or it is
            // a mount point.
            const int cause = error.code().value();
            if (!old_ || (cause != EPERM && cause != EINVAL && cause != EACCES && cause != EROFS && cause != EBUSY))
                throw;
            overwrite(bytes);
        }
    }

    /// Writes over the old file, once it is sure that there is room.
    void overwrite(std::string_view bytes) const {
        if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) fail(EFBIG);
        const Stream file = open_old();
        const int descriptor = fileno(file.get());
        const off_t old_size = std::filesystem::file_size(path_);
        const off_t growth = std::ssize(bytes) - old_size;
        if (const int error = growth > 0 ? posix_fallocate(descriptor, old_size, growth) : 0; error != 0) {
            require(ftruncate(descriptor, old_size) == 0);
            fail(error);
        }
        put(bytes, file.get());
        require(ftruncate(descriptor, std::ssize(bytes)) == 0 && fsync(descriptor) == 0);
    }

    std::string path_;
    std::optional<struct stat> old_;
};

}  // namespace program
