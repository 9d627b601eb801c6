// A function that only shares a name with the library's is a stub like any other.
double gain;
void poll(void), close(void), read(int *port), free_unlocked(void *block);
double polled(void) { gain = 1; poll(); return 1 / gain; } // never-safe: divide-by-zero
double closed(void) { gain = 1; close(); return 1 / gain; } // never-safe: divide-by-zero
double got(void) { gain = 1; read(0); return 1 / gain; } // never-safe: divide-by-zero
double freed(void) { gain = 1; free_unlocked(0); return 1 / gain; } // never-safe: divide-by-zero
