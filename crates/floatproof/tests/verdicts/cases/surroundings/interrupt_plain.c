// Real run: the handler runs between the test and the division
#include <signal.h>
#include <unistd.h>
static _Atomic int ticks = 1;
static void on_alarm(int signal) { ticks = 0; }
void init(void) { signal(SIGALRM, on_alarm); }
float rate(void) {
    if (ticks == 0) return 0;
    sleep(2);
    return 1.0f / ticks; // never-safe: divide-by-zero
}
