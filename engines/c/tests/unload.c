// Loads the library, watches a folder, destroys the runtime and unloads the library, many times over.
#include <regraft.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>

#include <tlhelp32.h>
#define open_library LoadLibraryA
#define find_function GetProcAddress
#define close_library FreeLibrary
typedef HMODULE Library;
typedef FARPROC Function;

static int count_threads(void) {
    HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 thread = {.dwSize = sizeof thread};
    int count = 0;
    for (BOOL more = Thread32First(all, &thread); more; more = Thread32Next(all, &thread)) {
        count += thread.th32OwnerProcessID == GetCurrentProcessId();
    }
    CloseHandle(all);
    return count;
}
#else
#include <dirent.h>
#include <dlfcn.h>
#define open_library(path) dlopen(path, RTLD_NOW)
#define find_function dlsym
#define close_library dlclose
typedef void* Library;
typedef void* Function;

// Linux lists a thread for a moment after it has been joined, so only the one that can't be joined is looked for.
static int count_threads(void) {
    DIR* all = opendir("/proc/self/task");
    int count = 0;
    for (struct dirent* thread; all && (thread = readdir(all));) {
        char path[300], name[32] = "";
        snprintf(path, sizeof path, "/proc/self/task/%s/comm", thread->d_name);
        FILE* file = fopen(path, "r");
        count += file && fgets(name, sizeof name, file) && strstr(name, "notify");
        if (file) fclose(file);
    }
    if (all) closedir(all);
    return count;
}
#endif

static void expect(int holds, int line) {
    if (holds) return;
    fprintf(stderr, "line %d\n", line);
    exit(1);
}

#define CALL(name, ...)                                      \
    do {                                                     \
        __typeof__(name)* function;                          \
        Function found = find_function(library, #name);      \
        memcpy(&function, &found, sizeof function);          \
        expect(function(__VA_ARGS__) == REGRAFT_OK, __LINE__); \
    } while (0)

int main(int count, char** arguments) {
    expect(count == 3, __LINE__);
    const int threads = count_threads();
    for (int round = 0; round < 10; ++round) {
        Library library = open_library(arguments[1]);
        RegraftNodes nodes;
        RegraftRuntime runtime;
        CALL(regraft_nodes_create, &nodes);
        CALL(regraft_load, nodes, arguments[2], &runtime);
        CALL(regraft_watch, runtime, arguments[2]);
        CALL(regraft_open_link, runtime, "Game", arguments[2], NULL, NULL);
        CALL(regraft_update, runtime);
        if (round % 2) CALL(regraft_destroy, runtime);
        else CALL(regraft_discard, runtime);
        CALL(regraft_nodes_destroy, nodes);
        expect(count_threads() == threads, __LINE__);
        close_library(library);
    }
    puts("all well");
}
