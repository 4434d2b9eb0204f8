#!/usr/bin/env python3
"""Lets 64-bit ELF files from Debian 13 run on Debian 12's C library, if all that they lack is C23's strtol.

The C library's __isoc23_strtol and its relatives differ from the plain ones only in reading "0b" as binary.
Each plain name is the tail of the other, so the files are changed in place. Any other newer function stays
undefined.
"""

import struct
import sys
from pathlib import Path

PREFIX = b"__isoc23_"
NEW_VERSION = b"GLIBC_2.38"
FIRST_VERSIONS = (b"GLIBC_2.2.5", b"GLIBC_2.17")  # of x86-64, and of AArch64
SHT_DYNSYM, SHT_GNU_VERNEED = 11, 0x6FFFFFFE
SECTION = struct.Struct("<4xI16xQQI20x")  # type, offset, size, link
SYMBOL = struct.Struct("<I20x")  # name
NEEDED_FILE = struct.Struct("<2xH4xII")  # count of versions, offset of the first, offset of the next file
NEEDED_VERSION = struct.Struct("<I4xII")  # hash, name, offset of the next


def rebind(image: bytearray) -> None:
    table, count = struct.unpack_from("<Q12xH", image, 0x28)
    sections = [SECTION.unpack_from(image, table + index * SECTION.size) for index in range(count)]
    _, symbols, size, link = next(section for section in sections if section[0] == SHT_DYNSYM)

    def string(offset: int) -> bytes:
        start = sections[link][1] + offset
        return bytes(image[start : image.index(0, start)])

    for symbol in range(symbols, symbols + size, SYMBOL.size):
        (name,) = SYMBOL.unpack_from(image, symbol)
        if string(name).startswith(PREFIX):
            struct.pack_into("<I", image, symbol, name + len(PREFIX))

    file = next(section[1] for section in sections if section[0] == SHT_GNU_VERNEED)
    while file:
        version_count, first, next_file = NEEDED_FILE.unpack_from(image, file)
        places, place = {}, file + first
        for _ in range(version_count):
            _, name, step = NEEDED_VERSION.unpack_from(image, place)
            places[string(name)] = place
            place += step
        if NEW_VERSION in places:
            oldest = next(places[version] for version in FIRST_VERSIONS if version in places)
            for field in (0, 8):  # the hash and the name
                struct.pack_into("4s", image, places[NEW_VERSION] + field, image[oldest + field :])
        file = file + next_file if next_file else 0


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        content = bytearray(path.read_bytes())
        rebind(content)
        path.write_bytes(content)
