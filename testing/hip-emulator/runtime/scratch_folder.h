// A private temporary folder, removed with all that is in it.
#pragma once

#include <dirent.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

class ScratchFolder {
public:
    ScratchFolder() {
        const char *parent = std::getenv("TMPDIR");
        path_ = std::string(parent && *parent ? parent : "/tmp") + "/hip-emulator-XXXXXX";
        // If this fails the folder does not exist, so each use of it fails too.
        if (!mkdtemp(path_.data())) std::perror("HIP emulator: no temporary folder");
    }

    ScratchFolder(const ScratchFolder &) = delete;

    ~ScratchFolder() {
        if (DIR *folder = opendir(path_.c_str())) {
            while (const dirent *entry = readdir(folder)) unlinkat(dirfd(folder), entry->d_name, 0);
            closedir(folder);
            rmdir(path_.c_str());
        }
    }

    std::string file(const char *name) const { return path_ + "/" + name; }

    bool write(const char *name, const void *data, size_t bytes) const {
        std::FILE *stream = std::fopen(file(name).c_str(), "wbe");
        if (!stream) return false;
        const bool whole = std::fwrite(data, 1, bytes, stream) == bytes;
        return std::fclose(stream) == 0 && whole;
    }

    // Empty if there is no such file.
    std::string read(const char *name) const {
        std::string contents;
        if (std::FILE *stream = std::fopen(file(name).c_str(), "rbe")) {
            char block[4096];
            while (const size_t bytes = std::fread(block, 1, sizeof block, stream)) contents.append(block, bytes);
            std::fclose(stream);
        }
        return contents;
    }

private:
    std::string path_;
};
