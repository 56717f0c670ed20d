// hipRTC, over the host's C++ compiler.

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstring>
#include <vector>

#include "code_object.h"
#include "hip_api.h"
#include "scratch_folder.h"
#include "settings.h"

struct Program {
    std::string source, log, code;
};

namespace {

using Words = std::vector<std::string>;

// Runs the host's compiler on the folder's source. Its messages go to the folder's log.
bool run_compiler(const ScratchFolder &folder, const Words &options, const char *output) {
    Words words = {HOST_COMPILER, "-std=c++17", "-nostdinc", "-w", folder.file("kernel.cpp"), "-o", folder.file(output)};
    words.insert(words.end(), options.begin(), options.end());
    std::vector<char *> arguments;
    for (auto &word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const std::string log = folder.file("log");
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        const std::string message = HOST_COMPILER " did not start: " + std::string(std::strerror(error));
        folder.write("log", message.data(), message.size());
        return false;
    }
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    return status == 0;
}

// An export for each `__global__ [__launch_bounds__(…)] void name(` in preprocessed source.
std::string exports_for(const std::string &text) {
    std::string exports;
    for (size_t at = text.find("__global__"); at != std::string::npos; at = text.find("__global__", at + 1)) {
        const size_t type = text.find("void", at), parameters = text.find('(', type);
        if (parameters == std::string::npos) break;
        const size_t bounds = text.find('(', at), name = type + std::strlen("void");
        exports += "\nEXPORT_KERNEL(" + text.substr(name, parameters - name) + ", " +
                   (bounds < type ? text.substr(bounds, type - bounds) : "()") + ")";
    }
    return exports + "\n";
}

Words build_options(const std::string &contraction) {
    Words options = {"-shared", "-fPIC", "-fvisibility=hidden", "-fno-exceptions", "-fno-strict-aliasing",
                     "-fno-math-errno", "-include", KERNEL_HEADERS "/export.h", "-D__global__=",
                     "-D__launch_bounds__(...)=",
                     // Each of these would fault, or silently go wrong, on a card.
                     "-fsanitize=alignment,bounds,shift-exponent", "-fsanitize-undefined-trap-on-error",
                     // GCC contracts only with its expensive optimisations.
                     "-O1", "-fexpensive-optimizations", contraction};
#ifdef __x86_64__
    if (__builtin_cpu_supports("fma")) options.push_back("-mfma");
#endif
    return options;
}

hiprtcResult compile(Program &program, const Words &options) {
    // Contraction is on unless it is turned off, as on AMD.
    std::string target, contraction = "-ffp-contract=fast";
    for (const std::string &option : options) {
        if (option.rfind("--offload-arch=gfx", 0) == 0) {
            target = option.substr(option.find('=') + 1);
        } else if (option.rfind("-ffp-contract=", 0) == 0) {
            contraction = option;
        } else if (option != "-O3" && option != "-mno-cumode" && option != "-fno-gpu-flush-denormals-to-zero") {
            program.log = "the emulator does not know the option " + option;
            return HIPRTC_ERROR_INVALID_OPTION;
        }
    }
    if (target.empty()) {
        program.log = "there is no --offload-arch";
        return HIPRTC_ERROR_INVALID_OPTION;
    }

    if (const std::string &text = settings().rejected_text; !text.empty() && program.source.find(text) != std::string::npos) {
        program.log = "the emulator rejects this program, as asked";
        return HIPRTC_ERROR_COMPILATION;
    }

    const ScratchFolder folder;
    const auto run_on = [&](const std::string &source, const Words &options, const char *output) {
        return folder.write("kernel.cpp", source.data(), source.size()) && run_compiler(folder, options, output);
    };
    const bool built = run_on(program.source, {"-E", "-P"}, "expanded") &&
                       run_on(program.source + exports_for(folder.read("expanded")), build_options(contraction), "library");
    program.log = folder.read("log");
    if (!built) return HIPRTC_ERROR_COMPILATION;

    const std::string library = folder.read("library");
    CodeObjectHeader header{};
    std::memcpy(header.magic, CodeObjectHeader::expected_magic, sizeof header.magic);
    target.copy(header.target, sizeof header.target - 1);
    header.library_bytes = library.size();
    program.code = std::string(reinterpret_cast<const char *>(&header), sizeof header) + library;
    return HIPRTC_SUCCESS;
}

// Runs an entry point, unless it is the one to fail or its arguments are not all there.
template <class Body> hiprtcResult compiler_call(const char *function, bool has_arguments, Body body) {
    if (const int fault = injected_fault(function)) return static_cast<hiprtcResult>(fault);
    if (!has_arguments) return HIPRTC_ERROR_INVALID_INPUT;
    body();
    return HIPRTC_SUCCESS;
}

}  // namespace

hiprtcResult hiprtcVersion(int *major, int *minor) {
    return compiler_call(__func__, major && minor, [=] {
        *major = 9;
        *minor = 0;
    });
}

const char *hiprtcGetErrorString(hiprtcResult status) {
    switch (status) {
        case HIPRTC_SUCCESS: return "HIPRTC_SUCCESS";
        case HIPRTC_ERROR_INVALID_INPUT: return "HIPRTC_ERROR_INVALID_INPUT";
        case HIPRTC_ERROR_INVALID_OPTION: return "HIPRTC_ERROR_INVALID_OPTION";
        case HIPRTC_ERROR_COMPILATION: return "HIPRTC_ERROR_COMPILATION";
        case HIPRTC_ERROR_INTERNAL_ERROR: return "HIPRTC_ERROR_INTERNAL_ERROR";
    }
    return nullptr;
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *, int header_count,
                                 const char **, const char **) {
    return compiler_call(__func__, program && source && header_count == 0,
                         [=] { *program = new Program{source, {}, {}}; });
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program) {
    return compiler_call(__func__, program && *program, [=] {
        delete *program;
        *program = nullptr;
    });
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int option_count, const char **options) {
    hiprtcResult outcome = HIPRTC_SUCCESS;
    const hiprtcResult status = compiler_call(__func__, program && option_count >= 0 && (options || !option_count),
                                              [&] { outcome = compile(*program, {options, options + option_count}); });
    return status != HIPRTC_SUCCESS ? status : outcome;
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size) {
    return compiler_call(__func__, program && size, [=] { *size = program->log.size(); });
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log) {
    return compiler_call(__func__, program && log, [=] { program->log.copy(log, std::string::npos); });
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size) {
    return compiler_call(__func__, program && size, [=] { *size = program->code.size(); });
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code) {
    return compiler_call(__func__, program && code, [=] { program->code.copy(code, std::string::npos); });
}
