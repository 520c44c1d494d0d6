/* Musashi's hook for every memory access. `width` is 0 for a byte; `first` keeps the first odd address of a word. */
void on_access(int mode, int width, unsigned address, unsigned value, unsigned *first) {
    (void)mode, (void)value;
    if (width && address & 1 && !*first) {
        *first = address;
    }
}
