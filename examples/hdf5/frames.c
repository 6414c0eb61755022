/* Writes compressed frames to an HDF5 file, and reads them back. */
#include <hdf5.h>
#include <stdio.h>

#ifndef FRAMES
#define FRAMES 20
#endif
constexpr int SIZE = 256;

static int frame[SIZE][SIZE];

static void write_frame(hid_t file, const char *name)
{
    const hsize_t shape[] = {SIZE, SIZE}, chunk[] = {SIZE / 4, SIZE};
    const hid_t space = H5Screate_simple(2, shape, nullptr), layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(layout, 2, chunk);
    H5Pset_deflate(layout, 6);
    const hid_t set =
        H5Dcreate2(file, name, H5T_NATIVE_INT, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    H5Dwrite(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, frame);
    H5Dclose(set);
    H5Pclose(layout);
    H5Sclose(space);
}

static void read_frame(hid_t file, const char *name)
{
    const hid_t set = H5Dopen2(file, name, H5P_DEFAULT);
    H5Dread(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, frame);
    H5Dclose(set);
}

int main()
{
    const hid_t file = H5Fcreate("frames.h5.out", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    for (int number = 0; number < FRAMES; number++) {
        char name[16];
        snprintf(name, sizeof name, "frame%d", number);
        for (int i = 0; i < SIZE * SIZE; i++)
            frame[i / SIZE][i % SIZE] = (i / SIZE) * (i % SIZE) % (number + 50);
        write_frame(file, name);
        frame[99][99] = -1;
        read_frame(file, name);
        printf("%s %d\n", name, frame[99][99]);
    }
    return H5Fclose(file) < 0;
}
