"""The same as waves.c, through ctypes: python3 waves.py ./libwaves.so"""

import ctypes
import struct
import sys

COUNT = 1000


def main(path: str) -> None:
    library = ctypes.CDLL(path)
    floats, doubles = ctypes.c_float * COUNT, ctypes.c_double * COUNT
    count = ctypes.c_size_t(COUNT)

    sines = floats(*(i * i / 8 for i in range(COUNT)))
    library.ulpc_sin_f32_array(sines, sines, count)

    bases = doubles(*(i / 16 for i in range(COUNT)))
    exponents = doubles(*((i - 500) / 2 for i in range(COUNT)))
    powers = doubles()
    library.ulpc_pow_f64_array(bases, exponents, powers, count)

    for sine, power in zip(sines, powers):
        print(struct.pack(">f", sine).hex(), struct.pack(">d", power).hex())


if __name__ == "__main__":
    main(sys.argv[1])
