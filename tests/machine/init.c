/* The first and only process of run.sh's machine. It runs the program, and hands files to the host
 * by semihosting. */
#include <fcntl.h>
#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HOST_OPEN = 1, HOST_CLOSE = 2, HOST_WRITE = 5, FOR_WRITING = 5, MOST_WORDS = 1024 };

static uintptr_t ask_host(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third)
{
    const uintptr_t block[] = {first, second, third};
    register uintptr_t x0 __asm__("x0") = operation;
    register const uintptr_t *x1 __asm__("x1") = block;
    __asm__ volatile("hlt #0xf000" : "+r"(x0) : "r"(x1) : "memory");
    return x0;
}

static void hand_over(const char *path)
{
    static char bytes[1 << 16];
    const int file = open(path, O_RDONLY);
    const uintptr_t copy = ask_host(HOST_OPEN, (uintptr_t)path, FOR_WRITING, strlen(path));
    for (ssize_t size; (size = read(file, bytes, sizeof bytes)) > 0;)
        ask_host(HOST_WRITE, copy, (uintptr_t)bytes, (uintptr_t)size);
    ask_host(HOST_CLOSE, copy, 0, 0);
    close(file);
}

static void read_words(const char *path, char **words)
{
    FILE *file = fopen(path, "r");
    if (!file)
        exit(EXIT_FAILURE);
    size_t count = 0;
    for (size_t room = 0; count + 1 < MOST_WORDS && getdelim(&words[count], &room, '\0', file) > 0;
         room = 0)
        count++;
    words[count] = NULL;
    fclose(file);
}

int main(void)
{
    static char *arguments[MOST_WORDS], *variables[MOST_WORDS];
    read_words("/arguments", arguments);
    read_words("/variables", variables);
    if (mount("proc", "/proc", "proc", 0, NULL) || mount("sys", "/sys", "sysfs", 0, NULL) ||
        chdir("/work") || !arguments[0])
        return EXIT_FAILURE;
    const pid_t child = fork();
    if (!child) {
        const int output = creat("output", 0600);
        if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0)
            execve(arguments[0], arguments, variables);
        _exit(127);
    }
    int status = 0;
    waitpid(child, &status, 0);
    dprintf(creat("status", 0600), "%d\n",
            WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
    glob_t found;
    glob("{output,status,run/*}", GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        hand_over(found.gl_pathv[i]);
    return reboot(RB_POWER_OFF);
}
